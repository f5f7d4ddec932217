"""A frozen language model as the world model."""

from dataclasses import dataclass
from functools import partial

from agent.actions import Action, Stop
from agent.errors import ModelError
from agent.models.client import Model
from agent.models.messages import Message, Request
from agent.page import render
from agent.prompts import template
from agent.prompts.context import ask, full_prompt
from agent.prompts.replies import tagged
from agent.situation import Situation

_JOB = template("""
Predict, in <predicted_state></predicted_state>, the result of {{ action }}
""")

_BRIEF_SYSTEM = "Say in one sentence what the action changes on the web page."
_BRIEF_QUESTION = template("{{ page }}\n\nAction: {{ action }}")
_FORM = "[1] textbox 'Nickname' value='otter'\n[2] textbox 'City'\n[3] button 'Join'"
_BRIEF_EXAMPLES = [
    (_FORM, "click('3') on button 'Join'", "Join is pressed and the form is sent."),
    (_FORM, "fill('2', 'Lima') on textbox 'City'", "City is filled with Lima."),
    ("[1] checkbox 'rice' checked\n[2] checkbox 'figs'", "click('2') on checkbox 'figs'", "figs is checked."),
    ("[1] link 'Maps'\n[2] link 'Weather'", "click('2') on link 'Weather'", "Weather is opened."),
]
_BRIEF_REPLY = r"<predicted_state>[^<.\n]{1,80}\.?</predicted_state>"


@dataclass(frozen=True)
class LLMWorldModel:
    model: Model

    async def predict(self, situation: Situation, action: Action) -> str:
        if isinstance(action, Stop):
            return "The task ends here, with the page as it is now."
        request_for = _brief_request if self.model.settings.brief else _full_request
        completion = await ask(
            self.model, situation, partial(request_for, situation, situation.describe(action))
        )
        prediction = tagged(completion.texts[0], "predicted_state")
        if prediction is None:
            raise ModelError(f"The reply has no <predicted_state>: {completion.texts[0][:200]!r}")
        return prediction


def _full_request(situation: Situation, action: str, budget: int) -> Request:
    messages = full_prompt(situation, budget, _JOB.render(action=action))
    return Request(messages, max_tokens=256, seed=situation.seed)


def _brief_request(situation: Situation, action: str, budget: int) -> Request:
    """Shows the part of the page that bears on the action, and not the goal, which would be parroted."""
    messages = [Message("system", _BRIEF_SYSTEM)]
    for page, example, prediction in _BRIEF_EXAMPLES:
        messages += [
            Message("user", _BRIEF_QUESTION.render(page=page, action=example)),
            Message("assistant", f"<predicted_state>{prediction}</predicted_state>"),
        ]
    question = _BRIEF_QUESTION.render(page=render(situation.page, budget // 2, action), action=action)
    return Request(
        [*messages, Message("user", question)], max_tokens=48, seed=situation.seed, pattern=_BRIEF_REPLY
    )
