"""`python -m harness.rescore`: judge a finished run's evidence again, with no browser."""

from harness.config.arguments import parse_arguments

_SETTINGS = """\
settings:
  profile=NAME      vab or webarena; by default, the run's own
  grader.name=MODEL, and .provider, .base_url; without these, the run's stored gradings are used again
  out=DIR           a new folder for the rescored copy; by default, one beside RUN
"""


def main() -> None:
    description = "Score a run again from its stored evidence. The run itself is left as it is."
    arguments = parse_arguments("rescore", description, _SETTINGS, on_a_run=True, pluggable=False)

    import asyncio

    from harness.scoring.rescoring import rescore
    from harness.terminal import exit_after, open_console

    exit_after(lambda: asyncio.run(rescore(arguments.run, arguments.overrides, open_console())))


if __name__ == "__main__":
    main()
