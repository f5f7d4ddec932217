"""Errors, named for the boundary that failed. Their messages are written for the user."""

from typing import ClassVar

from agent.records import Score


class SetupError(Exception):
    """Something only the user can put right. Stops the run; the message names the cause and the remedy."""


class EpisodeError(Exception):
    """Ends one episode, which is recorded under `cause` and stays in the denominator."""

    cause: ClassVar[str]
    score: Score | None = None
    """Evidence that was gathered before the failure, to be judged later."""


class ModelError(EpisodeError):
    cause = "model"


class TransientModelError(ModelError):
    """Worth trying again, though not sooner than `retry_after` seconds."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimitError(TransientModelError):
    """Slows a run down, and fails no episode."""


class ContextOverflowError(ModelError):
    """The prompt does not fit the model, so a shorter page may."""


class BrowserError(EpisodeError):
    cause = "browser"


class SiteError(EpisodeError):
    cause = "site"


class EvaluatorError(EpisodeError):
    cause = "evaluator"


class ActionError(Exception):
    """An action could not be read or carried out. The agent is told why, and the episode goes on."""
