"""What is known of the tasks beyond their file, by WebArena's task number. None of it reaches an agent."""

FIRST_WRITER = 389
"""WebArena puts its look-ups first."""
LATER_READERS = frozenset({426, 678, 704, 710, 741, 760, 762})
"""Those after it that change nothing, by WebArena-Verified's labels."""
READS_BY_POST = (
    # The map's search.
    "/geocoder/",
    # GitLab's lists, previews and analytics. Its API also takes changes, which go unflagged.
    "/api/graphql",
    "/preview_markdown",
    "/-/track",
    # Magento's grids and dashboard.
    "/mui/",
    "/grid/",
    "Grid/",
    "/dashboard/",
    "/globalSearch/",
    # The forum's preview.
    "/markdown_preview",
)

_DISPUTED = "WebArena-Verified's audit disputes the reference answer"
_LOOSE = "under the webarena profile, an answer that merely contains the reference passes"
DEFECTS = {
    "125": _DISPUTED,
    "131": _LOOSE,
    "135": _DISPUTED,
    "215": _DISPUTED,
    "258": "any address below /explore passes",
    "296": "the reference has a fixed host, and fails if the answer adds `git clone`",
    "318": _LOOSE,
    "349": "its reference is malformed, so the published evaluators crash on it",
    "376": _DISPUTED,
    "386": "under the webarena profile, neither of its two answers passes",
    "668": "the goal says master, but the check wants main",
    "682": "the check spells the forum's address in lower case, and the site does not",
    "693": "reaching the contact page passes, with no message drafted",
    "733": "the goal adds a line, but the check wants that line alone",
}


def only_reads(number: str) -> bool:
    return number.isdecimal() and (int(number) < FIRST_WRITER or int(number) in LATER_READERS)


def flags(number: str) -> tuple[str, ...]:
    return (f"known defect: {DEFECTS[number]}",) if number in DEFECTS else ()
