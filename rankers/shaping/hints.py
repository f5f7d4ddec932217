"""What a user may say of a task, to shape its rewards by more than the goal's words."""

import re
from typing import Annotated

from agent.settings import AsList, Settings


class Hints(Settings):
    selectors: Annotated[tuple[str, ...], AsList] = ()
    """Elements to bring into sight, as the page text has them: `button 'Download'`."""
    patterns: Annotated[tuple[re.Pattern[str], ...], AsList] = ()
    """Text to bring onto the page."""
    success_urls: Annotated[tuple[re.Pattern[str], ...], AsList] = ()
