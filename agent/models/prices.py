"""What a call cost. A price that is not known stays unknown."""

from agent.models.settings import ModelSettings
from agent.records import Usage


def priced(usage: Usage, model: str, settings: ModelSettings) -> Usage:
    if usage.prompt_tokens is None or usage.completion_tokens is None:
        return usage
    prompt, cached, generated = usage.prompt_tokens, usage.cached_tokens or 0, usage.completion_tokens
    cost = usage.cost
    if price := settings.price:
        cached_price = price.prompt if price.cached is None else price.cached
        cost = ((prompt - cached) * price.prompt + cached * cached_price + generated * price.completion) / 1e6
    elif settings.provider == "openai":
        cost = _openai_list_price(model, prompt, cached, generated)
    return usage.model_copy(update={"cost": cost})


def _openai_list_price(model: str, prompt: int, cached: int, generated: int) -> float | None:
    """By the name in the server's reply, which for llama-server is not the one that was asked for."""
    import genai_prices

    tokens = genai_prices.Usage(input_tokens=prompt, cache_read_tokens=cached, output_tokens=generated)
    try:
        return float(genai_prices.calc_price(tokens, model, provider_id="openai").total_price)
    except LookupError, ValueError:
        return None
