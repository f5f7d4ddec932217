"""The order in which episodes run, so that arms are compared on equal site state."""

from harness.scheduling.ledger import Ledger
from harness.scheduling.order import run_in_order
from harness.scheduling.reset import ResetSettings
from harness.scheduling.sites import Deployed, Resettable

__all__ = ["Deployed", "Ledger", "ResetSettings", "Resettable", "run_in_order"]
