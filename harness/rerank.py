"""`python -m harness.rerank`: rank a run's stored steps again, with another ranker or judge."""

from harness.config.arguments import parse_arguments

_SETTINGS = """\
settings (by default, the run's own):
  ranker=CLASS            such as rankers.Knockout; ranker.KEY=VALUE sets one of its settings
  models=NAME             or models.ranker.name=MODEL, and .provider, .base_url
  judge.KEY=VALUE         verdict or show_reasoning
  arms=[A,B]              whose steps to rank
  predictions=false       hide the stored predictions
  limit=N                 the most steps to rank
  concurrency=N           steps in flight
  out=FILE                for the new rankings; by default, a new file in RUN

examples:
  python -m harness.rerank results/try models.ranker.provider=openai models.ranker.name=gpt-4o-mini
  python -m harness.rerank results/try ranker.both_orders=true limit=200
"""


def main() -> None:
    description = "Rank a run's stored steps again, and measure agreement and position bias."
    arguments = parse_arguments("rerank", description, _SETTINGS, on_a_run=True, pluggable=True)

    import asyncio

    from harness.reporting.reranking.rerank import rerank
    from harness.terminal import exit_after, open_console

    exit_after(
        lambda: asyncio.run(rerank(arguments.run, arguments.overrides, open_console(), arguments.config_dir))
    )


if __name__ == "__main__":
    main()
