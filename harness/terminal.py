"""The terminal, where text from pages, models and users must stay text."""

import re
import sys
from collections.abc import Callable
from typing import NoReturn

from rich.console import Console
from rich.text import Text

from agent.errors import SetupError

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 200


def open_console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    return console


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub(" ", text), style=style)


def exit_after(command: Callable[[], None]) -> NoReturn:
    """Run a command, turning what its user can put right into a message and an exit status."""
    try:
        command()
    except (SetupError, OSError) as error:
        open_console(stderr=True).print(plain("Error: ", "bold red") + plain(str(error)), soft_wrap=True)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)
