"""One episode's browser context under its rules."""

from playwright.async_api import BrowserContext

from agent.errors import ActionError
from agent.records import SafetyEvent
from harness.guard.acting_links import name_acts
from harness.guard.network.gate import Gate
from harness.guard.privacy.cookies import CookieWatch
from harness.guard.rules import ONLY_READS
from harness.guard.urls import Address


class GuardedContext:
    def __init__(self, context: BrowserContext, gate: Gate) -> None:
        self.context = context
        self._gate = gate
        self.cookies = CookieWatch(context, gate.vault)

    def check_goto(self, url: str) -> None:
        """Raise ActionError unless the agent may open `url`. Many schemes never reach the network."""
        address = Address.of(url)
        if address.site != "about:blank" and (reason := self._gate.rules.navigation_refusal(address)):
            self._gate.note("navigation", "GET", address, reason)
            raise ActionError(f"The address was refused: {reason}.")

    def allows_link(self, name: str, url: str) -> bool:
        """A context that only reads follows no link called Sign out or Delete, whatever its address."""
        address = Address.of(url)
        refused = self._gate.rules.read_only and address.is_web and "#" not in url and name_acts(name)
        if refused:
            self._gate.note("write", "GET", address, ONLY_READS)
        return not refused

    def drain(self) -> list[SafetyEvent]:
        """What was stopped since the last call."""
        events, self._gate.events = self._gate.events, []
        return events

    @property
    def writes_sent(self) -> int:
        return self._gate.writes_sent

    @property
    def has_secrets(self) -> bool:
        """False if `conceal` has nothing to look for."""
        return bool(self._gate.vault)

    def reveal(self, text: str, frame_url: str) -> str:
        """Replace placeholders by their values. Raises ActionError unless the frame is on their origin."""
        try:
            return self._gate.vault.reveal(text, frame_url)
        except ActionError as error:
            self._gate.note("secret", "FILL", Address.of(frame_url), str(error).removesuffix("."))
            raise

    def conceal(self, text: str) -> str:
        return self._gate.vault.conceal(text) if self.has_secrets else text
