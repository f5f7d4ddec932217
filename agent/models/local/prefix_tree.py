"""Every recent text as one tree of tokens, so that nothing two texts share is computed twice."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.models.local.conversion.checkpoint import Floats
from agent.models.local.decoder import Decoder, Token

_CHUNK = 256
"""Tokens of a long text in one pass. Cancellation and the other models get their turn between passes."""
_SHORT = 48
"""A text with more new tokens than this runs alone, since masked attention is computed all the same."""


@dataclass(frozen=True)
class Progress:
    reused: int
    """How many of the text's tokens came before the first that was computed for its sake."""
    logits: Floats | None = None
    """For the next token, if this pass reached the end of the text."""


class PrefixTree:
    def __init__(self, decoder: Decoder, capacity: int) -> None:
        self._decoder = decoder
        self._capacity = capacity
        self._tokens: OrderedDict[tuple[Token | None, int], Token] = OrderedDict()

    def __len__(self) -> int:
        return len(self._tokens)

    def advance(self, texts: Sequence[Sequence[int]]) -> dict[int, Progress]:
        """Make one forward pass, and report on the texts that it served, by their index."""
        paths = [self._path(text) for text in texts]
        self._forget_oldest(paths)
        for index, path in enumerate(paths):
            done = sum(token.memory is not None for token in path)
            if len(path) - done > _SHORT:
                [progress] = self._run([path[: done + _CHUNK]])
                return {index: progress if done + _CHUNK >= len(path) else Progress(done)}
        return dict(enumerate(self._run(paths)))

    def _run(self, paths: Sequence[Sequence[Token]]) -> list[Progress]:
        context: dict[Token, None] = {}
        new: dict[Token, None] = {}
        ends, reused = [], []
        for *earlier, last in paths:
            # Logits are not kept, so a known last token runs again, as a twin outside the tree.
            ends.append(last if last.memory is None else replace(last, memory=None))
            context.update((token, None) for token in earlier if token.memory is not None)
            own = [token for token in (*earlier, ends[-1]) if token.memory is None and token not in new]
            new.update(dict.fromkeys(own))
            reused.append(len(earlier) + 1 - len(own))
        logits = self._decoder.forward(list(context), list(new), ends)
        return [Progress(count, row) for count, row in zip(reused, logits, strict=True)]

    def _path(self, text: Sequence[int]) -> list[Token]:
        path = []
        parent = None
        for position, token_id in enumerate(text):
            token = self._tokens.get((parent, token_id))
            if token is None:
                token = self._tokens[parent, token_id] = Token(token_id, parent, position)
            path.append(token)
            parent = token
        return path

    def _forget_oldest(self, paths: Sequence[Sequence[Token]]) -> None:
        in_use = dict.fromkeys(token for path in paths for token in path)
        # Parents count as more recent than their children, so the tree loses only leaves.
        for token in reversed(in_use):
            self._tokens.move_to_end((token.parent, token.id))
        while len(self._tokens) > max(self._capacity, len(in_use)):
            self._tokens.popitem(last=False)
