"""One request's replies, as they are chosen token by token."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from agent.errors import ModelError
from agent.models.local.conversion.checkpoint import Floats
from agent.models.local.text import valid_unicode
from agent.models.messages import Request
from agent.records import Usage


@dataclass(eq=False)
class Branch:
    """The samples whose tokens are the same so far."""

    samples: list[int]
    tokens: list[int]
    matcher: LLMatcher | None


class Generation:
    def __init__(self, request: Request, prompt: list[int], vocabulary: LLTokenizer) -> None:
        self.prompt = prompt
        self.branches: list[Branch] = []
        """The unfinished ones, each waiting for logits."""
        self.cached_tokens = len(prompt)
        self.first_token_logprobs: dict[str, float] | None = None
        self._request = request
        self._vocabulary = vocabulary
        self._replies: list[list[int]] = [[] for _ in range(request.n)]
        # A generator each, so that a sample does not depend on the order in which branches are served.
        seed = None if request.seed is None else request.seed % 2**64
        self._randoms = np.random.default_rng(seed).spawn(request.n)
        matcher = None
        if request.pattern is not None:
            grammar = LLMatcher.grammar_from_regex(valid_unicode(request.pattern))
            matcher = LLMatcher(vocabulary, grammar, log_level=0)
            if matcher.is_error():
                raise ModelError(f"The reply's pattern cannot be enforced: {matcher.get_error()[:300]}")
        root = Branch(list(range(request.n)), [], matcher)
        self._continue(root)
        if root.tokens:
            self._note_first_token(np.array(root.tokens[:1]), np.zeros(1, np.float32))

    @property
    def texts(self) -> list[str]:
        is_special = self._vocabulary.is_special_token
        return [
            self._vocabulary.decode_str([token for token in reply if not is_special(token)])
            for reply in self._replies
        ]

    @property
    def usage(self) -> Usage:
        return Usage(
            prompt_tokens=len(self.prompt),
            cached_tokens=self.cached_tokens,
            completion_tokens=sum(map(len, self._replies)),
            reasoning_tokens=0,
            cost=0.0,
        )

    def extend(self, branch: Branch, logits: Floats) -> None:
        """Choose the next token for each of the branch's samples, and split it where they differ."""
        allowed = np.arange(len(logits))
        if branch.matcher:
            allowed = np.flatnonzero(np.frombuffer(branch.matcher.compute_logit_bias(), np.uint8))
        logits = logits[allowed]
        if not branch.tokens:
            self._note_first_token(allowed, logits)
        choosers = defaultdict(list)
        for sample, choice in zip(branch.samples, self._choose(branch.samples, logits), strict=True):
            choosers[int(allowed[choice])].append(sample)
        self.branches.remove(branch)
        for token, samples in choosers.items():
            matcher = branch.matcher.deep_copy() if branch.matcher else None
            if matcher:
                matcher.consume_token(token)
            self._continue(Branch(samples, [*branch.tokens, token], matcher))

    def _choose(self, samples: list[int], logits: Floats) -> list[int]:
        if self._request.temperature == 0:
            return [int(logits.argmax())] * len(samples)
        weights = np.exp((logits - logits.max()).astype(np.float64) / self._request.temperature)
        if self._request.top_p < 1:
            ordered = np.sort(weights)[::-1]
            totals = np.cumsum(ordered)
            weights[weights < ordered[np.searchsorted(totals, self._request.top_p * totals[-1])]] = 0
        # A race of exponential clocks is an exact draw, and rounding in the logits seldom changes its winner.
        return [
            int((weights / self._randoms[sample].exponential(size=len(weights))).argmax())
            for sample in samples
        ]

    def _continue(self, branch: Branch) -> None:
        """Add what the pattern forces, which needs no logits. Then queue the branch, or finish it."""
        if branch.matcher:
            forced = branch.matcher.compute_ff_tokens()
            branch.matcher.consume_tokens(forced)
            branch.tokens += forced
        ended = bool(branch.tokens) and branch.tokens[-1] in self._vocabulary.eos_tokens
        # A pattern also stops where it asks for a byte that the model has no token for.
        complete = branch.matcher is not None and branch.matcher.is_stopped()
        if ended or complete or len(branch.tokens) >= self._request.max_tokens:
            for sample in branch.samples:
                self._replies[sample] = branch.tokens[: self._request.max_tokens]
        else:
            self.branches.append(branch)

    def _note_first_token(self, allowed: NDArray[np.intp], logits: Floats) -> None:
        if self._request.top_logprobs:
            logprobs = logits - np.logaddexp.reduce(logits, dtype=np.float64)
            self.first_token_logprobs = {}
            for index in np.argsort(-logprobs)[: self._request.top_logprobs]:
                text = self._vocabulary.decode_str([int(allowed[index])])
                self.first_token_logprobs.setdefault(text, float(logprobs[index]))
