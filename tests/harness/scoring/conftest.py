import pytest

from agent.models.client import Model
from agent.models.messages import Completion
from agent.models.settings import ModelSettings
from agent.records import Usage
from harness.scoring import Checks, Evaluator, Evidence
from harness.scoring.evidence import Reading


class Scripted:
    def __init__(self, replies):
        self.replies = iter(replies)
        self.prompts = []

    async def complete(self, request):
        self.prompts.append(request.messages[0].content)
        reply = next(self.replies)
        if isinstance(reply, Exception):
            raise reply
        return Completion([reply], "marker-1", Usage())


@pytest.fixture
def scripted_grader():
    """`scripted_grader(*replies)` gives a model and the list that its prompts go to."""

    def build(*replies):
        backend = Scripted(replies)
        return Model(
            lambda: backend, ModelSettings(provider="openai", name="marker"), "grader"
        ), backend.prompts

    return build


@pytest.fixture
def judge():
    async def score(checks, profile="vab", grader=None, pages=(), **observed):
        readings = tuple(Reading(text=text) for text in pages)
        evidence = Evidence(
            intent="Find it", checks=Checks.model_validate(checks), readings=readings, **observed
        )
        return await Evaluator(profile, grader).judge(evidence)

    return score
