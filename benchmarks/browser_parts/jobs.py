"""What each contender is asked to do, and what it hands back. Read in both virtual environments."""

from pydantic import BaseModel


class Step(BaseModel):
    """Clicks, or fills with `text`, the first element of this role whose name starts with `name`."""

    role: str
    name: str = ""
    text: str | None = None


class Episode(BaseModel):
    url: str
    steps: list[Step] = []
    miniwob_seed: int | None = None
    """Set when `url` is a MiniWoB++ task, which each contender then opens through its own environment."""


class Job(BaseModel):
    episodes: list[Episode]
    storage_state: dict[str, object] | None = None


class Observation(BaseModel):
    seconds: float
    """From the call until the page text is ready for a model."""
    url: str
    text: str
    """Unbudgeted."""
    phases: dict[str, float] = {}


class Result(BaseModel):
    episodes: list[list[Observation]]
    """For each episode its start, and then each step."""
