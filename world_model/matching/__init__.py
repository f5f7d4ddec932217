"""Predicted-state matching: can a judge who sees only the prediction tell the real next page from another?"""

from world_model.matching.judges import CrossEncoderMatcher, LLMMatcher
from world_model.matching.matcher import Matcher, match
from world_model.matching.words import WordMatcher

__all__ = ["CrossEncoderMatcher", "LLMMatcher", "Matcher", "WordMatcher", "match"]
