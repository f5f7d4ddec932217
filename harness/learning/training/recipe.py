"""What every recipe of `harness.train` has."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import NonNegativeInt, PositiveInt
from rich.console import Console

from agent.dataset import DataSet
from agent.errors import SetupError
from agent.models.settings import TRAINING_RECORD
from agent.places import located
from harness.learning.recipes import UserPath
from harness.learning.training.settings import Stage
from harness.terminal import plain
from rankers.preferences.examples import KIND
from rankers.training import Examples

if TYPE_CHECKING:
    from harness.learning.training.driver import Driver


@dataclass(kw_only=True)
class Training:
    data: UserPath
    out: UserPath
    base: str
    lora_rank: PositiveInt | None = None
    """None trains every weight."""
    start: str | None = None
    """A folder that `harness.train` made from the same base, to go on from."""
    seed: NonNegativeInt = 0

    def driver(
        self, data: DataSet, states: Sequence[str] | None, console: Console, **provenance: object
    ) -> Driver:
        """`states` is None for data that names no pages."""
        if states == []:
            raise SetupError(f"{self.data} has nothing in its training split.")
        start = located(self.start) if self.start else None
        earlier = self._record_of(start) if start else {}
        require_trainers()
        from harness.learning.training.driver import Driver

        facts = provenance | {"data": data.description.digest}
        known = sorted({*(states or ()), *earlier.get("states", ())})
        return Driver(self.base, self.lora_rank, self.out, self.seed, console, facts, known, start)

    def _record_of(self, start: Path) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads((start / TRAINING_RECORD).read_bytes())
            made = {key: record["settings"][key] for key in ("base", "lora_rank")}
        except OSError, ValueError, KeyError:
            raise SetupError(f"start={self.start} is no folder that harness.train has finished.") from None
        if made != {"base": self.base, "lora_rank": self.lora_rank}:
            raise SetupError(
                f"start={self.start} needs base={made['base']} lora_rank={made['lora_rank'] or 'null'}."
            )
        return record

    def say_where(self, driver: Driver, console: Console) -> None:
        console.print(plain(f"The model is in {driver.latest}"), soft_wrap=True)


@dataclass(kw_only=True)
class OneStage(Training):
    supervised: Stage

    def __post_init__(self) -> None:
        if not self.supervised.steps:
            raise SetupError("supervised.steps is 0, which leaves nothing to train.")

    def examples(self, predictions: bool = False) -> Examples:
        return Examples(DataSet(self.data, KIND), self.seed, predictions)


def require_trainers() -> None:
    if not all(map(find_spec, ("torch", "trl", "peft"))):
        raise SetupError("Training needs torch and TRL. In Forelook's folder: pip install -e '.[train]'")
