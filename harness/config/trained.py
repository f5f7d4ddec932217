"""Puts a trained stack in place of the plain local models, where it belongs."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

from omegaconf import OmegaConf

from agent.errors import SetupError
from agent.places import located
from harness.config.groups import SHIPPED


def with_trained(config: dict[str, Any], overrides: Mapping[str, str]) -> dict[str, Any]:
    """`config` is as the files have it. A role whose model the user names is left to that."""
    usual = config.pop("trained", None)
    asked = overrides.get("trained", usual) or "null"
    stack: Any = OmegaConf.load(SHIPPED / "trained.yaml")
    stack.site = config["env_name"] if config["env_name"] in stack.sites else None
    if asked == "auto":
        asked = stack.packaged if stack.site else "null"
    if asked == "null":
        return config
    if config["models"]["policy"].get("provider") != "local":
        raise SetupError(f"trained={asked} holds local models, and so goes with models=local.")
    stack.folder = asked.rstrip("/")
    if not located(stack.folder).is_dir():
        raise SetupError(f"trained={asked} is no folder. `make stack` makes one.")
    roles: Any = OmegaConf.to_container(stack.roles, resolve=True)
    plain: Any = OmegaConf.load(SHIPPED / "models/local.yaml")
    for role, own in roles.items():
        filed = config["models"].get(role) or {}
        changed = {key: value for key, value in filed.items() if plain.models[role].get(key) != value}
        given = {*overrides, *(f"models.{role}.{key}" for key in changed)}
        if _names_another(role, given):
            continue
        config["models"][role] = without_replaced(own["model"], role, given) | changed
        config["policy"] = own.get("policy", {}) | config.get("policy", {})
        for arm in config["arms"].keys() & own.get("arms", ()):
            users_own = {f"models.{role}.adapter", f"arms.{arm}.{role}", f"arms.{arm}.{role}._target_"}
            if users_own.isdisjoint(given):
                config["arms"][arm][role] = deepcopy(own["part"])
    return config


def without_replaced(model: dict[str, Any], role: str, overridden: Collection[str]) -> dict[str, Any]:
    """So that a model or an adapter that the user names is not mixed with what was trained for another."""
    gone = {"state_adapter"} if f"models.{role}.adapter" in overridden else set()
    if _names_another(role, overridden):
        gone = {"adapter", "state_adapter", "vote_weight"}
    return {key: value for key, value in model.items() if key not in gone}


def _names_another(role: str, overridden: Collection[str]) -> bool:
    return any(f"models.{role}{key}" in overridden for key in ("", ".name", ".provider"))
