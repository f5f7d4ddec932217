"""WebArena's checks, scored as its published evaluators score them."""

from harness.scoring.checks import Checks
from harness.scoring.evaluator import Evaluator, UngradedError
from harness.scoring.evidence import Evidence, ProfileName
from harness.scoring.judging.grader import check_grader

__all__ = ["Checks", "Evaluator", "Evidence", "ProfileName", "UngradedError", "check_grader"]
