"""From what like elements did to what this one will do, saying only what they all bear out."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Literal

from agent.actions import Action
from agent.errors import SetupError
from agent.identity import state_id
from agent.places import located
from agent.protocols import WorldModel
from agent.situation import Situation
from world_model.effects import Effect, foregone
from world_model.memory.file import read_memory
from world_model.memory.witness import Occasion, Witness, occasion_of

_AGREEMENT = 0.7
_MOST_WITNESSES = 40
_LINKS_KNOWN = 0.75
_OWN_WORDS = re.compile(r"\$\{link\}|\w+(?: '\$\{name\}')? (?:value='\$\{value\}'|(?:no longer )?[a-z]+)")
"""Phrases made only of the element's own name, link, value and state, which hold nothing of another page."""


class Memory:
    """Read once and never changed, so that no episode of an evaluation learns from another."""

    def __init__(
        self,
        file: Path,
        fallback: WorldModel | None = None,
        as_if_new: bool | Literal["but_links"] = False,
        site: str | None = None,
    ) -> None:
        """`as_if_new` ignores what was learned in the very state asked about: for training a ranker.

        `but_links` still knows most links, as for a new task on a site that has been explored well.
        `site` says that every page is of that one of its sites, at whatever address it is served now.
        """
        self.fallback, self._as_if_new = fallback, as_if_new
        self.source, origins, witnesses = read_memory(located(file))
        if site and site not in origins:
            raise SetupError(f"The memory {file} has no site {site}, but {', '.join(origins) or 'none'}.")
        self._origin = site and origins[site]
        self.learned_states = frozenset(() if as_if_new else (witness.state for witness in witnesses))
        self._by_key: defaultdict[str, list[Witness]] = defaultdict(list)
        for witness in witnesses:
            for key in witness.keys:
                if len(self._by_key[key]) < _MOST_WITNESSES:
                    self._by_key[key].append(witness)

    async def predict(self, situation: Situation, action: Action) -> str | None:
        if known := foregone(action):
            return known
        if occasion := occasion_of(situation.page, action, self._origin):
            ignored = self._ignored(situation, occasion.addresses["link"])
            for key in occasion.keys:
                witnesses = [each for each in self._by_key.get(key, ()) if each.state != ignored]
                if effect := _agreed(witnesses, occasion):
                    return effect.text(situation.goal)
        return await self.fallback.predict(situation, action) if self.fallback else None

    def _ignored(self, situation: Situation, link: str) -> str | None:
        if self._as_if_new == "but_links" and link:
            # A demonstrated link has always been explored. Were it always known, that would give it away.
            is_known = random.Random(f"{situation.goal} {link}").random() < _LINKS_KNOWN
            return None if is_known else state_id(situation.page)
        return state_id(situation.page) if self._as_if_new else None


def _agreed(witnesses: Sequence[Witness], occasion: Occasion) -> Effect | None:
    backers: defaultdict[tuple[str, str], list[Witness]] = defaultdict(list)
    for witness in witnesses:
        for field, phrases in vars(witness.effect).items():
            for phrase in phrases:
                backers[field, phrase].append(witness)
    said: defaultdict[str, list[str]] = defaultdict(list)
    slots = occasion.slots
    for (field, phrase), backing in backers.items():
        if len(backing) >= _AGREEMENT * len(witnesses) and _carries_over(field, phrase, backing, occasion):
            template = Template(phrase)
            if all(name in slots for name in template.get_identifiers()):
                said[field].append(template.substitute(slots))
    return Effect.model_validate(said) if said.keys() - {"brings"} else None


def _carries_over(field: str, phrase: str, backing: Sequence[Witness], occasion: Occasion) -> bool:
    """Each particular must be the same here, or have been seen to make no difference."""
    if field in ("opens", "changed") and _OWN_WORDS.fullmatch(phrase):
        return True
    names = set(occasion.particulars).union(*(witness.particulars for witness in backing))
    if field == "stays":  # It tells nothing of any page.
        names &= {"name"}
    elif occasion.addresses["link"] and all(witness.effect.opens == ("${link}",) for witness in backing):
        # Only where it leads matters, and what the phrase itself is made of.
        names = {name for name in names if name.startswith("link") or f"${{{name}}}" in phrase}
    seen = {name: {witness.particulars.get(name) for witness in backing} for name in names}
    return all(
        len(values) > 1 or values <= {None, occasion.particulars.get(name)} for name, values in seen.items()
    )
