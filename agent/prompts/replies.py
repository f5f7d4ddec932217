"""What every role does to a reply before reading it."""

import re

# Some chat templates open the block themselves, so a reply may hold only its end.
_THINKING = re.compile(
    r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)|\A(?:(?!<action>).)*?</think>", re.DOTALL | re.IGNORECASE
)


def without_thinking(reply: str) -> str:
    """What follows the thinking block. Nothing, if the reply was cut off inside it."""
    return _THINKING.sub("", reply, count=1)


def tagged(reply: str, tag: str) -> str | None:
    """The content of the last `<tag>`, which may have lost its end to a token limit."""
    found = re.findall(rf"<{tag}>((?:(?!</?{tag}>).)*)", without_thinking(reply), re.DOTALL | re.IGNORECASE)
    return (found[-1].strip() or None) if found else None
