"""Records an episode's traffic as a HAR with no credentials in it, and serves it again."""

import json
import re
from base64 import b64decode, b64encode
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agent.errors import SetupError
from harness.guard.network.request import Answer, HeldRequest, header_entries
from harness.guard.privacy import credentials
from harness.guard.privacy.secrets import Vault
from harness.guard.rules import Rules

Json = dict[str, Any]

# A HAR holds bodies decoded and whole.
TRANSPORT_HEADERS = {"content-encoding", "content-length", "transfer-encoding"}
MULTIPART_BOUNDARY = re.compile(r"-+WebKitFormBoundary\w+")


@contextmanager
def recording(rules: Rules) -> Iterator[dict[str, object]]:
    """Gives the options for a context that must be closed by the end of the block."""
    if rules.record is None:
        yield {}
        return
    # Only its owner can enter this folder, so Playwright's unscrubbed file is private too.
    with TemporaryDirectory(dir=rules.record.parent, prefix=".recording-") as folder:
        raw = Path(folder, "raw.har")
        try:
            yield {"record_har_path": raw, "record_har_content": "embed"}
        finally:
            if raw.exists():
                clean = Path(folder, "clean.har")
                clean.touch(mode=0o600)
                clean.write_text(json.dumps(_scrubbed(json.loads(raw.read_bytes())["log"], rules)))
                clean.replace(rules.record)


def _scrubbed(log: Json, rules: Rules) -> Json:
    messages = [entry[side] for entry in log["entries"] for side in ("request", "response")]
    headers = [(header["name"], header["value"]) for message in messages for header in message["headers"]]
    vault = Vault(rules.secrets, [*rules.hidden, *credentials.in_headers(headers)])
    for message in messages:
        message["cookies"] = []
        message["headers"] = [
            header
            for header in message["headers"]
            if not credentials.CREDENTIAL_HEADER.search(header["name"])
        ]
        _conceal(message, vault)
    return {"log": {key: log[key] for key in ("version", "creator", "entries")}}


def _conceal(part: Json, vault: Vault) -> None:
    """Conceals, in place, the fields of a request or response that hold the site's own text."""
    for key, value in part.items():
        if key == "text" and part.get("encoding") == "base64":
            body = vault.conceal(b64decode(value).decode(errors="surrogateescape"))
            part[key] = b64encode(body.encode(errors="surrogateescape")).decode()
        elif key in ("text", "url", "redirectURL", "name", "value") and isinstance(value, str):
            part[key] = vault.conceal(value)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, dict):
                _conceal(child, vault)


class Replay:
    """Answers a request that has a recorded one's method, URL and body. Repeats go in recorded order."""

    def __init__(self, path: Path, vault: Vault) -> None:
        self._vault = vault
        self._answers: dict[tuple[str, str, str], deque[Answer]] = defaultdict(deque)
        try:
            for entry in json.loads(path.read_bytes())["log"]["entries"]:
                self._add(entry["request"], entry["response"])
        except OSError as error:
            raise SetupError(f"Cannot read the HAR {path}: {error.strerror}. Record one first.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise SetupError(f"{path} is not a HAR file. Record one, and give its path.") from error

    def answer(self, request: HeldRequest) -> Answer | None:
        if request.is_preflight:
            return _preflight_answer(request)
        if request.is_favicon:  # Chromium's own request, which Playwright does not record.
            return request.fail()
        answers = self._answers.get(
            self._key(request.method, request.url, request.body.decode(errors="replace"))
        )
        if not answers:
            return None
        return answers.popleft() if len(answers) > 1 else answers[0]

    def _add(self, request: Json, response: Json) -> None:
        # Blocked and unfinished requests have no status, and a 304 has no body.
        if response["status"] < HTTPStatus.OK or response["status"] == HTTPStatus.NOT_MODIFIED:
            return
        text = response["content"].get("text", "")
        is_binary = response["content"].get("encoding") == "base64"
        headers = [
            {"name": name, "value": header["value"] if is_binary else _as_utf8(name, header["value"])}
            for header in response["headers"]
            if (name := header["name"].lower()) not in TRANSPORT_HEADERS and not name.startswith(":")
        ]
        body = text if is_binary else b64encode(text.encode(errors="replace")).decode()
        key = self._key(request["method"], request["url"], request.get("postData", {}).get("text", ""))
        self._answers[key].append(_response(response["status"], headers, body))

    def _key(self, method: str, url: str, body: str) -> tuple[str, str, str]:
        conceal = self._vault.conceal
        return method.upper(), conceal(url.partition("#")[0]), conceal(MULTIPART_BOUNDARY.sub("", body))


def _as_utf8(name: str, value: str) -> str:
    return f"{value.partition(';')[0]}; charset=utf-8" if name == "content-type" else value


def _preflight_answer(request: HeldRequest) -> Answer:
    """Preflights are not recorded. The request that follows is still looked up."""
    granted = {
        "access-control-allow-origin": request.headers.get("origin", "*"),
        "access-control-allow-methods": request.method,
        "access-control-allow-headers": request.headers.get("access-control-request-headers", "*"),
        "access-control-allow-credentials": "true",
    }
    return _response(HTTPStatus.NO_CONTENT, header_entries(granted), "")


def _response(status: int, headers: Iterable[Mapping[str, str]], base64_body: str) -> Answer:
    # Chromium refuses a status that it has no phrase for, unless given one.
    parameters = {"responseCode": int(status), "responsePhrase": "Replayed", "responseHeaders": headers}
    return Answer("Fetch.fulfillRequest", {**parameters, "body": base64_body})
