"""Errors, named for the boundary that failed. Their messages are written for the user."""

from typing import ClassVar


class SetupError(Exception):
    """Something only the user can put right. Stops the run; the message names the cause and the remedy."""


class EpisodeError(Exception):
    """Ends one episode, which is recorded under `cause` and stays in the denominator."""

    cause: ClassVar[str]


class ModelError(EpisodeError):
    cause = "model"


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
