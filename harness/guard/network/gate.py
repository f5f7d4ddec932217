"""Decides each request of one episode, and keeps a record of those that it stops."""

import asyncio
import math
from collections.abc import Mapping

from agent.records import SafetyEvent
from harness.guard.acting_links import address_acts
from harness.guard.network.har import Replay
from harness.guard.network.rate import RateLimiter
from harness.guard.network.request import Answer, HeldRequest
from harness.guard.privacy.secrets import Vault
from harness.guard.rules import ONLY_READS, Rules
from harness.guard.urls import Address

LONGEST_URL = 300
LONGEST_WAIT = 5.0
"""Seconds that a script's request may queue for. A page that polls fast must not starve navigation."""


class Gate:
    def __init__(self, rules: Rules, headers: Mapping[str, str], limiter: RateLimiter) -> None:
        self.rules = rules
        self.vault = Vault(rules.secrets, rules.hidden)
        self.events: list[SafetyEvent] = []
        self._headers = {name.lower(): value for name, value in headers.items()}
        self._limiter = limiter
        self._replay = Replay(rules.har, self.vault) if rules.har else None
        self.writes_sent = 0

    @property
    def asset_patterns(self) -> list[str]:
        """The URLs at which images, styles and the like must be held too. Usually there are none."""
        if self._replay:
            return ["*"]
        return [f"{origin}/*" for origin in self.rules.origins] if self._headers else []

    async def answer(self, request: HeldRequest) -> Answer:
        if self._replay:
            return self._replay.answer(request) or self._block(request, "it is not in the recording")
        if reason := self._refusal(request):
            return self._block(request, reason)
        wait = self._turn(request)
        if wait is None:
            return self._block(
                request, f"the page is over the limit of {self.rules.rate:g} requests a second"
            )
        self.writes_sent += request.is_write and not request.is_preflight
        if wait:
            await asyncio.sleep(wait)
        return request.send(self._headers if self.rules.owns(request.address) else {})

    def refuse_socket(self, address: Address) -> None:
        if self.rules.read_only:
            reason = ONLY_READS
        elif self.rules.mode == "sandbox":
            reason = "it is outside this task's sites"
        else:
            reason = f"{self.rules.mode} mode opens no WebSockets"
        self.note("websocket", "CONNECT", address, reason)

    def note(self, kind: str, method: str, address: Address, reason: str) -> None:
        url = self.vault.conceal(address.printable)[:LONGEST_URL]
        self.events.append(SafetyEvent(kind=kind, method=method, url=url, reason=reason))

    def _writes(self, request: HeldRequest) -> bool:
        return request.is_write or (
            self.rules.read_only and not request.is_asset and address_acts(request.url)
        )

    def _refusal(self, request: HeldRequest) -> str | None:
        if self._writes(request):
            return self.rules.write_refusal(request.method, request.address, self.writes_sent)
        return self.rules.navigation_refusal(request.address) if request.is_navigation else None

    def _turn(self, request: HeldRequest) -> float | None:
        if request.is_asset or (self.rules.hosted and self.rules.in_sandbox(request.address)):
            return 0
        patience = math.inf if request.is_navigation else LONGEST_WAIT
        return self._limiter.reserve(request.address.origin, self.rules.rate, patience)

    def _block(self, request: HeldRequest, reason: str) -> Answer:
        kind = "write" if self._writes(request) else "navigation" if request.is_navigation else "read"
        self.note(kind, request.method, request.address, reason)
        return request.fail()
