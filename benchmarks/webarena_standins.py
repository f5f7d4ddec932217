"""All 165 tasks in three arms, against stand-ins for the sites and a scripted model.

`python benchmarks/webarena_standins.py` tests the harness, not an agent. Further arguments, such as
`env.count=10`, go to the run. Needs the `dev` extra.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from aiohttp import web

from agent.records.stored import EpisodeRecord, StepRecord
from harness.envs.tasks import load_tasks
from harness.envs.webarena.catalogue import only_reads
from harness.envs.webarena.deployment.login import LOGINS
from harness.envs.webarena.task_file import lite_task_file
from harness.running.store import RunFolder

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.model_server import ModelServer, agent_script, prompt_of, role_of
from tests.support.webarena_sites import StandIns

ARMS = ("react", "bo5", "bo5_state")


def script(writers_goals: Sequence[str]) -> Callable[[Any], Any]:
    """Saves once in a writing task, then stops. Two candidates, so that the rankers have work."""

    def policy(body: Any) -> list[str]:
        prompt = prompt_of(body)
        save = re.search(r"\[(\w+)\] button 'Save'", prompt)
        if save and "Saved" not in prompt and any(goal in prompt for goal in writers_goals):
            return [f"<action>click('{save[1]}')</action>"]
        return ["<action>send_msg_to_user('N/A')</action>", "<action>send_msg_to_user('0')</action>"]

    agent = agent_script(policy)
    return lambda body: agent(body) if role_of(body) else "incorrect"


async def run(sites: StandIns, model: ModelServer, out: Path) -> int:
    app = web.Application()
    app.add_routes(model.routes)
    server = web.AppRunner(app, access_log=None)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    api = f"http://127.0.0.1:{server.addresses[0][1]}/v1"
    variables = {f"WA_{site.upper()}": f"{url}/" for site, url in sites.urls.items()}
    variables |= {"WA_FULL_RESET": sites.reset_url, "OPENAI_BASE_URL": api, "OPENAI_API_KEY": "unused"}
    settings = [f"models.{role}.name=scripted" for role in ("policy", "world_model", "ranker")]
    settings += ["grader.name=scripted", f"grader.base_url={api}", f"out={out}", *sys.argv[1:]]
    command = [sys.executable, "-m", "harness.run", "+env=webarena_lite", *settings]
    try:
        with (out.parent / "run.log").open("wb") as log:
            process = await asyncio.create_subprocess_exec(
                *command, env=os.environ | variables, stdout=log, stderr=log
            )
            return await process.wait()
    finally:
        await server.cleanup()


def writes(episode: EpisodeRecord) -> bool:
    return not only_reads(episode.task)


def overlap(earlier: EpisodeRecord, later: EpisodeRecord) -> bool:
    return later.started < earlier.started + earlier.seconds


def faults(folder: RunFolder, tasks: Collection[str], resets: Sequence[float]) -> dict[str, int]:
    """Counted from the run's records and the reset server's own log."""
    episodes = sorted(folder.read(EpisodeRecord), key=lambda episode: episode.started)
    sharing = [(a, b) for a, b in combinations(episodes, 2) if set(a.sites) & set(b.sites)]
    after_writer = [
        (a, b) for a, b in sharing if writes(a) and not any(a.started < at < b.started for at in resets)
    ]
    readers = {episode.attempt for episode in episodes if not writes(episode)}
    played = Counter((episode.arm, episode.task) for episode in episodes)
    stored = "".join(file.read_text() for file in folder.path.glob("*.*"))
    return {
        "episodes missing or played twice": sum(played[arm, task] != 1 for arm in ARMS for task in tasks),
        "episodes with an error": sum(episode.error is not None for episode in episodes),
        "writers overlapping an episode of their site": sum(
            overlap(a, b) for a, b in sharing if writes(a) or writes(b)
        ),
        "episodes after another arm's writer, with no reset": sum(a.arm != b.arm for a, b in after_writer),
        "readers after a writer, with no reset": sum(not writes(b) for _, b in after_writer),
        "writers out of order": sum(int(a.task) > int(b.task) for a, b in after_writer),
        "episodes running during a reset": sum(
            e.started < at < e.started + e.seconds for e in episodes for at in resets
        ),
        "readers that saw a changed site": sum(
            step.attempt in readers and not re.search(r"\b0 changes", step.page)
            for step in folder.read(StepRecord)
        ),
        "site passwords in the run's files": sum(login.password in stored for login in LOGINS.values()),
    }


async def main() -> int:
    specs = {str(spec.old_task_id): spec for spec in load_tasks(lite_task_file())}
    model = ModelServer(script([spec.intent for task, spec in specs.items() if not only_reads(task)]))
    folder = RunFolder(Path(tempfile.mkdtemp(prefix="webarena-standins-")) / "run")
    started = time.perf_counter()
    async with StandIns() as sites:
        sites["shopping_admin"].faults.add("one login")
        status = await run(sites, model, folder.path)
    print(f"Exit status {status} after {time.perf_counter() - started:.0f} s; see {folder.path.parent}")

    episodes = sorted(folder.read(EpisodeRecord), key=lambda episode: episode.started)
    side_by_side = Counter(writes(a) for a, b in combinations(episodes, 2) if overlap(a, b))
    print(f"{len({episode.task for episode in episodes})} tasks, {len(episodes)} episodes")
    print(f"{sum(map(writes, episodes))} writers, {len(sites.resets)} resets")
    print(f"{sum(len(site.writes) for site in sites.sites.values())} changes since the last reset")
    print(f"Pairs side by side: {side_by_side[False]} of readers, {side_by_side[True]} of writers")
    tasks = {episode.task for episode in episodes} if sys.argv[1:] else specs
    found = faults(folder, tasks, sites.resets)
    prompts = "".join(map(prompt_of, model.requests))
    found["site passwords in prompts"] = sum(login.password in prompts for login in LOGINS.values())
    for fault, count in found.items():
        print(f"{count:4}  {fault}")
    return int(status != 0 or any(found.values()))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
