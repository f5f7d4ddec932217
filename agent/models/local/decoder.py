"""One forward pass of a converted language model, over a tree of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from agent.models.local.conversion.checkpoint import Floats
from agent.models.local.runtime import open_session

_GROWTH = 512
_HIDDEN = np.float32(-1e9)


@dataclass(eq=False, slots=True)
class Token:
    """A token in its place: its ancestors are the text before it."""

    id: int
    parent: Token | None
    position: int
    memory: Floats | None = field(default=None, repr=False)
    """Its keys and values in every layer, once computed."""


class Decoder:
    """Attention reads one buffer. Branches share their ancestors' slots, and a mask keeps them apart."""

    def __init__(self, graph: Path, threads: int) -> None:
        self._session = open_session(graph, threads)
        pasts = [value for value in self._session.get_inputs() if value.name.startswith("past_")]
        self._parts = [value.name.removeprefix("past_") for value in pasts]
        _, heads, _, width = pasts[0].shape
        self._buffer = np.zeros((len(pasts), heads, 0, width), np.float32)
        self._slots: dict[Token, int] = {}
        self.bytes_per_token: int = len(pasts) * heads * width * self._buffer.itemsize

    def forward(self, context: Sequence[Token], new: Sequence[Token], wanted: Sequence[Token]) -> Floats:
        """Fill in the memory of `new`, and give the logits that follow each of `wanted`.

        `context` holds all of their computed ancestors. In both lists, parents come before children.
        """
        self._load(context, room=len(new))
        start, total = len(context), len(context) + len(new)
        slots = self._slots | {token: slot for slot, token in enumerate(new, start)}
        inputs = {
            "tokens": np.array([[token.id for token in new]], np.int64),
            "positions": np.array([[[token.position] for token in new]], np.float32),
            "mask": _mask(new, slots)[None, None],
            "total": np.array([total], np.int32),
            "wanted": np.array([slots[token] - start for token in wanted], np.int64),
        }
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        for name, part in zip(self._parts, self._buffer, strict=True):
            place = ("cpu", 0, np.float32, (1, *part.shape), part.ctypes.data)
            binding.bind_input(f"past_{name}", *place)
            binding.bind_output(f"present_{name}", *place)
        self._session.run_with_iobinding(binding)
        for token in new:
            token.memory = self._buffer[:, :, slots[token]].copy()
        self._slots = slots
        logits: Floats = binding.get_outputs()[0].numpy()[0].copy()
        return logits

    def _load(self, context: Sequence[Token], room: int) -> None:
        """Make the buffer hold just `context`, copying only what is not at its start already."""
        parts, heads, capacity, width = self._buffer.shape
        needed = len(context) + room
        if not needed <= capacity <= 4 * (needed + _GROWTH):
            self._buffer = np.zeros((parts, heads, needed + _GROWTH, width), np.float32)
            self._slots = {}
        keep = set(context)
        held, self._slots = self._slots, {}
        for token, slot in held.items():
            if token not in keep:
                break
            self._slots[token] = slot
        for token in context:
            if token not in self._slots:
                slot = self._slots[token] = len(self._slots)
                self._buffer[:, :, slot] = token.memory


def _mask(new: Sequence[Token], slots: dict[Token, int]) -> Floats:
    """Each new token sees itself and its ancestors."""
    mask = np.full((len(new), len(slots)), _HIDDEN)
    start = len(slots) - len(new)
    for row, token in zip(mask, new, strict=True):
        visible = [slots[token]]
        ancestor = token.parent
        while ancestor and slots[ancestor] < start:
            visible.append(slots[ancestor])
            ancestor = ancestor.parent
        if ancestor:
            row[:] = mask[slots[ancestor] - start]
        row[visible] = 0
    return mask
