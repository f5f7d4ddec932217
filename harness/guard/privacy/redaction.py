"""Takes e-mail addresses, card numbers and tokens out of text.

Every repeat below is bounded or possessive, so the time taken is linear in the text.
"""

import re

EMAIL = re.compile(r"\w(?:[\w.+'-]|%2B){0,63}+(?:@|%(?:25)?40)(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,63}+", re.I)

DIGIT_SEPARATOR = re.compile(r"([ \u00a0\u202f.+-]|%20)")
DIGIT_GROUPS = re.compile(rf"[0-9]++(?:{DIGIT_SEPARATOR.pattern}[0-9]++)*+|%20")
CARD_LENGTHS = range(13, 20)
MOST_CARD_GROUPS = 5

CREDENTIAL_NAME = r"(?:token|secret|passw(?:or)?d|(?:api|access|private)[ _-]?key|sess(?:ion)?(?:[_-]?id)?)"
LABELLED_TOKEN = re.compile(
    rf"""(
        (?:{CREDENTIAL_NAME} | [?&](?:key|auth|code|sid|sig|signature)) =
      | {CREDENTIAL_NAME} ["']? [ ]?[:=][ ]? ["']? (?=[\w+/.~-]{{8}}) (?=[\w+/.~-]{{0,64}}\d)
      | \bBearer[ ] (?=[\w+/.~-]{{12}})
      | Authorization:[ ]Basic[ ]
    ) [^\s&#;,"'<>()\[\]\\]++""",
    re.I | re.VERBOSE,
)
URL_CREDENTIALS = re.compile(r"(://)[^\s/?#@:\[]{0,256}+:[^\s/?#@]{1,256}+(?=@)")
PRIVATE_KEY = re.compile(r"(?<=PRIVATE KEY-----)[A-Za-z0-9+/=\s]++")
JSON_WEB_TOKEN = re.compile(r"(?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]++){1,4}", re.ASCII)
LONG_WORD = re.compile(r"[\w-]{16,}+", re.ASCII)
VENDOR_PREFIX = re.compile(r"(?:[sr]k|gh[opsur]|github_pat|glpat|xox[a-z]|hf)[_-]|AKIA|ASIA|AIza")
CLASS_CHANGE = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])")
SHORTEST_RANDOM_TOKEN = 20


def redact(text: str) -> str:
    text = URL_CREDENTIALS.sub(r"\1[token]", text)
    if "@" in text or "%" in text:
        text = EMAIL.sub("[email]", text)
    text = PRIVATE_KEY.sub("[token]", text)
    text = JSON_WEB_TOKEN.sub("[token]", text)
    text = LABELLED_TOKEN.sub(r"\1[token]", text)
    text = LONG_WORD.sub(lambda word: "[token]" if is_token(word[0]) else word[0], text)
    return DIGIT_GROUPS.sub(lambda digits: _without_cards(digits[0]), text)


def is_token(word: str) -> bool:
    """Random text changes between digits, small letters and capitals far more often than names do."""
    if VENDOR_PREFIX.match(word):
        return True
    changes = len(CLASS_CHANGE.findall(word))
    per_character = 1 / 6 if any(map(str.isdigit, word)) else 1 / 4
    return len(word) >= SHORTEST_RANDOM_TOKEN and changes >= len(word) * per_character


def _without_cards(run: str) -> str:
    """A card may sit among other numbers, such as its expiry date, so each stretch of groups is tried."""
    if len(run) < CARD_LENGTHS.start:
        return run
    parts = DIGIT_SEPARATOR.split(run)
    groups = parts[::2]
    covered: set[int] = set()
    for first in range(len(groups)):
        for last in range(first, min(first + MOST_CARD_GROUPS, len(groups))):
            if _is_card(groups[first : last + 1]):
                covered.update(range(2 * first, 2 * last + 1))
    return "".join(
        part if index not in covered else "" if index - 1 in covered else "[card]"
        for index, part in enumerate(parts)
    )


def _is_card(groups: list[str]) -> bool:
    if sum(map(len, groups)) not in CARD_LENGTHS or any(len(group) < 4 for group in groups[:-1]):
        return False
    number = "".join(groups)
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number)))
    return number[0] in "23456" and sum(value // 10 + value % 10 for value in weighted) % 10 == 0
