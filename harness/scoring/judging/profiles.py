"""Where the two published evaluators differ. Their quirks are kept, because they define the scores."""

import html
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlparse

from harness.scoring.evidence import ProfileName
from harness.scoring.fields import OR
from harness.scoring.judging.tokens import tokenize


class Profile(ABC):
    default_url_note: str

    def clean(self, text: str) -> str:
        """Lower case, without one pair of outer quotes."""
        quoted = text.startswith(("'", '"')) and text[-1] == text[0]
        return (text[1:-1] if quoted else text).lower()

    def equals(self, text: str, reference: str) -> bool:
        return self.clean(text) == self.clean(reference)

    def page_includes(self, text: str, references: Sequence[str]) -> bool:
        text = self.clean(text)
        return all(
            any(self._holds(text, self.clean(choice)) for choice in reference.split(OR))
            for reference in references
        )

    def url_matches(self, url: str, references: Sequence[str], note: str | None) -> bool:
        url, references = self._clean_url(url), [self._clean_url(reference) for reference in references]
        if (note or self.default_url_note) == "EXACT":
            return url in references
        return self._url_holds(url, references)

    @abstractmethod
    def page_text(self, raw: str) -> str: ...

    @abstractmethod
    def answer_includes(self, answer: str, references: Sequence[str]) -> bool: ...

    @abstractmethod
    def graded_references(self, references: Sequence[str]) -> Sequence[str]:
        """What the grader compares an answer with, one call each."""

    @abstractmethod
    def _holds(self, text: str, phrase: str) -> bool: ...

    @abstractmethod
    def _clean_url(self, url: str) -> str: ...

    @abstractmethod
    def _url_holds(self, url: str, references: Sequence[str]) -> bool: ...


class Vab(Profile):
    """VisualAgentBench's evaluator, which defines WebArena-Lite."""

    default_url_note = "EXACT"

    def page_text(self, raw: str) -> str:
        return raw

    def answer_includes(self, answer: str, references: Sequence[str]) -> bool:
        return self.page_includes(answer, references)

    def graded_references(self, references: Sequence[str]) -> Sequence[str]:
        return [", ".join(references)]

    def _holds(self, text: str, phrase: str) -> bool:
        if len(tokenize(phrase)) != 1:
            return phrase in text
        return any(phrase == token or phrase in token.split("/") for token in tokenize(text))

    def _clean_url(self, url: str) -> str:
        return url.replace("localhost", "127.0.0.1").removesuffix("/")

    def _url_holds(self, url: str, references: Sequence[str]) -> bool:
        return any(reference in url for reference in references)


class WebArena(Profile):
    """The evaluator of the original 812 tasks."""

    default_url_note = "GOLD in PRED"

    def clean(self, text: str) -> str:
        return super().clean(text.strip())

    def page_text(self, raw: str) -> str:
        return html.unescape(raw)

    def answer_includes(self, answer: str, references: Sequence[str]) -> bool:
        answer, phrases = self.clean(answer), [self.clean(reference) for reference in references]
        if len(phrases) == 1 and len(phrases[0]) == 1 and len(tokenize(phrases[0])) == 1:
            return phrases[0] in tokenize(answer)
        return all(phrase in answer for phrase in phrases)

    def graded_references(self, references: Sequence[str]) -> Sequence[str]:
        return references

    def _holds(self, text: str, phrase: str) -> bool:
        return phrase in text

    def _clean_url(self, url: str) -> str:
        return url.rstrip("/")

    def _url_holds(self, url: str, references: Sequence[str]) -> bool:
        place, query = split_url(url)
        wanted = [split_url(reference) for reference in references]
        # The choices pool their queries: a key in any of them is required of all.
        accepted = defaultdict(set)
        for _, pairs in wanted:
            for key, value in pairs:
                accepted[key].add((key, value))
        return any(part in place for part, _ in wanted) and all(query & pairs for pairs in accepted.values())


def split_url(url: str) -> tuple[str, set[tuple[str, str]]]:
    """The host with the path, and the decoded query."""
    try:
        parts = urlparse(url)
    except ValueError:  # Brackets that hold no IPv6 address.
        return url, set()
    return parts.netloc + parts.path, set(parse_qsl(parts.query))


PROFILES: dict[ProfileName, Profile] = {"vab": Vab(), "webarena": WebArena()}
