"""Tasks in WebArena's format, from the user's own file."""

from harness.envs.tasks.episode import TaskEpisode
from harness.envs.tasks.reader import load_tasks
from harness.envs.tasks.selection import TaskSelection
from harness.envs.tasks.spec import TaskSpec

__all__ = ["TaskEpisode", "TaskSelection", "TaskSpec", "load_tasks"]
