"""World models: what would an action change?"""

from world_model.llm import LLMWorldModel

__all__ = ["LLMWorldModel"]
