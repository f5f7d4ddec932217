"""From many sampled replies to a few distinct candidates."""

from collections import Counter
from collections.abc import Hashable, Sequence

from agent.actions import Action, Answer, Click, Goto, Infeasible, Noop, Press, Reply, Scroll
from agent.page import Page
from agent.policy.answers import Gist, gist
from agent.protocols import Candidate
from agent.situation import Situation


def tally(replies: Sequence[Reply], situation: Situation, keep: int) -> list[Candidate]:
    """The `keep` most frequent actions, most voted first. Equivalent actions pool their votes."""
    groups: dict[Hashable, list[Reply]] = {}
    for reply in replies:
        key = _effect(reply.action, situation.page)
        if isinstance(reply.action, Answer):
            key = gist(reply.action.text, situation.goal)
            key = next((seen for seen in groups if isinstance(seen, Gist) and seen.same_as(key)), key)
        groups.setdefault(key, []).append(reply)
    by_votes = sorted(groups, key=lambda key: -len(groups[key]))
    # A likely rewording gets only a place that nothing else wants.
    echoes = {key for rank, key in enumerate(by_votes) if _echoes_any(key, by_votes[:rank])}
    kept = sorted(by_votes, key=lambda key: key in echoes)[:keep]
    return [_candidate(groups[key]) for key in by_votes if key in kept]


def same_choice(one: Action, other: Action, situation: Situation) -> bool:
    """Whether the two would pool their votes."""
    return len(tally([Reply(action=one, reasoning=""), Reply(action=other, reasoning="")], situation, 2)) == 1


def _effect(action: Action, page: Page) -> Hashable:
    """Equal for actions that would do the same thing."""
    match action:
        case Infeasible() | Noop():
            return action.name
        case Scroll(delta_x, delta_y):
            return action.name, (delta_x > 0) - (delta_x < 0), (delta_y > 0) - (delta_y < 0)
        case Goto(url):
            return Goto(url.strip().rstrip("/"))
        case Press(bid, keys) if len(keys) > 1:
            return Press(bid, keys.casefold())
        case Click(bid) if address := leads_to(action, page):
            return page.elements[bid].role, page.elements[bid].name, address
    return action


def leads_to(click: Click, page: Page) -> str | None:
    """For a plain click on a link. One that leads nowhere is a button in disguise, and may do anything."""
    url = page.elements[click.bid].url
    goes = url and url != page.url and not url.endswith("#") and "javascript:" not in url
    return url if goes and click == Click(click.bid) else None


def _echoes_any(key: Hashable, earlier: Sequence[Hashable]) -> bool:
    return isinstance(key, Gist) and any(isinstance(other, Gist) and key.echoes(other) for other in earlier)


def _candidate(replies: Sequence[Reply]) -> Candidate:
    """Speaks for a group in its commonest form; the shortest, if several are as common."""
    counts = Counter(reply.action for reply in replies)
    speaker = min(replies, key=lambda reply: (-counts[reply.action], len(str(reply.action))))
    return Candidate(speaker.action, votes=len(replies), reasoning=speaker.reasoning)
