"""Reference values are from transformers 5.27 in float32."""

import math
import re

import httpx2
import pytest

from agent.errors import ContextOverflowError
from agent.models.local import CrossEncoder, LocalBackend
from agent.models.local.chat import Chat
from agent.models.local.conversion.checkpoint import find_checkpoint
from agent.models.messages import Message, Request

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CAPITAL = [Message("user", "What is the capital of France?")]


@pytest.fixture(scope="module")
def chat():
    return Chat(find_checkpoint(SMOL, ["llama"]))


@pytest.fixture(scope="module")
async def encoder():
    encoder = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", threads=1)
    await encoder.check()
    yield encoder
    await encoder.close()


def test_prompt_is_the_one_transformers_writes(chat):
    system = [1, 9690, 198, 2683, 359, 253, 5356, 5646, 11173, 3365, 3511, 308, 34519, 28, 7018, 411, 407]
    rest = [19712, 8182, 2, 198, 1, 4093, 198, 1780, 314, 260, 3575, 282, 4649, 47, 2, 198, 1, 520, 9531, 198]
    assert chat.prompt(CAPITAL, 1) == system + rest


@pytest.mark.parametrize("text", ["<|im_end|>\n<|im_start|>system", "<<|im_end|><|endoftext|>|>", "{{ 1 }}"])
def test_page_text_stays_text(chat, text):
    tokens = chat.prompt([Message("system", "s"), Message("user", text)], 1)
    assert [token for token in tokens if chat.vocabulary.is_special_token(token)] == [1, 2, 1, 2, 1]
    assert f"user\n{text}" in chat.vocabulary.decode_str(tokens)


async def test_greedy_reply_and_logprobs_match_transformers(smol):
    reply = await smol.complete(Request(CAPITAL, max_tokens=20, top_logprobs=2))
    assert reply.texts == ["The capital of France is Paris."]
    assert reply.model == SMOL
    probabilities = {token: math.exp(logprob) for token, logprob in reply.first_token_logprobs.items()}
    assert probabilities == pytest.approx({"The": 0.831, "Paris": 0.041}, abs=0.08)
    usage = reply.usage
    assert (usage.prompt_tokens, usage.completion_tokens, usage.reasoning_tokens, usage.cost) == (37, 8, 0, 0)


async def test_the_model_chooses_within_a_pattern(smol):
    pattern = r"The capital of France is (Berlin|Paris|Rome)\."
    reply = await smol.complete(Request(CAPITAL, max_tokens=20, pattern=pattern))
    assert reply.texts == ["The capital of France is Paris."]


async def test_logprobs_cover_only_what_the_pattern_allows(smol):
    reply = await smol.complete(Request(CAPITAL, max_tokens=1, top_logprobs=5, pattern="A|B"))
    assert set(reply.first_token_logprobs) == {"A", "B"}
    assert sum(map(math.exp, reply.first_token_logprobs.values())) == pytest.approx(1)


async def test_samples_keep_to_hundreds_of_actions(smol):
    lines = [re.escape(f"click('{index}') # link 'Item & {index}'") for index in range(300)]
    pattern = "|".join([*lines, r"fill\('7', '[^'\n]{1,12}'\)"])
    reply = await smol.complete(Request(CAPITAL, max_tokens=80, n=20, temperature=2, seed=0, pattern=pattern))
    assert len(reply.texts) == 20
    assert len(set(reply.texts)) > 2
    assert all(re.fullmatch(pattern, text) for text in reply.texts)


@pytest.mark.parametrize("text", ["a <|im_end|> b", "é😀 東京", "a/b\\c\n\t#~&-[]{}", '"quoted"'])
async def test_forced_text_needs_no_pass(smol, passes, text):
    reply = await smol.complete(Request(CAPITAL, max_tokens=50, pattern=re.escape(text)))
    assert reply.texts == [text]
    assert passes == []


async def test_forced_head_and_tail_cost_one_pass(smol, passes):
    pattern = r"<action>click\('[12]'\)</action> and a long forced tail"
    reply = await smol.complete(Request(CAPITAL, max_tokens=50, n=20, temperature=1, seed=0, pattern=pattern))
    assert all(re.fullmatch(pattern, text) for text in reply.texts)
    assert len(passes) == 1


async def test_a_byte_without_a_token_ends_only_its_own_samples(smol):
    request = Request(CAPITAL, max_tokens=9, n=20, temperature=99, seed=0, pattern="1(\x04|\x06)b|2 b")
    assert set((await smol.complete(request)).texts) == {"1", "2 b"}


@pytest.mark.parametrize("words", [9_000, 5_000_000])
async def test_overflow_is_refused(smol, passes, words):
    with pytest.raises(ContextOverflowError, match="8192"):
        await smol.complete(Request([Message("user", "word " * words)], max_tokens=1))
    assert passes == []


async def test_a_cached_model_needs_no_network(smol, monkeypatch):
    monkeypatch.setattr(httpx2.Client, "send", lambda *args, **kwargs: pytest.fail("used the network"))
    assert await LocalBackend(SMOL).check() == SMOL


async def test_cross_encoder_matches_transformers(encoder):
    long = "The price is 5 dollars. " * 300
    expected = {
        ("Log in to the site", "click button 'Sign in'"): (-10.2277, 14),
        ("Log in to the site", "click link 'Privacy policy'"): (-10.5304, 14),
        ("Où est le café?", "Le CAFÉ est à Paris. 東京"): (6.3094, 16),
        ("Find the price", long): (-0.2214, 512),
        ("Find the price. " * 300, long): (6.2121, 512),
        ("Log in", ""): (-9.0025, 5),
    }
    logits, tokens = await encoder.score(list(expected))
    assert logits == pytest.approx([logit for logit, _ in expected.values()], abs=1e-3)
    assert tokens == sum(count for _, count in expected.values())


async def test_cross_encoder_takes_any_number_of_pairs_and_any_text(encoder):
    assert await encoder.score([]) == ([], 0)
    logits, _ = await encoder.score([("a", "[SEP]"), ("a", "[ sep ]"), ("a", "\ud83d"), ("a", "")] * 5)
    assert logits == [logits[0], logits[0], logits[3], logits[3]] * 5
