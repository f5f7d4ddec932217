"""The `browser.*` settings."""

from pydantic import PositiveFloat, PositiveInt

from agent.actions.types import SCREEN_HEIGHT
from agent.settings import Settings


class BrowserSettings(Settings):
    executable: str | None = None
    """A path or command name. By default, the first Chromium, Chrome or Edge found."""
    headless: bool = True
    width: PositiveInt = 1280
    height: PositiveInt = SCREEN_HEIGHT
    screenshots: bool = True
    action_seconds: PositiveFloat = 10
    """How long a page may ignore the browser before its script is stopped."""
    settle_seconds: PositiveFloat = 5
    """How long a step waits for the requests and timers that its action started."""
    navigation_seconds: PositiveFloat = 30
    """How long a server may take to begin sending a page."""
