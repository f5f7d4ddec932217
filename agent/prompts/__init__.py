"""Prompts are Jinja templates that fail on a missing variable."""

from jinja2 import Environment, StrictUndefined, Template

_ENVIRONMENT = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, autoescape=False)


def template(text: str) -> Template:
    return _ENVIRONMENT.from_string(text.strip())
