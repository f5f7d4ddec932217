"""The `func:` calls in page checks. They are looked up in a table and never run as code."""

import re
from collections.abc import Mapping
from typing import NamedTuple

PREFIX = "func:"
URL_CALLS = {
    "reddit_get_post_url": "'__last_url__'",
    "shopping_get_latest_order_url": "",
}
LOCATOR_CALLS = {
    "gitlab_get_project_memeber_role": "__page__, 'TEXT'",  # Misspelt in WebArena.
    "shopping_get_sku_latest_review_author": "'TEXT'",
    "shopping_get_sku_latest_review_rating": "'TEXT'",
}
_CALL = re.compile(r"func:\s*(\w+)\((.*)\)")


class Call(NamedTuple):
    name: str
    argument: str

    @property
    def needs_shop(self) -> bool:
        return self.name.startswith("shopping_")


def parse_call(text: str, known: Mapping[str, str]) -> Call | None:
    """The call in `text`, or None if it is not one. Raises ValueError for a call that is not `known`."""
    if not text.startswith(PREFIX):
        return None
    if (call := _CALL.fullmatch(text)) and call[1] in known:
        pattern = known[call[1]].replace("'", "['\"]").replace(" ", r"\s*").replace("TEXT", "([^'\"]+)")
        if arguments := re.fullmatch(pattern, call[2].strip()):
            return Call(call[1], "".join(arguments.groups()))
    choices = ", ".join(f"{name}({parameters})" for name, parameters in known.items())
    raise ValueError(f"{text!r} is not a supported call; the choices here are {choices}")
