"""Branching data: states from which several actions were taken, and where each led."""

from world_model.branching.graph import StateGraph
from world_model.branching.points import KIND, Branch, Point, Split

__all__ = ["KIND", "Branch", "Point", "Split", "StateGraph"]
