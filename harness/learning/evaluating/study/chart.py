"""The headline arms' success, as a picture for the README."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from harness.reporting.figures.summary import Summary
from harness.reporting.web.plots import Axis


def chart(summaries: Mapping[str, Summary], arms: Sequence[str]) -> str:
    """A panel for each summary, by its title."""
    bars = {title: _bars(summary, arms) for title, summary in summaries.items()}
    panels = [
        {"title": f"{title}, {summaries[title].arms[arms[0]].episodes} tasks", "bars": own}
        for title, own in bars.items()
    ]
    axis = Axis.over([float(bar["high"]) for own in bars.values() for bar in own], "{}%")
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    source = files(__package__).joinpath("chart.svg.jinja").read_text(encoding="utf-8")
    return jinja.from_string(source).render(panels=panels, axis=axis) + "\n"


def _bars(summary: Summary, arms: Sequence[str]) -> list[dict[str, str | float]]:
    return [
        {"arm": arm, "percent": 100 * (own.success_rate or 0), "low": 100 * ends[0], "high": 100 * ends[1]}
        for arm in arms
        if (ends := (own := summary.arms[arm]).success_interval)
    ]
