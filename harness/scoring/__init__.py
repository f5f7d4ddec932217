"""WebArena's checks, scored as its published evaluators score them."""

from harness.scoring.checks import Checks
from harness.scoring.evaluator import Evaluator, UngradedError
from harness.scoring.evidence import Evidence, ProfileName

__all__ = ["Checks", "Evaluator", "Evidence", "ProfileName", "UngradedError"]
