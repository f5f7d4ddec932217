"""Rewards for each step of a stored episode, from what it did to the page. No task's check is read."""

from rankers.shaping.hints import Hints
from rankers.shaping.ledger import CEILINGS, IDLE, IDLE_COST, Reward, shaped, total

__all__ = ["CEILINGS", "IDLE", "IDLE_COST", "Hints", "Reward", "shaped", "total"]
