"""Writes one of our reply patterns as a grammar for llama-server, which takes no regular expressions."""

import json
import re

# The syntax that `Request.pattern` uses: classes, repeats, groups and alternatives. The rest is literal.
_PIECE = re.compile(r"(\[(?:\\.|[^\]\\])*\]|\{\d+,\d+\}|\(\?:|[)|?])|((?:\\.|[^\\\[{()|?])+)", re.DOTALL)


def as_gbnf(pattern: str) -> str:
    pieces = []
    for found in _PIECE.finditer(pattern):
        if found[1]:
            pieces.append("(" if found[1] == "(?:" else found[1])
            continue
        text = re.sub(r"\\(.)", r"\1", found[2])
        # A repeat binds to one character here, and to a whole string there.
        repeated = pattern.startswith(("?", "{"), found.end())
        pieces += [
            json.dumps(part, ensure_ascii=False)
            for part in ([text[:-1], text[-1]] if repeated else [text])
            if part
        ]
    return f"root ::= {' '.join(pieces)}"
