"""World models: what would an action change?"""

from world_model.llm import LLMWorldModel
from world_model.memory import Memory
from world_model.peek import Peek
from world_model.webworld import WebWorld

__all__ = ["LLMWorldModel", "Memory", "Peek", "WebWorld"]
