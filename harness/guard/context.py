"""One episode's browser context under its rules."""

from playwright.async_api import BrowserContext

from agent.errors import ActionError
from agent.records import SafetyEvent
from harness.guard.rules import Rules


class GuardedContext:
    def __init__(self, context: BrowserContext, rules: Rules) -> None:
        self.context = context
        self.rules = rules
        self.events: list[SafetyEvent] = []

    def check_goto(self, url: str) -> None:
        if url == "about:blank":
            return
        web = url.lower().startswith(("http://", "https://"))
        if reason := self.rules.refusal("GET", url, navigation=True) if web else "it is not a web address":
            self.events.append(SafetyEvent(kind="navigation", method="GET", url=url, reason=reason))
            raise ActionError(f"The address was refused: {reason}.")

    def drain(self) -> list[SafetyEvent]:
        events, self.events = self.events, []
        return events

    @property
    def has_secrets(self) -> bool:
        return bool(self.rules.hidden)

    def reveal(self, text: str, frame_url: str) -> str:
        return text

    def conceal(self, text: str) -> str:
        for value in self.rules.hidden:
            text = text.replace(value, "[hidden]")
        return text
