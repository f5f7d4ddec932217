"""Proposing candidate actions."""

from agent.policy.policy import Policy, PolicySettings, Proposal, Proposer

__all__ = ["Policy", "PolicySettings", "Proposal", "Proposer"]
