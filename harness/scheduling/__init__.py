"""The order in which episodes run, so that arms are compared on equal site state."""

from harness.scheduling.ledger import Ledger
from harness.scheduling.order import LostError, revive, run_in_order
from harness.scheduling.reset import ResetSettings, without_credentials
from harness.scheduling.sites import Deployed, Resettable, changing_addresses

__all__ = [
    "Deployed",
    "Ledger",
    "LostError",
    "ResetSettings",
    "Resettable",
    "changing_addresses",
    "revive",
    "run_in_order",
    "without_credentials",
]
