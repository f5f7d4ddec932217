import asyncio
import socket
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from aiohttp import web

from agent.errors import ContextOverflowError, ModelError, SetupError
from agent.models import retries
from agent.models.messages import Message, Request
from agent.models.providers import connect
from agent.models.served import retry_after
from agent.models.settings import ModelSettings, Price
from agent.records import Usage
from agent.records.accounts import reporting_to
from tests.support.model_server import ModelServer, failure

HELLO = Request([Message("user", "hello there")], max_tokens=10)
SAMPLES = replace(HELLO, n=6, temperature=1, seed=10)


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(retries, "_BACKOFF", lambda state: 0)


@pytest.fixture(params=["openai", "litellm"])
def route(request, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "a-secret-key")
    name = "openai/scripted" if request.param == "litellm" else "scripted"
    return {"provider": request.param, "name": name, "api_key_env": "TEST_KEY"}


def in_turn(*replies):
    pending = list(replies)
    return lambda body: pending.pop(0)


async def test_faults_are_retried_once_each_and_recorded(scripted, route):
    faults = [
        failure(500, "oops"),
        failure(429, "slow down"),
        web.Response(text='{"choi', content_type="application/json"),
        web.json_response({"choices": []}),
    ]
    model, server = await scripted(in_turn(*faults, "fine"), **route)
    spans = []
    with reporting_to(spans.append):
        assert (await model.complete(HELLO)).texts == ["fine"]
    assert len(server.requests) == 5
    assert [span.usage is None for span in spans] == [True, True, True, True, False]
    assert (spans[-1].usage.prompt_tokens, spans[-1].usage.cost) == (2, None)


async def test_gives_up_after_its_attempts(scripted, route):
    model, server = await scripted(lambda body: failure(503, "down"), attempts=3, **route)
    with pytest.raises(ModelError, match="down"):
        await model.complete(HELLO)
    assert len(server.requests) == 3


async def test_a_hang_ends_at_the_timeout(scripted):
    model, _ = await scripted(lambda body: asyncio.Event().wait(), timeout=0.1, attempts=2)
    with pytest.raises(ModelError, match="no reply"):
        await model.complete(HELLO)


async def test_waits_as_long_as_the_server_asks(scripted, route):
    script, arrivals = in_turn(failure(429, "wait", {"Retry-After": "1"}), "fine"), []
    model, _ = await scripted(lambda body: arrivals.append(time.monotonic()) or script(body), **route)
    await model.complete(HELLO)
    assert arrivals[1] - arrivals[0] >= 1


def test_retry_after_in_each_of_its_forms():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert 900 < retry_after({"retry-after": formatdate(time.time() + 1000, usegmt=True)}) <= 1000
    assert retry_after({"retry-after": "soon"}) == retry_after({}) == 0


@pytest.mark.parametrize(
    ("status", "message", "error", "says"),
    [
        (401, "Incorrect API key provided: a-secret-key", SetupError, "TEST_KEY"),
        (404, "The model `scripted` does not exist", SetupError, "no model"),
        (429, "insufficient_quota", SetupError, "out of credit"),
        (400, "This model's maximum context length is 8 tokens", ContextOverflowError, "context"),
        (400, "the request exceeds the available context size", ContextOverflowError, "context"),
        (400, "flagged content", ModelError, "flagged"),
    ],
)
async def test_lasting_failures_are_not_retried(scripted, route, status, message, error, says):
    model, server = await scripted(lambda body: failure(status, message), **route)
    with pytest.raises(error, match=says) as raised:
        await model.complete(HELLO)
    assert len(server.requests) == 1
    assert "a-secret-key" not in str(raised.value)


async def test_fans_out_with_distinct_seeds_where_n_is_ignored(scripted, route):
    model, server = await scripted(lambda body: str(body["seed"]), {"max_choices": 1}, **route)
    completion = await model.complete(SAMPLES)
    assert completion.texts == ["10", "11", "12", "13", "14", "15"]
    assert completion.usage.prompt_tokens == server.prompt_tokens
    await model.complete(SAMPLES)
    assert ["n" in body for body in server.requests] == [True] + [False] * 11


@pytest.mark.parametrize(
    "parameter", ["n", "seed", "temperature", "top_p", "logprobs", "max_completion_tokens"]
)
async def test_does_without_a_parameter_that_is_refused(scripted, parameter):
    refusal = f"Unsupported parameter: '{parameter}' is not supported with this model."
    model, server = await scripted(lambda body: failure(400, refusal) if parameter in body else "fine")
    assert (await model.complete(replace(SAMPLES, top_logprobs=5))).texts == ["fine"] * 6
    assert sum(parameter in body for body in server.requests) == 1
    assert {"max_tokens", "max_completion_tokens"} & server.requests[-1].keys()


async def test_an_error_that_quotes_the_request_costs_no_parameter(scripted):
    model, server = await scripted(lambda body: failure(400, f"bad: {body}"))
    with pytest.raises(ModelError):
        await model.complete(SAMPLES)
    server.script = lambda body: "fine"
    await model.complete(SAMPLES)
    assert {"n", "seed", "temperature", "top_p"} <= server.requests[-1].keys()


async def test_the_openai_key_goes_only_to_the_server_that_it_is_for(serve, monkeypatch):
    sent = []

    async def models(request):
        sent.append(request.headers["Authorization"])
        return web.json_response({"data": [{"id": "any"}]})

    address = (await serve([web.get("/v1/models", models)])).removeprefix("http://")
    monkeypatch.setenv("OPENAI_API_KEY", "a-secret-key")
    for variable, base_url in [(f"{address}/v1/", None), (f"{address}/other", f"{address}/v1")]:
        monkeypatch.setenv("OPENAI_BASE_URL", variable)
        model = connect(ModelSettings(provider="openai", name="any", base_url=base_url), "policy")
        await model.check()
        await model.close()
    assert sent == ["Bearer a-secret-key", "Bearer none"]


async def test_a_passing_fault_in_the_list_of_models_is_retried(serve):
    replies = [web.json_response({"data": [{"id": "any"}]}), failure(500, "oops")]

    async def models(request):
        return replies.pop()

    url = await serve([web.get("/v1/models", models)])
    model = connect(ModelSettings(provider="openai", name="any", base_url=f"{url}/v1"), "policy")
    assert await model.check() == "any"
    await model.close()


async def test_a_cached_reply_is_costed_at_the_present_price(scripted, tmp_path):
    fresh, _ = await scripted(lambda body: "fine")
    spans = []
    for price in (None, Price(prompt=1e6, completion=0)):
        model = connect(fresh.settings.model_copy(update={"price": price}), "policy", tmp_path)
        with reporting_to(spans.append):
            await model.complete(HELLO)
        await model.close()
    assert [(span.cached, span.usage.cost) for span in spans] == [(False, None), (True, 2)]


@pytest.mark.parametrize("listing", ['{"data": ["m"]}', '{"da', "[]"])
async def test_an_unreadable_list_of_models_leaves_it_to_a_probe(serve, listing):
    async def models(request):
        return web.Response(text=listing, content_type="application/json")

    server = ModelServer(lambda body: "fine")
    url = await serve([web.get("/v1/models", models), server.routes[1]])
    model = connect(ModelSettings(provider="openai", name="any", base_url=f"{url}/v1"), "policy")
    assert (await model.check(), len(server.requests)) == ("any", 1)
    await model.close()


async def test_llama_server_is_named_by_its_model_and_asked_for_one_choice_at_a_time(serve):
    async def models(request):
        return web.json_response(
            {"data": [{"id": "small.gguf", "owned_by": "llamacpp", "meta": {"n_params": 3e8}}]}
        )

    async def properties(request):
        return web.json_response({"total_slots": 2})

    server = ModelServer(lambda body: "fine")
    url = await serve([web.get("/v1/models", models), web.get("/props", properties), server.routes[1]])
    model = connect(ModelSettings(provider="openai", name="gpt-4o", base_url=f"{url}/v1/"), "policy")
    assert await model.check() == "small.gguf"
    await model.complete(replace(SAMPLES, pattern=r"""(?:say "a\(|b\\)[^'\n]{1,9}end\.?"""))
    await model.close()
    assert model.settings.brief
    assert (
        server.requests[0]["grammar"]
        == r"""root ::= ( "say \"a(" | "b\\" ) [^'\n] {1,9} "end" "." ? """.strip()
    )
    assert [(body.get("n"), body["top_k"]) for body in server.requests] == [(None, 0)] * 6


async def test_rate_limits_use_up_no_attempts(scripted):
    model, _ = await scripted(in_turn(*(failure(429, "slow down") for _ in range(9)), "fine"), attempts=1)
    assert (await model.complete(HELLO)).texts == ["fine"]


async def test_a_rate_limit_that_will_not_pass_stops_the_run(scripted):
    model, _ = await scripted(lambda body: failure(429, "tomorrow", {"Retry-After": "86400"}))
    with pytest.raises(SetupError, match="over an hour"):
        await model.complete(HELLO)


async def test_cached_replies_keep_their_samples_and_their_cost(scripted, tmp_path):
    fresh, server = await scripted(lambda body: str(len(server.requests)), {"max_choices": 1})
    spans, texts = [], []
    for request in (SAMPLES, SAMPLES, replace(SAMPLES, seed=99)):
        model = connect(fresh.settings, "policy", tmp_path)
        with reporting_to(spans.append):
            texts.append((await model.complete(request)).texts)
        await model.close()
    assert texts[0] == texts[1] != texts[2]
    assert (len(set(texts[1])), len(server.requests)) == (6, 12)
    assert [span.cached for span in spans] == [False] * 6 + [True] * 6 + [False] * 6
    assert [(span.usage, span.seconds) for span in spans[:6]] == [
        (span.usage, span.seconds) for span in spans[6:12]
    ]


async def test_one_request_goes_ahead_of_the_rest_when_the_prompt_is_worth_caching(scripted):
    events = []

    async def script(body):
        events.append("start")
        await asyncio.sleep(0.05)
        events.append("end")
        return "fine"

    model, _ = await scripted(script, {"max_choices": 1})
    for _ in range(2):
        events.clear()
        await model.complete(replace(SAMPLES, messages=[Message("user", "page " * 1000, shared=4500)]))
        assert events[:3] == ["start", "end", "start"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gpt-4o", "page job"),
        (
            "gpt-5.6",
            [
                {"type": "text", "text": "page", "prompt_cache_breakpoint": {"mode": "explicit"}},
                {"type": "text", "text": " job"},
            ],
        ),
    ],
)
async def test_openai_gets_a_cache_marker_only_where_it_needs_one(scripted, name, content):
    model, server = await scripted(lambda body: "fine", name=name)
    await model.complete(Request([Message("user", "page job", shared=4)], max_tokens=5))
    assert server.requests[0]["messages"][0]["content"] == content


async def test_claude_gets_a_cache_marker_and_no_parameter_that_it_lacks(serve, monkeypatch):
    bodies = []

    async def messages(request):
        bodies.append(await request.json())
        usage = {"input_tokens": 1, "output_tokens": 1, "cache_read_input_tokens": 9}
        content = [{"type": "text", "text": "fine"}]
        return web.json_response(
            {"model": bodies[-1]["model"], "content": content, "stop_reason": "end_turn", "usage": usage}
        )

    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-secret-key")
    url = await serve([web.post("/v1/messages", messages)])
    model = connect(
        ModelSettings(provider="litellm", name="anthropic/claude-sonnet-4-5", base_url=url), "policy"
    )
    completion = await model.complete(
        replace(SAMPLES, messages=[Message("user", "page job", shared=4)], top_p=0.95)
    )
    await model.close()
    assert completion.texts == ["fine"] * 6
    assert (completion.usage.prompt_tokens, completion.usage.cached_tokens) == (60, 54)
    assert completion.usage.cost > 0
    assert bodies[0]["messages"][0]["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert not {"n", "seed"} & bodies[0].keys()


async def test_vllm_is_told_not_to_think(scripted):
    model, server = await scripted(lambda body: "fine", provider="vllm", extra_body={"top_k": 7})
    await model.complete(HELLO)
    assert server.requests[0]["chat_template_kwargs"] == {"enable_thinking": False}
    assert server.requests[0]["top_k"] == 7


async def test_cost_is_known_only_with_a_price(scripted):
    usage = {
        "prompt_tokens": 3000,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 2000},
    }

    def script(body):
        return web.json_response({"model": body["model"], "choices": [{"message": {}}], "usage": usage})

    async def cost(**settings):
        model, _ = await scripted(script, **settings)
        return (await model.complete(HELLO)).usage.cost

    assert await cost() is None
    assert await cost(price={"prompt": 10, "cached": 1, "completion": 100}) == pytest.approx(0.022)
    assert await cost(name="gpt-4o-2024-08-06") == pytest.approx((1000 * 2.5 + 2000 * 1.25 + 100 * 10) / 1e6)


def test_a_total_with_an_unknown_part_is_unknown():
    total = Usage.total([Usage(prompt_tokens=1, cached_tokens=1), Usage(prompt_tokens=2)])
    assert (total.prompt_tokens, total.cached_tokens) == (3, None)


async def test_a_check_spends_nothing_on_a_listed_model_and_finds_an_unknown_one(scripted):
    model, server = await scripted(lambda body: "fine")
    assert (await model.check(), server.requests) == ("scripted", [])
    model, _ = await scripted(lambda body: failure(404, "model_not_found"), name="misspelt")
    with pytest.raises(SetupError, match="no model misspelt"):
        await model.check()


async def test_a_check_names_what_is_missing(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for settings, says in [
            (ModelSettings(provider="openai", name="gpt-4o"), "set OPENAI_API_KEY"),
            (
                ModelSettings(provider="vllm", name="any", base_url=address),
                f"No server answers .* http://{address}",
            ),
            (ModelSettings(provider="litellm", name="nobody-serves-this"), "provider/model"),
        ]:
            with pytest.raises(SetupError, match=says):
                await connect(settings, "policy").check()
