"""A world model that costs no tokens: what this same element did before."""

from world_model.memory.file import write_memory
from world_model.memory.recall import Memory
from world_model.memory.witness import Witness, witness_of

__all__ = ["Memory", "Witness", "witness_of", "write_memory"]
