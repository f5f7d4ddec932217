"""The order in which episodes run, so that arms are compared on equal site state."""

from harness.scheduling.order import run_in_order

__all__ = ["run_in_order"]
