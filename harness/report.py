"""`python -m harness.report`: the tables, `summary.json` and `report.html` of finished or running runs."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m harness.report",
        description="Print runs' tables, and write their summaries and reports.",
    )
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder")
    runs = parser.parse_args().runs

    from harness.reporting.publish import publish
    from harness.running.store import RunFolder
    from harness.terminal import exit_after, open_console

    def command() -> None:
        for run in runs:
            publish(RunFolder(run), open_console())

    exit_after(command)


if __name__ == "__main__":
    main()
