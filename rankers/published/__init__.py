"""The pairwise format that WebArbiter and SurfPRM were trained on."""

from rankers.published.judge import PairJudge
from rankers.published.layout import Layout, answer, answer_pattern, prompt, winner

__all__ = ["Layout", "PairJudge", "answer", "answer_pattern", "prompt", "winner"]
