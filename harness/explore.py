"""`python -m harness.explore`: try several actions from each state of a site, and record where they lead."""

from harness.config.arguments import parse_arguments
from harness.config.groups import choices

_SETTINGS = """\
choose:
  +env=NAME         {envs}; with its usual env.* settings

settings:
  out=DIR           by default results/explore-NAME; the same command with the same out resumes it
  actions=N         about how many to try in all (2000)
  branches=N        how many to try from each state (4)
  depth=N           the most steps in a walk (5)
  concurrency=N     walks in flight (4)
  seed=N            picks the task instances and drives the choices

Writes are blocked, except on Gitea and MiniWoB++, where every episode gets a fresh site.

examples:
  python -m harness.explore +env=gitea
  python -m harness.explore +env=site env.url=URL actions=500
"""


def main() -> None:
    description = "Try several actions from each state of a site, and record where they lead. Needs no model."
    settings = _SETTINGS.format(envs=", ".join(choices("env")))
    arguments = parse_arguments("explore", description, settings, on_a_run=False, pluggable=True)

    import asyncio

    from harness.learning.exploring.command import explore
    from harness.terminal import exit_after, open_console

    exit_after(lambda: asyncio.run(explore(arguments.overrides, open_console(), arguments.config_dir)))


if __name__ == "__main__":
    main()
