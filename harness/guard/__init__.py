"""What a page may send, and what a model may see. `docs/safety.md` is the manual."""

from harness.guard.context import GuardedContext
from harness.guard.guard import LAUNCH_ARGS, Guard
from harness.guard.privacy.secrets import Secret
from harness.guard.rules import Endpoint, Mode, Rules

__all__ = ["LAUNCH_ARGS", "Endpoint", "Guard", "GuardedContext", "Mode", "Rules", "Secret"]
