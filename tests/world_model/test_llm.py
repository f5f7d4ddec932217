import pytest

from agent.actions import Answer, Click
from agent.errors import ModelError
from tests.support.model_server import prompt_of
from tests.support.situations import situation
from world_model import LLMWorldModel


@pytest.mark.parametrize(
    "reply",
    [
        "<predicted_state> The cart opens. </predicted_state>",
        "Sure! <predicted_state>The cart opens.",
        "<think><predicted_state>x</think><predicted_state>The cart opens.</predicted_state>",
    ],
)
async def test_reads_the_prediction(scripted, reply):
    model, server = await scripted(lambda body: reply)
    assert await LLMWorldModel(model).predict(situation(), Click("3")) == "The cart opens."
    assert prompt_of(server.requests[0]).endswith("click('3') on link 'Cart'")


@pytest.mark.parametrize("reply", ["", "I cannot help.", "<predicted_state> </predicted_state>"])
async def test_a_reply_without_one_is_a_failure(scripted, reply):
    model, _ = await scripted(lambda body: reply)
    with pytest.raises(ModelError, match="no <predicted_state>"):
        await LLMWorldModel(model).predict(situation(), Click("3"))


async def test_stopping_needs_no_model(scripted):
    model, server = await scripted(lambda body: "")
    assert "ends" in await LLMWorldModel(model).predict(situation(), Answer("$12"))
    assert not server.requests
