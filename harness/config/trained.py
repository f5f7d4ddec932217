"""Puts a trained stack in place of the plain local models, where it belongs."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from omegaconf import OmegaConf

from agent.errors import SetupError
from agent.places import located
from harness.config.groups import SHIPPED

_PACKAGED = "pkg:agent/trained"


def with_trained(config: dict[str, Any], overrides: Mapping[str, str]) -> dict[str, Any]:
    """`config` is as the files have it. A role whose model the command line names is left to that."""
    from_files = config.pop("trained", None)
    asked = overrides.get("trained", from_files) or "null"
    stack: Any = OmegaConf.load(SHIPPED / "trained.yaml")
    origin = stack.origins.get(config["env_name"])
    if asked == "null" or (asked == "auto" and not origin):
        return config
    stack.folder, stack.origin = _PACKAGED if asked in ("auto", "shipped") else asked.rstrip("/"), origin
    if not located(stack.folder).is_dir():
        raise SetupError(f"trained={asked} is no folder. Give one, or auto, shipped or null.")
    roles: Any = OmegaConf.to_container(stack.roles, resolve=True)
    for role, own in roles.items():
        if overrides.keys() & {f"models.{role}{key}" for key in ("", ".name", ".provider")}:
            continue
        if f"models.{role}.adapter" in overrides:
            # So that the user's own is what is measured.
            own["model"].pop("state_adapter", None)
            own.pop("arms", None)
        config["models"][role] = own["model"]
        config["policy"] = own.get("policy", {}) | config.get("policy", {})
        for arm in config["arms"].keys() & own.get("arms", ()):
            if not overrides.keys() & {f"arms.{arm}.{role}", f"arms.{arm}.{role}._target_"}:
                config["arms"][arm][role] = deepcopy(own["part"])
    return config
