"""What the tables of `harness.evaluate` have in common."""

from collections.abc import Mapping, Sequence

from agent.errors import SetupError
from harness.config.schema import Component
from harness.config.validation import nearest


def chosen_rows(rows: Mapping[str, Component], only: Sequence[str]) -> dict[str, Component]:
    for name in only:
        if name not in rows:
            raise SetupError(f"only: there is no row {name}.{nearest(name, rows)}")
    return {name: rows[name] for name in only or rows}


def percent(rate: float, interval: Sequence[float]) -> str:
    return f"{rate:.1%} [{100 * interval[0]:.0f}, {100 * interval[1]:.0f}]"
