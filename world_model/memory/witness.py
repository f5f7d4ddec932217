"""One remembered action, with the particulars of its page lifted out so that it can stand for others."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from agent.actions import Action, Fill, SelectOption
from agent.experience import Move
from agent.identity import identities, origin_of, relative, state_id, template_of
from agent.page import Page
from agent.records import Record
from world_model.effects import Effect, effect_of


@dataclass(frozen=True)
class Occasion:
    """An action on an element, as the memory looks it up."""

    keys: Sequence[str]
    """From this very element to elements like it."""
    particulars: Mapping[str, str]
    """What may differ between occasions with the same key."""
    addresses: Mapping[str, str]
    """Of the page and the link, which the particulars decide."""
    entries: Mapping[str, str]
    """What the page's fields hold, and a button may send."""

    @property
    def slots(self) -> dict[str, str]:
        return {**self.addresses, **self.particulars, **self.entries}


class Witness(Record):
    state: str
    keys: Sequence[str]
    particulars: dict[str, str]
    effect: Effect
    """With `${slot}` for each particular and address."""


def occasion_of(page: Page, action: Action, origin: str | None = None) -> Occasion | None:
    """With an `origin`, the keys are those that the page would have there."""
    node = page.elements.get(action.element or "")
    if node is None or node.id is None:
        return None
    like = template_of(page, node.id)
    link = relative(node.url, page) if node.url else ""
    given = ", ".join(action.entered)
    # The same click opens a closed menu and closes an open one.
    how: list[object] = [
        action.name,
        {key: value for key, value in vars(action).items() if key not in ("bid", "value", "options")},
    ]
    how += [sorted(state.partition(":")[0] for state in node.states if state != "focused")]
    how += [given == node.value]
    site = origin_of(page.url)
    forms = [
        [identities(page)[node.id], link],
        [like.page, like.context, like.role, like.name, like.link],
        [site, like.role, like.name, like.link],
        [like.page, like.context, like.role, like.link],
        [site, like.role, like.link],
    ]
    own = like.page.count("*")
    particulars = {
        **({"value": given} if isinstance(action, Fill | SelectOption) else {}),
        "name": node.name[:200],
        **({"link_form": like.link} if link else {}),
        **{f"link{number}": text for number, text in enumerate(like.particulars[own:])},
        **{f"page{number}": text for number, text in enumerate(like.particulars[:own])},
    }
    here = relative(page.url, page)

    def key(*parts: object) -> str:
        return _digest(json.dumps(parts).replace(site, origin or site))

    keys = [key(how, form) for form in forms]
    if link:
        stays = link.partition("#")[0] == here
        if not stays:  # An address shows the same page, wherever the link to it is.
            keys.insert(1, key(how[:2], [site, link]))
        # Last of all: do this site's links lead where they say?
        keys.append(key(how[:2], [site, link.startswith("/"), stays]))
    fields = () if link else (each for each in page.elements.values() if "editable" in each.states)
    entries = {
        f"entry{_digest(json.dumps([each.role, each.name]))}": each.value[:200]
        for each in fields
        if each.value
    }
    return Occasion(keys, particulars, {"link": link, "here": here}, entries)


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def witness_of(move: Move) -> Witness | None:
    occasion = occasion_of(move.page, move.action)
    if occasion is None or move.after is None:
        return None
    effect = effect_of(move.page, move.after, move.blocked)
    lifted = {
        field: tuple(_lifted(phrase, field, occasion) for phrase in phrases) for field, phrases in effect
    }
    return Witness(
        state=state_id(move.page),
        keys=occasion.keys,
        particulars=dict(occasion.particulars),
        effect=Effect(**lifted),
    )


def _lifted(phrase: str, field: str, occasion: Occasion) -> str:
    if field == "stays":
        return "${here}"
    # Where two slots hold the same text, the first one takes it.
    names = {text: name for name, text in reversed(occasion.slots.items()) if text}
    if phrase in names:
        return f"${{{names[phrase]}}}"
    texts = sorted((text for text in names if text != "/"), key=len, reverse=True)
    pattern = "|".join([*(rf"(?<![\w-]){re.escape(text)}(?![\w-])" for text in texts), r"\$"])
    return re.sub(pattern, lambda found: f"${{{names[found[0]]}}}" if found[0] in names else "$$", phrase)
