"""A stored step, read for what came of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.actions import Action, Answer, Fill, Noop, SelectOption, parse_action
from agent.errors import ActionError
from agent.page import PageDiff
from agent.page.relevance import whole_word
from agent.policy.grammar import VERDICTS
from agent.records.stored import StepRecord

_CLAIM = re.compile(r"\b(?:success\w*|saved|updated|created|added|deleted|sent|submitted|completed?)\b", re.I)
_COMPLAINT = re.compile(r"\b(?:error|invalid|required|failed|cannot|must|not)\b", re.I)
_TURNS_INVALID = re.compile(r"(?<!no longer) invalid(?:$|[:,])")
_ELEMENT = re.compile(r"""\w ['"]""")
_NO_CHANGE = PageDiff()


@dataclass(frozen=True)
class Move:
    url: str
    page: str
    action: Action
    element: str
    """Its role and name."""
    failed: bool
    change: PageDiff
    after: str
    """The next page's text; for the last step, what its diff lists."""
    written: Sequence[str]
    """The paths of the writes that the page's own site accepted."""
    write_refused: bool

    @property
    def typed(self) -> str:
        if isinstance(self.action, SelectOption):
            return " ".join(self.action.options)
        return self.action.value if isinstance(self.action, Fill) else ""

    @property
    def values(self) -> str:
        """What fields came to hold without being typed in, as after a click in a calendar."""
        return (
            "" if self.typed else " ".join(line.partition(" value=")[2] for line in self.change.changed.lines)
        )

    @property
    def answer(self) -> str | None:
        return self.action.text.strip() if isinstance(self.action, Answer) else None

    @property
    def answer_is_shown(self) -> bool:
        return bool(self.answer and self.answer not in VERDICTS and whole_word(self.answer).search(self.page))

    @property
    def flips_its_element(self) -> bool:
        """Or gives a field another value."""
        own = [
            line for line in self.change.changed.lines if self.element and line.startswith(self.element[:24])
        ]
        return any(isinstance(self.action, Fill) or line.endswith(("checked", "pressed")) for line in own)

    @property
    def claims_success(self) -> bool:
        """In an alert, or in plain text that came onto the same page."""
        texts = [
            line for line in self.change.appeared.lines if not (self.change.url or _ELEMENT.search(line))
        ]
        return any(
            _CLAIM.search(line) and not _COMPLAINT.search(line)
            for line in (*self.change.alerts.lines, *texts)
        )

    @property
    def input_refused(self) -> bool:
        return any(map(_TURNS_INVALID.search, self.change.changed.lines)) or any(
            map(_COMPLAINT.search, self.change.alerts.lines)
        )


def moves_of(steps: Sequence[StepRecord]) -> list[Move]:
    return list(map(_move, steps, [*steps[1:], None]))


def _move(step: StepRecord, following: StepRecord | None) -> Move:
    chosen = None if step.pick is None else step.candidates[step.pick]
    try:
        action = parse_action(chosen.action) if chosen else Noop()
    except ActionError:  # Redaction may have broken the call's quoting.
        action = Noop()
    change, writes = step.diff or _NO_CHANGE, [each for each in step.network if each.is_write]
    listed = (*change.alerts.lines, *change.changed.lines, *change.appeared.lines)
    return Move(
        url=step.url,
        page=step.page,
        action=action,
        element=chosen.description.removeprefix(f"{chosen.action} on ") if chosen and action.element else "",
        failed=bool(step.error),
        change=change,
        after=following.page if following else "\n".join(listed),
        written=[
            each.path
            for each in writes
            if 200 <= (each.status or 0) < 400 and step.url.startswith(each.origin)
        ],
        write_refused=any((each.status or 0) >= 400 for each in writes)
        or any(event.kind == "write" for event in step.safety),
    )
