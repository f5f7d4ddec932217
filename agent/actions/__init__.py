"""Actions as typed values, and reading them out of a model's reply."""

from agent.actions.types import (
    Action,
    Answer,
    Click,
    Fill,
    GoBack,
    GoForward,
    Goto,
    Hover,
    Infeasible,
    NewTab,
    Noop,
    Press,
    Scroll,
    SelectOption,
    Stop,
    TabClose,
    TabFocus,
)

__all__ = [
    "Action", "Answer", "Click", "Fill", "GoBack", "GoForward", "Goto", "Hover", "Infeasible", "NewTab", "Noop", "Press", "Scroll", "SelectOption", "Stop", "TabClose", "TabFocus",
]
