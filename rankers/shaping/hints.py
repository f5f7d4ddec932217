"""What a user may say of a task, to shape its rewards by more than the goal's words."""

import re

from pydantic import field_validator

from agent.settings import Settings


class Hints(Settings):
    selectors: tuple[str, ...] = ()
    """Elements to bring into sight, as the page text has them: `button 'Download'`."""
    patterns: tuple[re.Pattern[str], ...] = ()
    """Text to bring onto the page."""
    success_urls: tuple[re.Pattern[str], ...] = ()

    @field_validator("*", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return [given] * bool(given) if isinstance(given, str) else given
