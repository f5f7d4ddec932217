"""Page checks in WebArena's format. Each compares a whole value, so doing more than was asked also fails."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from harness.envs.gitea.seed.world import Issue, Repository

SITE = "__GITEA__"

Check = dict[str, Any]


def shows(locator: str, text: str, url: str = "last") -> Check:
    return {"url": url, "locator": locator, "required_contents": {"exact_match": text}}


def at(path: str) -> Check:
    """The agent ends on this page, with any query or fragment."""
    return shows("document.location.pathname.replace(/[/]$/, '')", path)


def links(selector: str, paths: Iterable[str], url: str = "last", *, in_order: bool = False) -> Check:
    """These links, and no others, match the selector."""
    found = f"[...document.querySelectorAll('{selector}')].map(link => link.pathname)"
    if in_order:
        return shows(f"{found}.join(' ')", " ".join(paths), url)
    return shows(f"{found}.sort().join(' ')", " ".join(sorted(paths)), url)


def lists(repository: Repository, issues: Iterable[Issue], *, in_order: bool = False) -> Check:
    """The agent ends on a list of just these issues, whichever page or filter gave it."""
    paths = (f"/{repository.path}/issues/{issue.number}" for issue in issues)
    return links("#issue-list a.issue-title", paths, in_order=in_order)


def api(path: str, expression: str, expected: object) -> Check:
    """`expression` is JavaScript, and `it` is the reply of Gitea's public API. That is the saved state."""
    reply = "[...document.querySelectorAll('pre')].map(pre => JSON.parse(pre.textContent))"
    return shows(
        f"{reply}.map(it => JSON.stringify({expression}))[0]",
        json.dumps(expected, separators=(",", ":")),
        f"{SITE}/api/v1/{path}",
    )


def collection(path: str, expression: str, expected: Iterable[str]) -> Check:
    """The API lists just these things, in any order. `expression` gives the text of `each` one."""
    return api(path, f"it.map(each => {expression}).sort()", sorted(expected))


def issues_but_for(
    repository: Repository, changed: Issue, value: str, expression: str, before: Callable[[Issue], str]
) -> Check:
    """One issue has the new value of some field, and every other has its old one."""
    return collection(
        f"repos/{repository.path}/issues?type=issues&state=all",
        f"each.number + ' ' + ({expression})",
        (f"{issue.number} {value if issue is changed else before(issue)}" for issue in repository.issues),
    )
