"""Plays a job in BrowserGym. Runs in BrowserGym's own environment: a job on stdin, its result on stdout."""

import logging
import sys
import time
from typing import Any

from browsergym.core.env import BrowserEnv
from browsergym.core.task import OpenEndedTask
from browsergym.miniwob import ALL_MINIWOB_TASKS
from browsergym.utils.obs import flatten_axtree_to_str
from jobs import Episode, Job, Observation, Result, Step
from playwright.sync_api import BrowserType, Page

WAITS_OFF = {"slow_mo": 0, "pre_observation_delay": 0}


class OpenPage(OpenEndedTask):
    def setup(self, page: Page) -> tuple[None, dict[str, Any]]:
        page.goto(self.start_url, timeout=60_000)  # Its own ten seconds run out on a busy machine.
        return None, {}


def use_chromium(executable: str) -> None:
    """BrowserGym launches two browsers and lets a caller set up only one, so this goes round it."""
    launch = BrowserType.launch

    def launch_ours(self: BrowserType, **options: Any) -> Any:
        options["args"] = [*options.get("args", ()), "--headless=new"]
        options["ignore_default_args"] = [*options.get("ignore_default_args", ()), "--headless"]
        return launch(self, executable_path=executable, **options)

    BrowserType.launch = launch_ours


def task_of(episode: Episode) -> tuple[type, dict[str, str]]:
    if episode.miniwob_seed is None:
        return OpenPage, {"start_url": episode.url}
    folder, _, page = episode.url.rpartition("/")
    task = next(task for task in ALL_MINIWOB_TASKS if f"{task.subdomain}.html" == page)
    return task, {"base_url": f"{folder}/"}


def call_for(step: Step, seen: dict[str, Any]) -> str:
    bid = next(
        node["browsergym_id"]
        for node in seen["axtree_object"]["nodes"]
        if node.get("role", {}).get("value") == step.role
        and node["name"]["value"].strip().startswith(step.name)
    )
    return f"click({bid!r})" if step.text is None else f"fill({bid!r}, {step.text!r})"


def observation(seen: dict[str, Any], started: float) -> Observation:
    text = flatten_axtree_to_str(seen["axtree_object"])
    if error := seen["last_action_error"]:
        # Its clicks time out after 500 ms even when they work. The caller checks what each step did.
        print(f"BrowserGym, {seen['last_action']}: {error.splitlines()[0]}", file=sys.stderr)
    return Observation(seconds=time.perf_counter() - started, url=seen["url"], text=text)


def play(job: Job, waits: bool) -> Result:
    options = {} if waits else WAITS_OFF
    env = BrowserEnv(OpenPage, pw_context_kwargs={"storage_state": job.storage_state}, **options)
    episodes = []
    for episode in job.episodes:
        env.task_entrypoint, env.task_kwargs = task_of(episode)
        started = time.perf_counter()
        seen, _ = env.reset(seed=episode.miniwob_seed)
        observations = [observation(seen, started)]
        for step in episode.steps:
            call = call_for(step, seen)
            started = time.perf_counter()
            seen, *_ = env.step(call)
            observations.append(observation(seen, started))
        episodes.append(observations)
    env.close()
    return Result(episodes=episodes)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    chromium, waits = sys.argv[1:]
    use_chromium(chromium)
    print(play(Job.model_validate_json(sys.stdin.read()), waits == "on").model_dump_json())
