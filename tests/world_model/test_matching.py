from itertools import permutations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.page import Node, render
from tests.agent.page.trees import page_of, text
from tests.support import forge
from tests.support.model_server import prompt_of
from world_model.effects import effect_of
from world_model.matching import LLMMatcher, WordMatcher, match
from world_model.matching.words import MOST_WORDS
from world_model.training import format_reward


def form(*checked, value=None, extra=()):
    boxes = [
        Node("checkbox", name, name, states=["checked"] * (name in checked)) for name in ("rice", "figs")
    ]
    return page_of(*boxes, Node("textbox", "City", "3", value), *extra, url="http://shop.test/form")


START = form("rice")
OUTCOMES = [
    START,
    form(),
    form("rice", "figs"),
    form("rice", value="Lima"),
    form("rice", extra=[text("Choose a size")]),
    forge.page("a/b"),
    forge.page("a/b", "Issues"),
]


@pytest.mark.parametrize(("real", "other"), list(permutations(OUTCOMES[1:], 2)))
async def test_the_true_effect_picks_its_own_page(real, other):
    assert await match(WordMatcher(), effect_of(START, real).text(), real, other) == 1


@pytest.mark.parametrize(
    ("prediction", "real", "other"),
    [
        ("The figs box is checked.", 2, 1),
        ("City holds Lima", 3, 0),
        ("The hint 'Choose a size' disappears.", 0, 4),
        ("Nothing will change.", 0, 4),
        ("The browser goes to http://forge.test/a/b.", 5, 6),
    ],
)
async def test_reads_other_wordings(prediction, real, other):
    assert await match(WordMatcher(), prediction, OUTCOMES[real], OUTCOMES[other]) == 1


@given(st.sampled_from(["", "Nothing changes.", "Opens /a/b. Hides rice checked"]) | st.text(max_size=40))
async def test_saying_the_same_of_every_action_is_chance(prediction):
    assert fmean([await match(WordMatcher(), prediction, *pair) for pair in permutations(OUTCOMES, 2)]) == 0.5


@pytest.mark.parametrize("right", ["Lima", "Opens /form", "Nothing changes."])
async def test_nothing_past_the_limit_is_read(right):
    other = forge.page("a/b", extra=[text(f"word{n}") for n in range(9)])
    assert await match(WordMatcher(), right, OUTCOMES[3], other) == 1
    assert await match(WordMatcher(), "zz " * MOST_WORDS + right, OUTCOMES[3], other) == 0.5


async def test_padding_with_the_current_page_or_with_every_outcome_earns_nothing():
    async def accuracy(padding):
        vague = {id(page): effect_of(START, page).text().split()[-1] for page in OUTCOMES}
        pairs = permutations(OUTCOMES, 2)
        return fmean([await match(WordMatcher(), f"{vague[id(pair[0])]} {padding}", *pair) for pair in pairs])

    everything = " ".join(effect_of(START, page).text() for page in OUTCOMES)
    assert await accuracy("") >= max(await accuracy(render(START)), await accuracy(everything)) >= 0.5


async def test_repeating_a_word_earns_nothing():
    assert await match(WordMatcher(), "Lima Lima Lima. Choose size", OUTCOMES[4], OUTCOMES[3]) == 1


async def test_the_llm_judge_sees_only_the_prediction_and_two_pages_and_its_bias_is_chance(scripted):
    model, server = await scripted(lambda body: "Hmm. <answer>Page A</answer>")
    scores = [await match(LLMMatcher(model), "It moves.", *pair) for pair in permutations(OUTCOMES, 2)]
    assert fmean(scores) == 0.5 and set(scores) == {0, 1}
    assert not any("[3]" in prompt_of(body) or "# Goal" in prompt_of(body) for body in server.requests)


async def test_the_llm_judge_is_shown_where_long_pages_differ(scripted):
    def reader(body):
        first = prompt_of(body).partition("# Page B")[0]
        return f"<answer>{'A' if 'Needle' in first else 'B'}</answer>"

    model, _ = await scripted(reader, page_tokens=200)
    hay = [text(f"straw number {n}") for n in range(500)]
    real, other = page_of(*hay, text("Needle")), page_of(*hay)
    assert await match(LLMMatcher(model), "x", real, other) == 1
    assert await match(LLMMatcher(model), "x", other, real) == 0


async def test_an_unreadable_verdict_or_no_prediction_is_a_coin_flip(scripted):
    model, server = await scripted(lambda body: "Both.")
    assert await match(LLMMatcher(model), None, *OUTCOMES[:2]) == 0.5 and not server.requests
    assert await match(LLMMatcher(model), "x", *OUTCOMES[:2]) == 0.5


@pytest.mark.parametrize(
    ("reply", "reward"),
    [
        ("<predicted_state>It opens.</predicted_state>\n", 1),
        ("<think>Hm.</think> <predicted_state>It\nopens.</predicted_state>", 1),
        ("<predicted_state> </predicted_state>", 0),
        ("<predicted_state>It opens.", 0),
        ("It opens.", 0),
        ("<predicted_state>a</predicted_state><predicted_state>b</predicted_state>", 0),
    ],
)
def test_the_format_reward(reply, reward):
    assert format_reward(reply) == reward
