"""Chromium's roles and properties, and the roles and states that our browser gives for them."""

from agent.page.axtree.syntax import Properties
from agent.page.lines import FIELDS
from agent.page.tree import TEXT, Node
from agent.page.wording import TYPED_IN

CLICKABLE = "clickable"
CONTROLS = FIELDS | {
    *("link", "button", "tab", "option", "treeitem", "menuitem", "menuitemcheckbox", "menuitemradio")
}
_TOGGLES = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})

THEIR_ROLES = {TEXT: "StaticText", "img": "image", "label": "LabelText", "iframe": "Iframe"}
_OUR_ROLES = {theirs: ours for ours, theirs in THEIR_ROLES.items()} | {
    "DisclosureTriangle": "button",
    "PopUpButton": "combobox",
    "MenuListOption": "option",
    "IframePresentational": "iframe",
}

_PROPERTIES = {
    "mixed": ("checked", "mixed"),
    "checked": ("checked", "true"),
    "pressed": ("pressed", "true"),
    "selected": ("selected", "true"),
    "expanded": ("expanded", "true"),
    "collapsed": ("expanded", "false"),
    "disabled": ("disabled", "true"),
    "focused": ("focused", "true"),
    "readonly": ("readonly", "true"),
    "required": ("required", "true"),
    "multiline": ("multiline", "true"),
    "multiple": ("multiselectable", "true"),
    "invalid": ("invalid", "true"),
}
"""For each state, in our browser's order, the property and value that mean it."""

_WRITTEN = {
    "mixed": "checked='mixed'",
    "checked": "checked='true'",
    "pressed": "pressed='true'",
    "selected": "selected=True",
    "expanded": "expanded=True",
    "collapsed": "expanded=False",
    "disabled": "disabled=True",
    "focused": "focused",
    "required": "required",
    "multiple": "multiselectable=True",
}
"""BrowserGym leaves the other states out."""


def our_role(role: str) -> str:
    """Chromium's own roles, such as `LayoutTable`, have capitals, and most mean nothing to a reader."""
    return _OUR_ROLES.get(role) or (role if role.islower() else "generic")


def states_of(role: str, properties: Properties) -> tuple[str, ...]:
    states = [state for state, (key, value) in _PROPERTIES.items() if properties.get(key) == value]
    if role == "tab" and "selected" in properties:
        states = [state for state in states if state not in ("expanded", "collapsed")]
    if takes_text(role, properties) and "disabled" not in states and "readonly" not in states:
        return ("editable", *states)
    return tuple(state for state in states if state != "focused")


def takes_text(role: str, properties: Properties) -> bool:
    """Neither style usually says so. Chromium gives a native select a menu, and a text field none."""
    if role == "combobox" and properties.get("hasPopup") != "menu":
        return True
    return role in TYPED_IN or "editable" in properties


def is_select(node: Node) -> bool:
    has_options = any(child.is_native_option for child in node.children)
    return has_options and node.role in ("combobox", "listbox") and "editable" not in node.states


def properties_of(node: Node) -> list[str]:
    written = [_WRITTEN[state] for state in node.states if state in _WRITTEN]
    if node.role in _TOGGLES and "checked" not in node.states and "mixed" not in node.states:
        written.append("checked='false'")
    if node.role == "combobox" and is_select(node):
        written += ["hasPopup='menu'", *(() if "expanded" in node.states else ["expanded=False"])]
    return written
