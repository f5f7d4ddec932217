"""What every recipe of `harness.train` has."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pydantic import NonNegativeInt, PositiveInt
from rich.console import Console

from agent.dataset import DataSet
from agent.errors import SetupError
from harness.learning.recipes import UserPath
from harness.terminal import plain

if TYPE_CHECKING:
    from harness.learning.training.driver import Driver


@dataclass(kw_only=True)
class Training:
    data: UserPath
    out: UserPath
    base: str
    lora_rank: PositiveInt | None = None
    """None trains every weight."""
    seed: NonNegativeInt = 0

    def driver(
        self, data: DataSet, states: Sequence[str], console: Console, **provenance: object
    ) -> "Driver":
        if not states:
            raise SetupError(f"{self.data} has nothing in its training split.")
        if not all(map(find_spec, ("torch", "trl", "peft"))):
            raise SetupError(
                "Training needs torch, TRL and PEFT. In Forelook's folder: pip install '.[train]'"
            )
        from harness.learning.training.driver import Driver

        facts = provenance | {"data": data.description.digest}
        return Driver(self.base, self.lora_rank, self.out, self.seed, console, facts, sorted(set(states)))

    def say_where(self, driver: "Driver", console: Console) -> None:
        console.print(plain(f"The model is in {driver.latest}"), soft_wrap=True)
