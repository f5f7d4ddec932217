"""`python -m harness.run`: play an environment's tasks in several arms, and compare them."""

from harness.config.arguments import parse_arguments
from harness.config.groups import GROUPS, choices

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
  python -m harness.run +env=tasks env.file=my.json models=openai 'arms=[react,bo5]' out=results/try
  python -m harness.run +env=site env.url=URL env.goal="Find the opening hours"
"""


def main() -> None:
    settings = _EXAMPLES.format(**{group: ", ".join(choices(group)) for group in GROUPS})
    description = "Play an environment's tasks in several arms, and compare them."
    arguments = parse_arguments("run", description, settings, on_a_run=False, pluggable=True)

    # Imported only now, so that --help and mistakes in the arguments answer at once.
    from harness.terminal import exit_after, open_console

    def command() -> None:
        from harness.config.compose import compose_config

        composed = compose_config(arguments.overrides, arguments.config_dir)

        import asyncio

        from harness.config.schema import RunConfig
        from harness.config.validation import validated
        from harness.running.runner import run

        asyncio.run(run(validated(RunConfig, composed), open_console()))

    exit_after(command)


if __name__ == "__main__":
    main()
