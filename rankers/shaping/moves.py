"""A stored step, read for what came of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.actions import Action, Answer, Fill, Noop, SelectOption, Stop, parse_action
from agent.errors import ActionError
from agent.page import PageDiff
from agent.page.relevance import stems, whole_word
from agent.policy.grammar import VERDICTS
from agent.records.stored import ENDED, StepRecord

_CLAIM = re.compile(r"\b(?:success\w*|saved|updated|created|added|deleted|sent|submitted|completed?)\b", re.I)
_COMPLAINT = re.compile(r"\b(?:error|invalid|required|failed|cannot|must|not)\b", re.I)
_TURNS_INVALID = re.compile(r"(?<!no longer) invalid(?:$|[:,])")
_ELEMENT = re.compile(r"""(?:^|[-|;] )(?!heading )[a-z]+ ['"]""")
_ID_AND_ROLE = re.compile(r"\[\w+\] \w+")
_TWO_WAY_STATES = ("checked", "pressed", "expanded", "collapsed")
_NO_CHANGE = PageDiff()
_COPY_LENGTH = 60
"""How much of a long text is compared, since the page text may cut it short."""


@dataclass(frozen=True)
class Move:
    url: str
    page: str
    action: Action
    element: str
    """Its role and name."""
    failed: bool
    in_vain: bool
    """Nothing changed and nothing was written, and the episode went on."""
    change: PageDiff
    after: str
    """The next page's text; for the last step, what its diff lists."""
    written: Sequence[str]
    """The paths of the writes that the page's own site accepted."""
    write_refused: bool

    @property
    def typed(self) -> str:
        return " ".join(self.action.entered)

    @property
    def values(self) -> str:
        """What fields came to hold without being typed in, as after a click in a calendar."""
        return (
            "" if self.typed else " ".join(line.partition(" value=")[2] for line in self.change.changed.lines)
        )

    @property
    def context(self) -> str:
        """What comes before its element in its row, and the lines that enclose it."""
        before, found, _ = self.page.partition(self._label)
        *above, row = before.split("\n") if found else [""]
        enclosing, depth = [row], _depth(row)
        while depth and above:
            if _depth(line := above.pop()) < depth:
                enclosing.append(line)
                depth = _depth(line)
        return " ".join(enclosing)

    @property
    def copied_from(self) -> str:
        """Another line of the page that has what it fills in."""
        if not (isinstance(self.action, Fill) and stems(start := self.typed.strip()[:_COPY_LENGTH])):
            return ""
        shown = whole_word(start) if len(start) < _COPY_LENGTH else re.compile(re.escape(start))
        others = (_ID_AND_ROLE.sub("", line) for line in self.page.splitlines() if self._label not in line)
        return next(filter(shown.search, others), "")

    @property
    def arrives_at(self) -> str:
        """The title and the headings that it brings."""
        headings = (line for line in self.change.appeared.lines if line.startswith("heading "))
        return " ".join([self.change.title or "", *headings])

    @property
    def answer(self) -> str | None:
        return self.action.text.strip() if isinstance(self.action, Answer) else None

    @property
    def answer_is_shown(self) -> bool:
        if not self.answer or self.answer in VERDICTS or not stems(self.answer):
            return False
        return bool(whole_word(self.answer).search(_ID_AND_ROLE.sub("", self.page)))

    @property
    def flips_its_element(self) -> bool:
        """Or gives a field another value."""
        subject = self._label if self.element.endswith(" ''") else self.element[:24]
        own = [line for line in self.change.changed.lines if subject and line.startswith(subject)]
        enters = isinstance(self.action, Fill | SelectOption)
        return any(enters or line.endswith(_TWO_WAY_STATES) for line in own)

    @cached_property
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

    @property
    def _label(self) -> str:
        return f"[{self.action.element}] "


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def moves_of(steps: Sequence[StepRecord]) -> list[Move]:
    return list(map(_move, steps, [*steps[1:], None], strict=True))


def _move(step: StepRecord, following: StepRecord | None) -> Move:
    chosen = step.chosen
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
        in_vain=not (change or writes or isinstance(action, Stop) or step.result == ENDED),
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
