"""How far a judge can be trusted, by pairs whose labels are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_FOLDS = 5
FEWEST_GOLD = 2 * _FOLDS


class Calibration:
    """Isotonic regression from leanings to gold labels. Each counts mirrored too, so that a tie stays one."""

    def __init__(self, leanings: Sequence[float], gold: Sequence[float]) -> None:
        from scipy.optimize import isotonic_regression

        given, wanted = (np.concatenate([each, np.subtract(1, each)]) for each in (leanings, gold))
        self._knots, places, counts = np.unique(given.round(9), return_inverse=True, return_counts=True)
        self._chances = isotonic_regression(np.bincount(places, wanted) / counts, weights=counts).x

    def __call__(self, leaning: float) -> float:
        return float(np.interp(leaning, self._knots, self._chances))


@dataclass(frozen=True)
class Scorecard:
    accuracy: float
    """A tie on one side only counts half."""
    brier: float
    calibrated_brier: float
    """Each pair is calibrated without its own fold."""


def scorecard(leanings: Sequence[float], gold: Sequence[float]) -> Scorecard:
    given, wanted, folds = np.array(leanings), np.array(gold), np.arange(len(gold)) % _FOLDS
    without = [
        Calibration(given[folds != fold].tolist(), wanted[folds != fold].tolist()) for fold in range(_FOLDS)
    ]
    calibrated = [without[fold](own) for fold, own in zip(folds, given, strict=True)]
    return Scorecard(
        accuracy=float(np.mean(1 - abs(np.sign(given - 0.5) - np.sign(wanted - 0.5)) / 2)),
        brier=float(np.mean((given - wanted) ** 2)),
        calibrated_brier=float(np.mean((calibrated - wanted) ** 2)),
    )
