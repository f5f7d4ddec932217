"""Compares our verdicts with those of the two reference evaluators on WebArena-Lite's checks.

    python benchmarks/evaluator_agreement.py CASES.jsonl

Each line holds `task` (its `old_task_id`), `check` (string, url or html), `index` (which page check), `value`
(the answer, final URL or page text), and the verdicts `vab` and `webarena` (0, 1 or "error").
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path
from typing import Any, get_args

from agent.errors import SetupError
from harness.envs.tasks import TaskSpec, load_tasks
from harness.envs.webarena.task_file import lite_task_file
from harness.scoring import Evaluator, Evidence, ProfileName
from harness.scoring.checks import FIELD_OF_TYPE, Checks
from harness.scoring.evidence import Reading

SITES = {
    "shopping": "http://127.0.0.1:7770",
    "shopping_admin": "http://127.0.0.1:7780/admin",
    "reddit": "http://127.0.0.1:9999",
    "gitlab": "http://127.0.0.1:8023",
    "map": "http://127.0.0.1:3000",
}
CHECK_TYPES = dict(zip(["string", "url", "html"], FIELD_OF_TYPE, strict=True))


def evidence_for(case: dict[str, Any], spec: TaskSpec) -> Evidence:
    """The case's value as the evidence for its one check."""
    value, readings = case["value"], []
    checks = spec.eval.model_dump() | {"eval_types": CHECK_TYPES[case["check"]]}
    if case["check"] == "html":
        checks["program_html"] = checks["program_html"][case["index"]]
        readings.append(Reading(text=value))
    return Evidence(
        intent=spec.intent,
        checks=Checks.model_validate(checks),
        answer=value,
        url=value,
        readings=tuple(readings),
    )


async def compare(path: Path) -> bool:
    specs = {spec.old_task_id: spec.with_sites(SITES) for spec in load_tasks(lite_task_file())}
    agreed = compared = crashed = 0
    for line in filter(str.strip, path.read_text("utf-8-sig").split("\n")):
        case = json.loads(line)
        evidence = evidence_for(case, specs[str(case["task"])])
        for profile in get_args(ProfileName):
            ours = (await Evaluator(profile).judge(evidence)).value
            if case[profile] == "error":
                crashed += 1
                continue
            compared += 1
            agreed += ours == case[profile]
            if ours != case[profile]:
                print(f"{profile} gives {case[profile]}, we give {ours:g}: {line.strip()}")
    print(f"Left out: {crashed} verdicts where the reference crashed and we did not.")
    print(f"{agreed} of {compared} agree")
    return agreed == compared > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    try:
        sys.exit(0 if asyncio.run(compare(parser.parse_args().cases)) else 1)
    except (OSError, SetupError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
