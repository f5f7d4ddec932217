"""What an agent can do. `str(action)` is its BrowserGym-style call, which parses back to the same value."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import ClassVar, Literal, Self

SCREEN_HEIGHT = 720


@dataclass(frozen=True)
class Action:
    name: ClassVar[str]

    @property
    def element(self) -> str | None:
        """The id of the element acted on, if there is one."""
        bid: str | None = getattr(self, "bid", None)
        return bid

    @property
    def entered(self) -> tuple[str, ...]:
        """The text that it types, or the options that it chooses."""
        return (self.value,) if isinstance(self, Fill) else getattr(self, "options", ())

    def on(self, bid: str) -> Self:
        """The same action, on another element."""
        return replace(self, bid=bid)  # type: ignore[call-arg]

    def __str__(self) -> str:
        arguments = []
        for field in fields(self):
            value = getattr(self, field.name)
            if field.kw_only and value != field.default:
                arguments.append(f"{field.name}={_literal(value)}")
            elif not field.kw_only and value is not None:
                arguments.append(_literal(value))
        return f"{self.name}({', '.join(arguments)})"


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return repr(value[0] if len(value) == 1 else list(value))
    return repr(value)


@dataclass(frozen=True)
class Click(Action):
    name = "click"
    bid: str
    _: KW_ONLY
    button: Literal["left", "middle", "right"] = "left"
    modifiers: tuple[Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"], ...] = ()


@dataclass(frozen=True)
class Fill(Action):
    """Replaces the element's text."""

    name = "fill"
    bid: str
    value: str
    _: KW_ONLY
    press_enter: bool = False


@dataclass(frozen=True)
class SelectOption(Action):
    name = "select_option"
    bid: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Hover(Action):
    name = "hover"
    bid: str


@dataclass(frozen=True)
class Press(Action):
    """Presses keys such as `Control+a` in an element, or wherever the focus is when `bid` is None."""

    name = "press"
    bid: str | None
    key_comb: str


@dataclass(frozen=True)
class Scroll(Action):
    """Turns the wheel where the pointer is, by pixels."""

    name = "scroll"
    delta_x: int
    delta_y: int


@dataclass(frozen=True)
class Goto(Action):
    name = "goto"
    url: str


@dataclass(frozen=True)
class GoBack(Action):
    name = "go_back"


@dataclass(frozen=True)
class GoForward(Action):
    name = "go_forward"


@dataclass(frozen=True)
class NewTab(Action):
    name = "new_tab"


@dataclass(frozen=True)
class TabFocus(Action):
    name = "tab_focus"
    index: int


@dataclass(frozen=True)
class TabClose(Action):
    name = "tab_close"


@dataclass(frozen=True)
class Noop(Action):
    """Waits for the page to change, for at most `wait_ms`."""

    name = "noop"
    _: KW_ONLY
    wait_ms: int = 1000


@dataclass(frozen=True)
class Stop(Action):
    """Ends the episode with a message to the user."""

    text: str


@dataclass(frozen=True)
class Answer(Stop):
    name = "send_msg_to_user"


@dataclass(frozen=True)
class Infeasible(Stop):
    name = "report_infeasible"


DONE = Answer("Done")
"""How a task that asks nothing is ended."""
