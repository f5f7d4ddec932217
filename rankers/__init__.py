"""Rankers: which candidate action is best?"""

from rankers.controls import RandomPick
from rankers.judge import Judge, Verdict
from rankers.llm_judge import JudgeSettings, LLMJudge
from rankers.modes import BestOfN, Knockout, RoundRobin

__all__ = ["BestOfN", "Judge", "JudgeSettings", "Knockout", "LLMJudge", "RandomPick", "RoundRobin", "Verdict"]
