"""A report in Markdown, in which text from pages and models stays text."""

import re
from collections.abc import Iterable, Iterator

from harness.reporting.figures.study import Study
from harness.reporting.sections import Sections
from harness.reporting.sections.setup import credits
from harness.reporting.tables import Table
from harness.terminal import plain

# What GitHub would read as markup, mathematics or a link. An underscore inside a word is none of them.
_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def markdown(study: Study, sections: Sections) -> str:
    behind = _escaped("; ".join(credits(study)))
    blocks = [f"# {_escaped(study.title)}"]
    for heading, tables in sections.items():
        blocks.append(f"## {heading}")
        for table in tables:
            blocks.append(table_in_markdown(table, f"<sub>{behind}</sub>").rstrip())
    return "\n\n".join(blocks) + "\n"


def table_in_markdown(table: Table, *captions: str) -> str:
    blocks = [
        f"### {_escaped(table.title)}",
        "\n".join(_lines(table)),
        *captions,
        *map(_escaped, table.notes),
    ]
    return "\n\n".join(blocks) + "\n"


def _lines(table: Table) -> Iterator[str]:
    yield _row(map(_escaped, table.columns))
    yield _row("---" if index < table.text_columns else "--:" for index in range(len(table.columns)))
    yield from (_row(map(_escaped, row)) for row in table.rows)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", " ".join(plain(text).plain.split()))
