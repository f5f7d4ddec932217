"""MiniWoB++ (Liu et al., 2018): small synthetic web tasks, from the pages of the `miniwob` package."""

from harness.envs.miniwob.environment import MiniWoB

__all__ = ["MiniWoB"]
