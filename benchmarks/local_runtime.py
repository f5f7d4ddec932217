"""How fast `models=local` runs, and how close it stays to float32.

python benchmarks/local_runtime.py speed [--model NAME]
python benchmarks/local_runtime.py fidelity [--model NAME]    # needs torch, transformers and peft
"""

import argparse
import asyncio
import os
import re
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import numpy as np
from scipy.special import log_softmax

from agent.models.local import CrossEncoder, LocalBackend
from agent.models.local.conversion.checkpoint import Floats, Tensors, find_checkpoint
from agent.models.local.conversion.graph import GRAPH_FILE, Graph
from agent.models.local.conversion.llama import MODEL_TYPES, build_llama
from agent.models.local.conversion.lora import Merged
from agent.models.local.decoder import Decoder, Token
from agent.models.local.runtime import thread_count
from agent.models.messages import Message, Request

REPEATS = 3
PROSE = " ".join((topics["execmodel"] + topics["objects"] + topics["types"]).split())
"""Python's own reference manual: English that every machine has."""
ACTIONS = "|".join(re.escape(f"<action>click('{index}')</action> link 'Item {index}'") for index in range(40))
ENDLESS = "[a-z ]{2000}"
"""Keeps a reply going, with a forward pass for every token."""


async def report(label: str, work: Callable[[int], Awaitable[Any]], repeats: int = REPEATS) -> None:
    seconds = []
    cpu_start = time.process_time()
    for repeat in range(repeats):
        start = time.perf_counter()
        await work(repeat)
        seconds.append(time.perf_counter() - start)
    print(
        f"{label:<72} median {statistics.median(seconds):.3f} s, best {min(seconds):.3f} s, "
        f"CPU {(time.process_time() - cpu_start) / repeats:.3f} s, load {os.getloadavg()[0]:.1f}"
    )


async def speed(model: str) -> None:
    backend = LocalBackend(model)
    await backend.check()
    tokenizer = find_checkpoint(model, MODEL_TYPES).tokenizer()
    prose = tokenizer.encode(PROSE).ids

    def passage(start: int, tokens: int) -> str:
        return str(tokenizer.decode(prose[start : start + tokens]))

    def ask(examples: int, page: str, max_tokens: int, **options: Any) -> Awaitable[Any]:
        messages = [Message("system", passage(examples, 485)), Message("user", page)]
        return backend.complete(Request(messages, max_tokens, **options))

    def predictions(repeat: int) -> Awaitable[Any]:
        pages = [passage(2000 + repeat, 200) + passage(3000 + 50 * action, 15) for action in range(5)]
        return asyncio.gather(*(ask(0, page, 30, pattern=ENDLESS) for page in pages))

    await report("Prefill 500 tokens", lambda repeat: ask(repeat, "", 1))
    await report("Decode 30 tokens after those 500", lambda repeat: ask(repeat, "", 30, pattern=ENDLESS))
    await report(
        "Decode 5 samples of 30 tokens after those 500",
        lambda repeat: ask(0, "", 30, n=5, temperature=2, seed=repeat, pattern=ENDLESS),
    )
    await report(
        "Greedy action: 500 cached and 200 new tokens, 40 actions",
        lambda repeat: ask(0, passage(1000 + repeat, 200), 40, pattern=ACTIONS),
    )
    await report(
        "The same with 20 samples",
        lambda repeat: ask(0, passage(1500 + repeat, 200), 40, n=20, temperature=1, seed=0, pattern=ACTIONS),
    )
    await report("5 predictions of 30 tokens: 500 cached, 200 shared, 20 their own", predictions)

    encoder = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2")
    pairs = [(passage(0, 10), passage(100 * index, 56)) for index in range(5)]
    _, tokens = await encoder.score(pairs)
    await report(f"Cross-encoder: 5 pairs, {tokens} tokens", lambda _: encoder.score(pairs), repeats=21)


def fidelity(model: str) -> None:
    import peft
    import torch
    import transformers

    torch.set_num_threads(1)  # Its threads spin, which takes minutes on a busy machine.
    checkpoint = find_checkpoint(model, MODEL_TYPES)
    prose = checkpoint.tokenizer().encode(PROSE).ids
    text = prose[:384]
    reference = transformers.AutoModelForCausalLM.from_pretrained(checkpoint.folder, dtype=torch.float32)

    def exact() -> Floats:
        with torch.no_grad():
            return log_softmax(reference(torch.tensor([text])).logits[0].numpy(), axis=1)

    base, our_base = exact(), our_logprobs(checkpoint.config, Tensors(checkpoint.weight_files), text)
    compare("Ours against float32", base, our_base)

    # A few steps only: the smaller an update is, the more easily rounding could lose it.
    torch.manual_seed(0)
    reference = peft.get_peft_model(
        reference, peft.LoraConfig(r=8, lora_alpha=16, target_modules="all-linear")
    )
    optimizer = torch.optim.AdamW(
        [weight for weight in reference.parameters() if weight.requires_grad], lr=2e-4
    )
    for start in range(0, len(text), 96):
        batch = torch.tensor([text[start : start + 96]])
        reference(batch, labels=batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    with tempfile.TemporaryDirectory() as adapter:
        reference.save_pretrained(adapter)
        our_tuned = our_logprobs(checkpoint.config, Merged(checkpoint.weight_files, Path(adapter)), text)
    tuned = exact()
    compare("Ours with the adapter against PEFT", tuned, our_tuned)
    compare("Ours without it against PEFT", tuned, our_base)
    targets = np.arange(len(text) - 1), text[1:]
    gain, our_gain = (tuned - base)[targets].mean(), (our_tuned - our_base)[targets].mean()
    print(f"The adapter lowers the loss by {gain:.4f} in PEFT and by {our_gain:.4f} here")


def our_logprobs(config: dict[str, Any], tensors: Tensors, text: list[int]) -> Floats:
    tokens: list[Token] = []
    for position, token_id in enumerate(text):
        tokens.append(Token(token_id, tokens[-1] if tokens else None, position))
    with tempfile.TemporaryDirectory() as folder:
        build_llama(Graph(Path(folder)), config, tensors)
        logits = Decoder(Path(folder, GRAPH_FILE), thread_count(None)).forward([], tokens, tokens)
    return log_softmax(logits, axis=1)


def compare(label: str, exact: Floats, ours: Floats) -> None:
    divergence = (np.exp(exact) * (exact - ours)).sum(axis=1).mean()
    agreement = (exact.argmax(axis=1) == ours.argmax(axis=1)).mean()
    print(f"{label:<36} KL {divergence:.4f}, same top token {agreement:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["speed", "fidelity"])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    arguments = parser.parse_args()
    if arguments.measure == "speed":
        asyncio.run(speed(arguments.model))
    else:
        fidelity(arguments.model)


if __name__ == "__main__":
    main()
