"""What an action changed."""

from agent.page.lines import lines_of
from agent.page.tree import Page
from agent.records import Record


class PageDiff(Record):
    url: str | None = None
    appeared: tuple[str, ...] = ()
    went: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.url or self.appeared or self.went)

    def summary(self, budget: int) -> str:
        lines = [f"Went to {self.url}"] if self.url else []
        lines += [f"Appeared: {line}" for line in self.appeared] + [f"Gone: {line}" for line in self.went]
        return "\n".join(lines)[: 3 * budget] or "Nothing changed."


def diff(before: Page, after: Page) -> PageDiff:
    old, new = dict.fromkeys(lines_of(before.root)), dict.fromkeys(lines_of(after.root))
    return PageDiff(
        url=after.url if after.url != before.url else None,
        appeared=tuple(line for line in new if line not in old)[:20],
        went=tuple(line for line in old if line not in new)[:20],
    )
