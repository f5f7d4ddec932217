"""Runs the product's command line in this process."""

import io
import json

from rich.console import Console

from harness.config.compose import compose_config
from harness.config.schema import RunConfig
from harness.config.validation import validated
from harness.running.runner import run

ROLES = ("policy", "world_model", "ranker")


def configure(*overrides, folders=()):
    return validated(RunConfig, compose_config(overrides, folders))


def served_by(url):
    """Overrides that put every role on the scripted server at `url`."""
    return ["models=openai", *(f"models.{role}={{name: scripted, base_url: '{url}/v1'}}" for role in ROLES)]


async def run_to_text(*overrides, terminal=False, folders=()):
    screen = io.StringIO()
    await run(
        configure(*overrides, folders=folders), Console(file=screen, width=160, force_terminal=terminal)
    )
    return screen.getvalue()


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())
