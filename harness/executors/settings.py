"""The `ray.*` and `deployments.*` settings."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveFloat, PositiveInt, StringConstraints, field_validator

from agent.settings import AsList, Settings

DeploymentName = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]


class Deployment(Settings):
    """One copy of the sites. These take the place of `env.urls` and `env.reset` on it."""

    urls: dict[str, str] = Field(min_length=1)
    reset: dict[str, Any] = {}  # noqa: RUF012


class RaySettings(Settings):
    address: str | None = None
    """A running cluster's HOST:PORT, or `auto`. By default RAY_ADDRESS, or else a cluster on loopback."""
    workers: PositiveInt | None = None
    """Each has its own Chromium, and takes one of the cluster's CPUs. By default, one for each node."""
    variables: Annotated[tuple[str, ...], AsList] = ()
    """Environment variables to give the workers, besides the keys and addresses that Forelook knows of."""
    files: Annotated[tuple[Path, ...], AsList] = ()
    """Files and folders to give them, besides the modules and files that the config names."""
    patience: PositiveFloat = 900
    """Seconds to wait for a worker to start, which may mean downloading a model."""

    @field_validator("address")
    @classmethod
    def _not_a_client(cls, address: str | None) -> str | None:
        if address and "://" in address:
            raise ValueError("run the command on one of the cluster's nodes, and give HOST:PORT or auto")
        return address
