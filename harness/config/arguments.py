"""The command line that the commands share. Imports nothing heavy, so that `--help` is instant."""

import argparse
import sys
from pathlib import Path
from typing import NoReturn

from harness.config.groups import choices


def parse_arguments(
    command: str, description: str, settings: str, *, on_a_run: bool, pluggable: bool
) -> argparse.Namespace:
    """Gives `overrides`; also `run` for a command on a run's folder, and `config_dir` for a pluggable one."""
    parser = argparse.ArgumentParser(
        prog=f"python -m harness.{command}",
        description=description,
        epilog=settings,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if on_a_run:
        parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    if pluggable:
        parser.add_argument(
            "--config-dir",
            "-cd",
            action="append",
            default=[],
            type=_importable_folder,
            metavar="DIR",
            help="a folder with arms/, env/ or models/ of your own, and the modules that they name",
        )
    return parser.parse_intermixed_args()


def _importable_folder(typed: str) -> Path:
    folder = Path(typed).expanduser()
    if not folder.is_dir():
        raise argparse.ArgumentTypeError(f"{typed} is not a folder")
    sys.path.append(str(folder.resolve()))
    return folder


def run_recipe(command: str, description: str, settings: str) -> NoReturn:
    """The whole of a command that takes `recipe=NAME`."""
    epilog = f"choose:\n  recipe=NAME       {', '.join(choices(command))}\n\n{settings}"
    arguments = parse_arguments(command, description, epilog, on_a_run=False, pluggable=True)

    from harness.learning.recipes import cook
    from harness.terminal import exit_after

    exit_after(lambda: cook(command, arguments.overrides, arguments.config_dir))
