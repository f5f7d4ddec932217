import asyncio
import math
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import ContextOverflowError, ModelError
from agent.models.local import LocalBackend
from agent.models.local.conversion.cache import converted
from agent.models.local.conversion.checkpoint import Checkpoint
from agent.models.local.conversion.llama import build_llama
from agent.models.local.decoder import Decoder
from agent.models.local.prefix_tree import PrefixTree
from agent.models.messages import Message, Request
from tests.agent.local.tiny_models import save_adapter

EXAMPLES = "An example that every prompt starts with. " * 10
LETTERS = "[a-z]{99}"
"""Never ends within a test's token limit."""


@pytest.fixture
def backend(tiny):
    return LocalBackend(tiny, threads=1)


def ask(text, max_tokens=1, **options):
    return Request([Message("user", text)], max_tokens, **options)


def all_logits(tree, texts):
    logits = {}
    while len(logits) < len(texts):
        left = [index for index in range(len(texts)) if index not in logits]
        progress = tree.advance([texts[index] for index in left])
        logits |= {left[row]: step.logits for row, step in progress.items() if step.logits is not None}
    return [logits[index] for index in range(len(texts))]


def test_sharing_batching_and_forgetting_change_no_logits(tiny):
    graph = converted(Checkpoint(Path(tiny)), build_llama)
    shared, alone = Decoder(graph, 1), Decoder(graph, 1)
    pieces = st.sampled_from([[2], [3], [4, 5, 6], list(range(10, 70)), list(range(2, 252))])
    texts = st.lists(pieces, min_size=1, max_size=4).map(
        lambda text: [token for part in text for token in part]
    )

    @settings(max_examples=25)
    @given(
        st.lists(st.lists(texts, min_size=1, max_size=4), min_size=1, max_size=3), st.sampled_from([5, 300])
    )
    def check(batches, capacity):
        tree = PrefixTree(shared, capacity)
        for batch in batches:
            for text, logits in zip(batch, all_logits(tree, batch), strict=True):
                assert logits == pytest.approx(all_logits(PrefixTree(alone, 0), [text])[0], abs=0.1)
            assert len(tree) <= max(capacity, sum(map(len, batch)))

    check()


def test_a_prefix_in_use_outlives_the_pages_after_it(tiny):
    tree = PrefixTree(Decoder(converted(Checkpoint(Path(tiny)), build_llama), 1), capacity=200)
    reused = [tree.advance([[2] * 100 + [page] * 40])[0].reused for page in [*range(3, 13), 3]]
    assert reused == [0] + [100] * 10
    assert len(tree) == 200


async def test_interleaved_roles_each_reuse_their_prefix(backend, passes):
    await backend.complete(ask(f"Policy. {EXAMPLES}first"))
    await backend.complete(ask(f"World. {EXAMPLES}first"))
    for role in ("Policy", "World"):
        passes.clear()
        usage = (await backend.complete(ask(f"{role}. {EXAMPLES}second"))).usage
        assert passes == [usage.prompt_tokens - usage.cached_tokens] == [len("second") + 2]


async def test_concurrent_requests_share_their_prefix_and_their_passes(backend, passes):
    requests = [ask(f"{EXAMPLES}{index} action", 30, pattern=LETTERS) for index in range(5)]
    usages = [reply.usage for reply in await asyncio.gather(*map(backend.complete, requests))]
    computed = sum(usage.prompt_tokens - usage.cached_tokens for usage in usages)
    assert computed == usages[0].prompt_tokens + 4 * (len("1 action") + 2)
    assert sum(passes) <= computed + 5 * 30
    assert len(passes) < 45


async def test_more_requests_than_one_batch_holds_all_finish(backend):
    requests = [ask(f"{index} {EXAMPLES}", 2, pattern="[a-z]{2}") for index in range(12)]
    replies = await asyncio.gather(*map(backend.complete, requests))
    assert [len(reply.texts[0]) for reply in replies] == [2] * 12


async def test_samples_with_the_same_text_share_a_row(backend, passes):
    reply = await backend.complete(ask("go", 3, n=20, temperature=50, seed=0, pattern="[ab]{3}"))
    assert passes[1:] == [2, 4]
    assert reply.usage.completion_tokens == 60


async def test_the_seed_decides_the_samples(backend):
    async def sample(seed):
        return (await backend.complete(ask("go", 6, n=4, temperature=1, seed=seed, pattern="[a-z]{6}"))).texts

    first = await sample(1)
    again, other, negative = await asyncio.gather(sample(1), sample(2), sample(-1))
    assert first == again
    assert len({*first, *other, *negative}) == 12


@pytest.mark.parametrize(("temperature", "top_p"), [(1, 1), (0.5, 1), (1, 0.6), (1e-60, 1)])
async def test_samples_follow_the_distribution(backend, temperature, top_p):
    options = {"temperature": temperature, "top_p": top_p, "seed": 0, "top_logprobs": 5}
    reply = await backend.complete(ask("go", n=3000, pattern="[a-e]", **options))
    best = max(reply.first_token_logprobs.values())
    weights = {
        text: math.exp((value - best) / temperature) for text, value in reply.first_token_logprobs.items()
    }
    kept = {}
    for text, weight in weights.items():
        if sum(kept.values()) < top_p * sum(weights.values()):
            kept[text] = weight
    shares = {text: count / 3000 for text, count in Counter(reply.texts).items()}
    assert shares == pytest.approx(
        {text: weight / sum(kept.values()) for text, weight in kept.items()}, abs=0.03
    )


async def test_a_cancelled_request_is_dropped_and_the_loop_stays_free(backend, passes, monkeypatch):
    entered, release = threading.Event(), threading.Event()
    forward = Decoder.forward

    def held(*arguments):
        entered.set()
        assert release.wait(60)
        return forward(*arguments)

    monkeypatch.setattr(Decoder, "forward", held)
    doomed = asyncio.create_task(backend.complete(ask("x" * 3000)))
    await asyncio.to_thread(entered.wait)
    doomed.cancel()
    release.set()
    assert (await backend.complete(ask("go", pattern="[a-z]"))).texts[0].islower()
    assert doomed.cancelled()
    assert len(passes) == 2


async def test_a_failed_pass_reaches_its_caller_and_spoils_nothing(backend, monkeypatch):
    expected = (await backend.complete(ask("go", 5))).texts
    with monkeypatch.context() as patch:
        patch.setattr(Decoder, "_load", lambda *arguments, room: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await backend.complete(ask("go on", 5))
    assert (await backend.complete(ask("go", 5))).texts == expected
    assert (await backend.complete(ask("go on", 5))).usage.cached_tokens == len("-user:go")


async def test_roles_share_a_model_until_the_last_closes(tiny, tmp_path):
    async def cached(backend):
        return (await backend.complete(ask("go"))).usage.cached_tokens

    policy, world, tuned = (
        LocalBackend(tiny),
        LocalBackend(f"{tiny}/"),
        LocalBackend(tiny, save_adapter(tmp_path / "a")),
    )
    await asyncio.gather(policy.check(), world.check())
    assert await cached(policy) == 0
    await policy.close()
    assert await cached(world) > 0
    assert await cached(tuned) == 0
    await world.close()
    assert await cached(LocalBackend(tiny)) == 0


async def test_bad_requests(backend):
    with pytest.raises(ModelError, match="pattern"):
        await backend.complete(ask("go", pattern="(unclosed"))
    with pytest.raises(ContextOverflowError):
        await backend.complete(ask("go", max_tokens=4090))
    assert (await backend.complete(ask("half an emoji \ud83d", 9, pattern="a\ud83d"))).texts == ["a\ufffd"]


def test_importing_loads_nothing_heavy():
    code = "import sys, agent.models.local; print({'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
