"""What makes a page or an element the same one again, on another visit and under other ids."""

from agent.identity.elements import Identity, identities, moved
from agent.identity.states import origin_of, relative, state_id, steady, steady_url
from agent.identity.templates import Template, page_kind, template_of

__all__ = [
    "Identity",
    "Template",
    "identities",
    "moved",
    "origin_of",
    "page_kind",
    "relative",
    "state_id",
    "steady",
    "steady_url",
    "template_of",
]
