"""Proposing candidate actions."""

from agent.policy.policy import Policy, PolicySettings, Proposal

__all__ = ["Policy", "PolicySettings", "Proposal"]
