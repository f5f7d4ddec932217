"""What a language model is asked, in use and in training alike."""

from agent.actions import Action
from agent.identity import relative
from agent.models.messages import Message
from agent.page import Page, count_tokens
from agent.page.lines import lines_of
from agent.page.tokens import clip
from agent.page.wording import element, quote, without_ids, words
from agent.prompts import template
from agent.prompts.context import full_prompt
from agent.situation import Situation

TAG = "predicted_state"

_JOB = template("""
Predict, in <predicted_state></predicted_state>, the result of {{ action }}
""")
_BRIEF_SYSTEM = "Say what the action changes."
_BRIEF_QUESTION = template("Page: {{ address }}\n{{ around }}\nAction: {{ action }}")
_SURROUNDINGS_SHARE = 12
_PART_TOKENS = 40
_FORM = "textbox 'Nickname' value='otter'\ntextbox 'City'\nbutton 'Join'"
_EXAMPLES = [
    ("/join", _FORM, "click button 'Join'", "Alert: Welcome, otter. Hides Nickname; City; Join."),
    ("/join", _FORM, "fill 'Lima' textbox 'City'", "Now textbox 'City' value='Lima'."),
    (
        "/menu",
        "checkbox 'rice' checked\ncheckbox 'figs'",
        "click checkbox 'figs'",
        "Now checkbox 'figs' checked.",
    ),
    (
        "/",
        "link 'Maps'\nlink 'Weather'",
        "click link 'Weather' to /forecast",
        "Opens /forecast. Shows Weather; Rain.",
    ),
]


def reply_of(prediction: str) -> str:
    return f"<{TAG}>{prediction}</{TAG}>"


def messages_for(
    situation: Situation, action: Action, budget: int, brief: bool, examples: bool = False
) -> list[Message]:
    """A brief prompt has the action, its element and their surroundings. A goal would only be parroted."""
    if not brief:
        return full_prompt(situation, budget, _JOB.render(action=situation.describe(action)))
    messages = [Message("system", _BRIEF_SYSTEM)]
    for address, around, example, prediction in _EXAMPLES if examples else ():
        question = _BRIEF_QUESTION.render(address=address, around=around, action=example)
        messages += [Message("user", question), Message("assistant", reply_of(prediction))]
    page = situation.page
    question = _BRIEF_QUESTION.render(
        address=clip(words(relative(page.url, page)), _PART_TOKENS),
        around=_surroundings(page, action, budget // _SURROUNDINGS_SHARE),
        action=_in_words(page, action),
    )
    return [*messages, Message("user", question)]


def _in_words(page: Page, action: Action) -> str:
    """Without the id, which means nothing on another page, and with the link's address."""
    node = page.elements.get(action.element or "")
    if node is None:
        return str(action)
    given = action.entered or [getattr(action, "key_comb", "")]
    parts = [action.name, *map(quote, filter(None, given)), without_ids(element(node))]
    parts += ["and Enter"] * getattr(action, "press_enter", False)
    parts += ["to", words(relative(node.url, page))] if node.url else []
    return " ".join(clip(part, _PART_TOKENS) for part in parts)


def _surroundings(page: Page, action: Action, budget: int) -> str:
    """The lines nearest to the element's, in the page's order."""
    lines = lines_of(page)
    target = page.elements.get(action.element or "")
    middle = next((at for at, line in enumerate(lines) if any(node is target for node in line.nodes)), 0)
    kept: dict[int, str] = {}
    for at in sorted(range(max(middle - 8, 0), min(middle + 8, len(lines))), key=lambda at: abs(at - middle)):
        text = clip(without_ids(lines[at].text), _PART_TOKENS // 2)
        budget -= count_tokens(text) + 1
        if budget < 0:
            break
        kept[at] = text
    return "\n".join(kept[at] for at in sorted(kept))
