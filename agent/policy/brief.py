"""The policy's prompt for tiny models, which follow worked examples better than instructions."""

from agent.models.messages import Message
from agent.prompts import template
from agent.situation import Situation

_REMEMBERED_STEPS = 6

_SYSTEM = "You use a web page to reach a goal. Give the one next action."
_QUESTION = template("""
{{ page }}

Goal: {{ goal }}
Done so far: {{ done | join(" ") or "nothing." }}
""")
_SIGN_UP = "[1] textbox 'Nickname'{}\n[2] textbox 'City'{}\n[3] button 'Join'"
_EXAMPLES = [
    (
        "[1] link 'Maps'\n[2] link 'Weather'\n[3] button 'Help'",
        "Open the weather page.",
        [],
        "Click link 'Weather'. <action>click('2')</action>",
    ),
    (
        _SIGN_UP.format(" value='otter'", ""),
        'Join with the nickname "otter" and the city "Lima".',
        ["fill('1', 'otter') on textbox 'Nickname'."],
        "Type into textbox 'City'. <action>fill('2', 'Lima')</action>",
    ),
]


def brief_prompt(situation: Situation, budget: int, examples: bool) -> list[Message]:
    messages = [Message("system", _SYSTEM)]
    for page, goal, done, reply in _EXAMPLES if examples else ():
        messages += [
            Message("user", _QUESTION.render(page=page, goal=goal, done=done)),
            Message("assistant", reply),
        ]
    done = [f"{turn.description}." for turn in situation.history[-_REMEMBERED_STEPS:]]
    question = _QUESTION.render(page=situation.page_text(budget), goal=situation.goal, done=done)
    return [*messages, Message("user", question)]
