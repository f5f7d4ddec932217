"""Runs the commands that explore, mine, train and evaluate in this process, and gives what they print."""

import io

from rich.console import Console

from harness.learning.exploring.command import explore
from harness.learning.recipes import recipe_of


async def command(name, *overrides):
    screen = io.StringIO()
    console = Console(file=screen, width=200)
    await (explore(overrides, console) if name == "explore" else recipe_of(name, overrides).run(console))
    return screen.getvalue()
