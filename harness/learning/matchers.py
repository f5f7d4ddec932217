"""From the `matcher` setting to a judge of predicted states."""

from contextlib import AsyncExitStack

from agent.models.local import CrossEncoder
from agent.models.settings import ModelSettings
from harness.learning.recipes import opened
from world_model.matching import CrossEncoderMatcher, LLMMatcher, Matcher, WordMatcher


async def open_matcher(settings: ModelSettings | None, stack: AsyncExitStack) -> tuple[str, Matcher]:
    """Its name, and the judge. Without settings it is the programmatic one."""
    if settings is None:
        return "programmatic", WordMatcher()
    if settings.provider == "cross_encoder":
        encoder = CrossEncoder(settings.name, settings.adapter)
        stack.push_async_callback(encoder.close)
        return await encoder.check(), CrossEncoderMatcher(encoder)
    model = opened(settings, "matcher", stack)
    return await model.check(), LLMMatcher(model)
