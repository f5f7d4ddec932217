"""What a Bo5+state step costs in uncached prompt tokens and in time, against the plain way and ReAct.

    python benchmarks/search_cost.py PAGES [--llama-server URL]

PAGES is a folder of saved HTML pages. Each step has five distinct candidates and no history, and follows a
step on another page, so every contender finds its instructions cached and its page not.
"""

import argparse
import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from uuid import uuid4

from tokenizers import Tokenizer

from agent.concurrency import all_of
from agent.models.client import Model
from agent.models.openai_backend import OpenAIBackend
from agent.models.settings import ModelSettings
from agent.page import Node, Page
from agent.policy import Policy, PolicySettings
from agent.records.accounts import reporting_to
from agent.search import Agent
from agent.situation import Situation
from benchmarks.browser_parts.pages import serve
from benchmarks.search_cost_parts.server import PREDICTION_TOKENS, SimulatedServer
from harness.browser import Browser, BrowserSettings
from harness.guard import Rules
from rankers import BestOfN, JudgeSettings, Knockout, LLMJudge
from world_model import LLMWorldModel

TOKENIZER = "HuggingFaceTB/SmolLM2-360M-Instruct"
GOAL = "Find what was changed most recently, and tell me its name."
MODES = {
    "Best-of-N": (BestOfN, "text"),
    "tournament": (Knockout, "logprobs"),
    "tournament with text verdicts": (Knockout, "text"),
}
SHIPPED = ("Best-of-N", "tournament")
"""As in the arms bo5_state and tournament_state, to which the targets apply."""
PLAIN = ", plain"
CONTENDERS = ["ReAct", *(mode + way for mode in MODES for way in ("", PLAIN))]


class PlainWay:
    """The same prompts, but opening with their role, one sample to a call, and one call at a time."""

    def __init__(self, backend, role, turn):
        self._backend, self._role, self._turn = backend, role, turn

    async def complete(self, request):
        system, *rest = request.messages
        opening = replace(system, content=f"As the {self._role}: {system.content}")
        async with self._turn:
            return await self._backend.complete(replace(request, messages=[opening, *rest], n=1))


class Replay:
    """Has a real server read each prompt, for its token counts, and then answers as the simulation does."""

    def __init__(self, real, simulated):
        self._real, self._simulated = real, simulated
        self._nonce = uuid4().hex[:4]

    async def complete(self, request):
        # Its own first words keep one contender from reading what another left in the cache.
        system, *rest = request.messages
        own = [replace(system, content=f"{self._nonce} {system.content}"), *rest]
        counted = await self._real.complete(replace(request, messages=own, max_tokens=1))
        reply = await self._simulated.complete(replace(request, n=len(counted.texts)))
        return replace(reply, usage=counted.usage)


@dataclass(frozen=True)
class Cost:
    uncached: int
    generated: int
    seconds: float


def agent_on(backend, contender):
    plain = contender.endswith(PLAIN)
    turn = asyncio.Lock()

    def model(role):
        return Model(lambda: PlainWay(backend, role, turn) if plain else backend, backend_settings(""), role)

    if contender == "ReAct":
        return Agent(Policy(model("policy"), PolicySettings(samples=1, temperature=0)))
    policy = Policy(model("policy"), PolicySettings(samples=5) if plain else PolicySettings())
    mode, verdict = MODES[contender.removesuffix(PLAIN)]
    judge = LLMJudge(model("ranker"), JudgeSettings(verdict=verdict))
    return Agent(policy, LLMWorldModel(model("world_model")), mode(judge))


def backend_settings(url):
    return ModelSettings(
        provider="openai", name="simulated", prompt="full", base_url=url or None, timeout=1800
    )


async def measure(contender, page, server, real=None):
    async with AsyncExitStack() as stack:
        backend = OpenAIBackend(backend_settings(await stack.enter_async_context(server.listening())))
        stack.push_async_callback(backend.close)
        agent = agent_on(Replay(real, backend) if real else backend, contender)
        buttons = [Node("button", f"Button {number}", id=str(number)) for number in range(5)]
        await agent.decide(
            Situation(GOAL, Page("http://earlier.test/", "", Node("document", children=buttons)))
        )
        spans = []
        started = perf_counter()
        with reporting_to(spans.append):
            decision = await agent.decide(Situation(GOAL, page))
        seconds = perf_counter() - started
    assert len(decision.candidates) == (1 if contender == "ReAct" else 5)
    used = [span.usage for span in spans if span.usage]
    uncached = sum(usage.prompt_tokens - usage.cached_tokens for usage in used)
    return Cost(uncached, sum(usage.completion_tokens for usage in used), seconds)


async def observe(folder):
    pages = {}
    async with serve(folder) as site, Browser(BrowserSettings()) as browser:
        for file in sorted(folder.glob("*.html")):
            async with browser.session(Rules(origins=[site])) as session:
                await session.open(f"{site}/saved/{file.name}")
                pages[file.stem] = await session.observe()
    return pages


def print_costs(names, costs, timed):
    total = {
        who: Cost(*map(sum, zip(*(vars(cost).values() for cost in row), strict=True)))
        for who, row in costs.items()
    }
    print(
        f"| Uncached prompt tokens | {' | '.join(names)} | all |"
        + " seconds a step | generated a step |" * timed
    )
    print("|---" * (len(names) + 2 + 2 * timed) + "|")
    for who, row in costs.items():
        tokens = " | ".join(f"{cost.uncached:,}" for cost in [*row, total[who]])
        each = f" {total[who].seconds / len(row):.1f} | {total[who].generated // len(row):,} |"
        print(f"| {who} | {tokens} |" + each * timed)
    missed = []
    for who in MODES:
        if who in total:
            ours, plain = total[who], total[who + PLAIN]
            faster = f", {plain.seconds / ours.seconds:.2f}x less time" * timed
            fewer, of_react = plain.uncached / ours.uncached, ours.uncached / total["ReAct"].uncached
            print(f"{who}: {fewer:.2f}x fewer uncached tokens{faster}; {of_react:.2f}x ReAct's tokens")
            slow = timed and plain.seconds / ours.seconds < (3 if who == "Best-of-N" else 2.5)
            missed += [who] * (who in SHIPPED and (fewer < 2 or of_react > 1.5 or slow))
    return missed


async def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", type=Path)
    parser.add_argument("--prediction-tokens", type=int, default=PREDICTION_TOKENS)
    parser.add_argument(
        "--llama-server", metavar="URL", help="take the token counts from it; start it with -np 1"
    )
    arguments = parser.parse_args()
    pages = await observe(arguments.pages)
    tokenizer = Tokenizer.from_pretrained(TOKENIZER)

    def one(contender, page, real=None):
        return measure(contender, page, SimulatedServer(tokenizer, arguments.prediction_tokens), real)

    if arguments.llama_server:
        real = OpenAIBackend(backend_settings(arguments.llama_server))
        await real.check()
        costs = {who: [await one(who, page, real) for page in pages.values()] for who in CONTENDERS[:3]}
        await real.close()
    else:
        rows = await all_of(all_of([one(who, page) for page in pages.values()]) for who in CONTENDERS)
        costs = dict(zip(CONTENDERS, rows, strict=True))
    if missed := print_costs(list(pages), costs, timed=not arguments.llama_server):
        raise SystemExit(f"A target is missed by: {'; '.join(missed)}")


if __name__ == "__main__":
    asyncio.run(main())
