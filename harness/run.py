"""`python -m harness.run`: play an environment's tasks in several arms, and compare them."""

import argparse
import sys
from pathlib import Path

from harness.config.groups import choices

_EXAMPLES = """\
choose:
  +env=NAME         {env}
  models=NAME       {models} (the default depends on the environment)
  arms=[A,B]        {arms}

common settings (docs/configuration.md has them all):
  out=DIR           the run's folder; the same command with the same out resumes it
  concurrency=N     episodes in flight
  max_steps=N       the step limit
  seed=N            picks the task instances and drives all sampling
  models.ROLE.name=MODEL, and .provider, .base_url; ROLE is policy, world_model or ranker

examples:
  python -m harness.run +env=miniwob
  python -m harness.run +env=webarena_lite
  python -m harness.run +env=tasks env.file=my.json models=openai arms=[react,bo5] out=results/try
  python -m harness.run +env=site env.url=URL env.goal="Find the opening hours"
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m harness.run",
        description="Play an environment's tasks in several arms, and compare them.",
        epilog=_EXAMPLES.format(**{group: ", ".join(choices(group)) for group in ("env", "models", "arms")}),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument(
        "--config-dir",
        "-cd",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder with arms/, env/ or models/ of your own, and the modules that they name",
    )
    arguments = parser.parse_intermixed_args()
    for folder in arguments.config_dir:
        if not folder.is_dir():
            parser.error(f"--config-dir {folder} is not a folder")
        sys.path.append(str(folder.resolve()))

    # Imported only now, so that --help and mistakes in the arguments answer at once.
    import asyncio

    from harness.config.compose import compose_config
    from harness.config.validation import validated
    from harness.terminal import exit_after, open_console

    def command() -> None:
        composed = compose_config(arguments.overrides, arguments.config_dir)
        from harness.config.schema import RunConfig
        from harness.running.runner import run

        asyncio.run(run(validated(RunConfig, composed), open_console()))

    exit_after(command)


if __name__ == "__main__":
    main()
