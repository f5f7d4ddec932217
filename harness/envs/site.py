"""One goal on any site. Writes stay in the browser unless the user allows them."""

import os
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote, urljoin

from pydantic import AnyUrl, NonNegativeInt, PositiveFloat, SecretStr

from agent.actions import Stop
from agent.errors import SetupError
from agent.prompts import template
from harness.browser import Browser, Session
from harness.environment import Task
from harness.envs.storage_state import read_storage_state
from harness.guard import Endpoint, Mode, Rules, Secret
from harness.guard.privacy.redaction import redact
from harness.guard.privacy.secrets import Vault
from harness.guard.rules import DEFAULT_RATE
from harness.guard.urls import Address

SECRETS_NOTE = template("""
These placeholders stand for values that you cannot see: {{ placeholders | join(", ") }}. \
Give one to `fill` exactly as written, and the browser types the real value.
""")

HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/", re.IGNORECASE)


@dataclass(frozen=True)
class Visit:
    """Nothing knows the right answer on an arbitrary site, so there is no score."""

    goal: str
    session: Session

    async def finished(self) -> bool:
        return False

    async def score(self, stop: Stop | None) -> None:
        return None


@dataclass
class Site:
    url: str
    """Where to start. Without a scheme it is https, or http for a local host or one with a port."""
    goal: str
    mode: Mode = "shadow"
    allow: tuple[str, ...] | str = ()
    """Where controlled mode may write: a path or URL, with or without a method before it."""
    quota: NonNegativeInt = 5
    """How many writes controlled mode may send in one episode."""
    rate: PositiveFloat = DEFAULT_RATE
    """Pages and API calls a second to any one origin."""
    secrets: tuple[str, ...] | str = ()
    """Environment variables that the model may type unseen: NAME on the site, or NAME@URL elsewhere."""
    storage_state: Path | None = None
    """A Playwright storage state file, to start logged in."""
    record: Path | None = None
    """Where to write a HAR of the episode."""
    har: Path | None = None
    """The HAR that replay mode serves."""

    free_on_resume = ("rate", "record")

    def __post_init__(self) -> None:
        if not self.goal.strip():
            raise SetupError('The goal is empty. Say what to do with env.goal="...".')
        self._check_mode()
        self.start_url, self._headers, password = _split_login(_full_url(self.url, "env.url"))
        self._state = (
            read_storage_state("env.storage_state", self.storage_state) if self.storage_state else None
        )
        self._rules = Rules(
            mode=self.mode,
            origins=[self.start_url],
            endpoints=[_endpoint(text, self.start_url) for text in _listed(self.allow)],
            quota=self.quota,
            rate=self.rate,
            hosted=False,
            har=self.har and self.har.expanduser(),
            record=self.record and _writable(self.record.expanduser()),
            secrets=[_secret(text, self.start_url) for text in _listed(self.secrets)],
            hidden=[password],
        )
        self._vault = Vault(self._rules.secrets, self._rules.hidden)

    @asynccontextmanager
    async def open(self, browser: Browser, seed: int) -> AsyncIterator[Sequence[Task]]:
        # The saved config is redacted, so it cannot tell apart goals that differ only in an address.
        wording = self._vault.conceal(f"{self.start_url} {self.goal}")
        yield [Task(id="site", digest=sha256(ascii(wording).encode()).hexdigest()[:16])]

    @asynccontextmanager
    async def episode(self, task: Task, browser: Browser) -> AsyncIterator[Visit]:
        goal = self._vault.conceal(self.goal)
        if placeholders := [secret.placeholder for secret in self._rules.secrets]:
            goal += f"\n\n{SECRETS_NOTE.render(placeholders=placeholders)}"
        async with browser.session(self._rules, storage_state=self._state, headers=self._headers) as session:
            await session.open(self.start_url)
            yield Visit(goal, session)

    def redact(self, text: str) -> str:
        return redact(self._vault.conceal(text))

    def _check_mode(self) -> None:
        for mode, name, example in (("controlled", "allow", "[/login]"), ("replay", "har", "visit.har")):
            if self.mode == mode and not getattr(self, name):
                raise SetupError(f"env.mode={mode} needs env.{name}, such as env.{name}={example}.")
            if self.mode != mode and getattr(self, name):
                raise SetupError(f"env.{name} has no effect in {self.mode} mode. Add env.mode={mode}.")


def _listed(texts: Sequence[str] | str) -> Sequence[str]:
    return texts.split(",") if isinstance(texts, str) else texts


def _full_url(typed: str, setting: str) -> str:
    url = typed.strip()
    if not HAS_SCHEME.match(url):
        secure = Address.of(f"https://{url}")
        scheme = "http" if secure.is_local or secure.port != 443 else "https"
        url = "" if url.startswith("/") else f"{scheme}://{url}"
    address = Address.of(url)
    if not (address.is_web or address.scheme == "file"):
        # The text itself is left out, since it may hold a password.
        raise SetupError(f"{setting} needs a web address, such as https://example.com/shop.")
    return url


def _split_login(url: str) -> tuple[str, dict[str, str], str]:
    """The URL without its `user:password@`, the header that says the same, and the password."""
    parsed = AnyUrl(url)
    if not (parsed.username or parsed.password):
        return str(parsed), {}, ""
    password = unquote(parsed.password or "")
    login = b64encode(f"{unquote(parsed.username or '')}:{password}".encode()).decode()
    return f"{parsed.scheme}://{str(parsed).partition('@')[2]}", {"Authorization": f"Basic {login}"}, password


def _endpoint(text: str, start: str) -> Endpoint:
    match text.split():
        case [target]:
            method = None
        case [method, target] if method.isalpha():
            method = method.upper()
        case _:
            raise SetupError(
                f"env.allow cannot read {text!r}. Write entries like /login or POST /posts/*/like."
            )
    url = urljoin(start, target) if target.startswith("/") else _full_url(target, "env.allow")
    return Endpoint(method, Address.of(url))


def _secret(text: str, start: str) -> Secret:
    name, _, url = text.strip().partition("@")
    value = os.environ.get(name, "") if name.isidentifier() else ""
    if not value.strip():
        # A value given by mistake, in place of a name, must not be printed.
        shown = name if re.fullmatch(r"[A-Z][A-Z0-9_]*", name) else "one of them"
        raise SetupError(f"env.secrets lists environment variables, and {shown} is not set. Export it first.")
    return Secret(name=name, value=SecretStr(value), origin=_full_url(url, "env.secrets") if url else start)


def _writable(path: Path) -> Path:
    if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise SetupError(f"env.record cannot be written to {path}. Name a file in a folder that exists.")
    return path
