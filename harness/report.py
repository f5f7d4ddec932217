"""`python -m harness.report`: the tables, plots and traces of finished or running runs."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m harness.report",
        description="Print a run's tables, and write them as HTML, Markdown and CSV. "
        "Several runs are compared, on the tasks that they share.",
    )
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where to write; by default the run's folder, or for runs A and B, A-vs-B beside the first",
    )
    parser.add_argument("--parquet", action="store_true", help="also export episodes, steps and calls")
    parser.add_argument("--hints", type=Path, metavar="FILE", help="for shaped rewards; see docs/learning.md")
    arguments = parser.parse_intermixed_args()

    from harness.reporting.publish import report
    from harness.terminal import exit_after, open_console

    exit_after(
        lambda: report(arguments.runs, open_console(), arguments.out, arguments.parquet, arguments.hints)
    )


if __name__ == "__main__":
    main()
