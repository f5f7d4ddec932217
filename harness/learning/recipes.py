"""What the commands mine, train and evaluate share: a recipe is a class named in a YAML file."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated, Protocol

from pydantic import AfterValidator, Field
from rich.console import Console

from agent.errors import EpisodeError, SetupError
from agent.models.client import Model
from agent.models.providers import connect
from agent.models.settings import ModelSettings
from harness.config.components import build
from harness.config.compose import compose_recipe
from harness.terminal import open_console

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Share = Annotated[float, Field(ge=0, le=0.3)]
"""Of a data set, to be kept from training."""


class Recipe(Protocol):
    async def run(self, console: Console) -> None: ...


def recipe_of(command: str, overrides: Sequence[str], folders: Sequence[Path] = ()) -> Recipe:
    supplies = {"config_folders": lambda: folders}
    recipe: Recipe = build(compose_recipe(command, overrides, folders), [], supplies).instance
    return recipe


def cook(command: str, overrides: Sequence[str], folders: Sequence[Path]) -> None:
    try:
        asyncio.run(recipe_of(command, overrides, folders).run(open_console()))
    except EpisodeError as error:
        raise SetupError(
            f"Stopped by a {error.cause} error: {error}\nThe same command goes on from here."
        ) from error


def opened(settings: ModelSettings, role: str, stack: AsyncExitStack) -> Model:
    model = connect(settings, role, None)
    stack.push_async_callback(model.close)
    return model
