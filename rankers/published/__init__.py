"""The pairwise format that WebArbiter and SurfPRM were trained on."""

from rankers.published.judge import PairJudge
from rankers.published.layout import Layout, answer, prompt, winner

__all__ = ["Layout", "PairJudge", "answer", "prompt", "winner"]
