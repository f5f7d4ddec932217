"""A mined data set's folder: a description, lines of examples, and each page that they name, once."""

import json
import random
import shutil
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import chain, takewhile, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import JsonValue, ValidationError

from agent.actions import Action, parse_action
from agent.errors import SetupError
from agent.identity import moved, state_id
from agent.page import Page
from agent.page.budget import NEXT_PART
from agent.page.stored import StoredPage
from agent.records import FORMAT_VERSION, Record
from agent.records.versions import require_known_format
from agent.situation import Situation, Turn

Way = Sequence[tuple[str, str]]
"""Earlier steps, each as a page's state id and the action taken there."""

_DESCRIPTION, _EXAMPLES, _PAGES = "dataset.json", "examples.jsonl", "pages.sqlite"


class Moment(Record):
    """A state, and how a trajectory came to it. Every kind of example starts from one."""

    state: str
    site: str
    source: str
    task: str
    goal: str
    way: Way


class Description(Record):
    format: int = FORMAT_VERSION
    kind: str
    sources: dict[str, str]
    """What each is, by its path."""
    digest: str
    statistics: JsonValue


class DataSet:
    def __init__(self, folder: Path, kind: str) -> None:
        self.folder = folder.expanduser()
        try:
            text = (self.folder / _DESCRIPTION).read_text("utf-8-sig")
            require_known_format(text, folder)
            self.description = Description.model_validate_json(text)
        except OSError, ValueError:
            raise SetupError(
                f"{folder} is not a data set. Make one with `python -m harness.mine recipe={kind}`, "
                "or give the folder of one that you have."
            ) from None
        if self.description.kind != kind:
            raise SetupError(f"{folder} holds {self.description.kind}, and {kind} are needed here.")
        self.page = lru_cache(maxsize=256)(self._page)
        self._turn = lru_cache(maxsize=8192)(self._turn_between)  # The examples of a task share their ways.

    def read[R: Record](self, example: type[R]) -> Iterator[R]:
        with (self.folder / _EXAMPLES).open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                try:
                    if line.strip():
                        yield example.model_validate_json(line)
                except ValidationError:
                    raise SetupError(f"Line {number} of {lines.name} is damaged. Mine it again.") from None

    def steps(self, way: Way) -> list[tuple[Page, Action]]:
        return [(self.page(state), parse_action(action)) for state, action in way]

    def situation(self, goal: str, way: Way, state: str) -> Situation:
        steps, states, last = self.steps(way), [*(before for before, _ in way), state], self.page(state)
        part = len(list(takewhile(lambda step: step[1] == NEXT_PART, reversed(steps))))
        now = Situation(goal, last if last.part == part else replace(last, part=part))
        history = []
        for (page, action), before, after in zip(steps, states, states[1:], strict=False):
            turn = self._turn(before, action, after)
            # The pages were kept from different visits, but in one visit an element keeps its id.
            again = moved(action, page, now.page)
            history.append(replace(turn, action=again, description=now.describe(again)) if again else turn)
        return replace(now, history=tuple(history))

    @cached_property
    def _pages(self) -> sqlite3.Connection:
        address = f"{(self.folder / _PAGES).resolve().as_uri()}?mode=ro"
        return sqlite3.connect(address, uri=True, check_same_thread=False)

    def _turn_between(self, before: str, action: Action, after: str) -> Turn:
        return Situation("", self.page(before)).turn(action, self.page(after))

    def _page(self, state: str) -> Page:
        try:
            return _load(self._pages, state)
        except sqlite3.Error, TypeError:
            raise SetupError(f"{self.folder / _PAGES} is missing or damaged. Mine it again.") from None


class Draft:
    """A data set in the making. Its pages are on disk from the start."""

    def __init__(self, folder: Path, pages: sqlite3.Connection) -> None:
        self.folder = folder
        self._pages = pages
        self._orders: dict[str, int] = {}
        pages.execute("PRAGMA synchronous = OFF")
        pages.execute("CREATE TABLE IF NOT EXISTS pages (state TEXT PRIMARY KEY, page BLOB)")

    def add(self, page: Page) -> str:
        state = state_id(page)
        if state not in self._orders:
            self._orders[state] = hash(tuple(node.id for node in page.root.walk()))
            self._store(state, page)
        return state

    def page(self, state: str) -> Page:
        return _load(self._pages, state)

    def on_stored(self, page: Page, action: Action) -> str:
        """The action with the id that its element has on the one page that is kept for this state."""
        state = self.add(page)
        if action.element is None:
            return str(action)
        ids = tuple(node.id for node in page.root.walk())
        if hash(ids) == self._orders[state]:
            return str(action)
        kept = self.page(state)
        node = list(kept.root.walk())[ids.index(action.element)]
        if node.id is None:  # Outside sources give plain text an id only where it was acted on.
            node.id = f"{action.element}x{ids.index(action.element)}"
            self._store(state, kept)
        return str(action.on(node.id))

    def finish(
        self, kind: str, examples: Iterable[Record], sources: dict[str, str], statistics: JsonValue
    ) -> None:
        digest = sha256()
        with (self.folder / _EXAMPLES).open("wb") as file:
            for example in examples:
                line = _json(example) + b"\n"
                digest.update(line)
                file.write(line)
        self._pages.commit()
        described = Description(
            kind=kind, sources=sources, digest=digest.hexdigest()[:8], statistics=statistics
        )
        (self.folder / _DESCRIPTION).write_text(described.model_dump_json(indent=2), encoding="utf-8")

    def _store(self, state: str, page: Page) -> None:
        packed = zlib.compress(_json(StoredPage.of(page)), 1)
        self._pages.execute("INSERT OR REPLACE INTO pages VALUES (?, ?)", (state, packed))


@contextmanager
def drafting(folder: Path, pages_of: DataSet | None = None) -> Iterator[Draft]:
    """The data set already in `folder` stays whole until the new one is."""
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=folder) as name:
        if pages_of:
            shutil.copy(pages_of.folder / _PAGES, name)
        with closing(sqlite3.connect(Path(name) / _PAGES)) as pages:
            yield Draft(Path(name), pages)
        (folder / _DESCRIPTION).unlink(missing_ok=True)
        for file in (_PAGES, _EXAMPLES, _DESCRIPTION):
            (Path(name) / file).replace(folder / file)


def taking_turns[T](
    by_site: Iterable[tuple[str, T]], seed: int, shares: Mapping[str, int] | None = None
) -> Iterator[T]:
    """Shuffled, with the sites taking turns, so that training on only the first of them neglects none.

    A site gives one item in its turn, or as many as `shares` says.
    """
    sites = defaultdict(list)
    for site, item in by_site:
        sites[site].append(item)
    for items in sites.values():
        random.Random(seed).shuffle(items)
    turns = [turn for site, items in sites.items() for turn in [iter(items)] * (shares or {}).get(site, 1)]
    return filter(None, chain.from_iterable(zip_longest(*turns)))


def _json(record: Record) -> bytes:
    return json.dumps(record.model_dump(), ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _load(pages: sqlite3.Connection, state: str) -> Page:
    (packed,) = pages.execute("SELECT page FROM pages WHERE state = ?", (state,)).fetchone()
    return StoredPage.model_validate_json(zlib.decompress(packed)).restored()
