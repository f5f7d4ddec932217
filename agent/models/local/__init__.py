"""Models that run in this process, on the CPU and with no key. `docs/local-models.md` explains the design."""

from agent.models.local.backend import LocalBackend
from agent.models.local.cross_encoder import CrossEncoder

__all__ = ["CrossEncoder", "LocalBackend"]
