"""Typing and key presses."""

import re

from playwright.async_api import Error

from agent.errors import ActionError
from harness.browser.tabs import LiveTab

_MOST_KEYS_TYPED = 64
_UNIDENTIFIED_KEY = 229
_MODIFIERS = frozenset({"Alt", "Control", "ControlOrMeta", "Meta", "Shift"})
_KEYS = (
    *_MODIFIERS,
    *("Enter", "Escape", "Tab", "Space", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown"),
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
)
_SPELLINGS = {
    **{key.lower(): key for key in _KEYS},
    **{side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    # Models mix up the platforms' shortcut keys.
    **dict.fromkeys(("ctrl", "control", "cmd", "command", "meta"), "ControlOrMeta"),
    **{"return": "Enter", "esc": "Escape", "del": "Delete", "option": "Alt"},
}


async def type_over(tab: LiveTab, text: str, key_by_key: bool) -> None:
    """Replaces the selection. Even when the text goes in at once, the page sees a key go down and up."""
    if not text:
        await tab.page.keyboard.press("Backspace")
    elif key_by_key and len(text) <= _MOST_KEYS_TYPED and text.isprintable():
        await tab.page.keyboard.type(text)
    else:
        last = text[-1]
        code = ord(last.upper()) if last.isascii() and last.isalnum() else _UNIDENTIFIED_KEY
        key = {"key": last, "windowsVirtualKeyCode": code}
        await tab.devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **key})
        await tab.devtools.send("Input.insertText", {"text": text})
        await tab.devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", **key})


async def press(tab: LiveTab, combination: str) -> None:
    parts = (part.strip() or "Space" for part in re.split(r"(?<=[^+])\+", combination))
    *held, key = (_SPELLINGS.get(part.lower(), part) for part in parts)
    if not _MODIFIERS.issuperset(held):
        raise ActionError("only Control, Shift, Alt and Meta can be held down")
    if held and len(key) == 1 and "Shift" not in held:
        key = key.lower()
    try:
        await tab.page.keyboard.press("+".join([*held, key]))
    except Error as error:
        if "Unknown key" not in error.message:
            raise
        for modifier in held:
            await tab.page.keyboard.up(modifier)
        raise ActionError(f"{key!r} is not a key; use fill to type text") from None
