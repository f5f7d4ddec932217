"""What became of a step's writes: which were sent, which were stopped, and what the agent is told."""

from collections.abc import Sequence

from agent.page import Page
from agent.records import Exchange, SafetyEvent
from harness.guard.urls import Address


def stopped_writes(events: Sequence[SafetyEvent], page: Page) -> list[str]:
    """Each as its method and address."""
    writes = (each for each in events if each.kind == "write" and _near(each.url, page))
    return list(dict.fromkeys(f"{each.method} {each.url}" for each in writes))


def tried_a_write(network: Sequence[Exchange], page: Page) -> bool:
    return any(each.is_write and _near(each.origin, page) for each in network)


def notes_on(events: Sequence[SafetyEvent], wrote: bool) -> list[str]:
    """Stopped writes first."""
    warning = "" if wrote else " Nothing was changed, whatever the page says."
    notes = {
        f"Blocked: {event.method} {event.url} was not sent, because {event.reason}."
        + (warning if event.kind == "write" else ""): event.kind
        for event in events
        if event.kind != "secret"  # That one is the action's error.
    }
    return sorted(notes, key=lambda note: notes[note] != "write")


def _near(url: str, page: Page) -> bool:
    """On the page's own domain, as `api.shop.test` is for `www.shop.test`. Beacons go to others."""
    return Address.of(url).host.split(".")[-2:] == Address.of(page.url).host.split(".")[-2:]
