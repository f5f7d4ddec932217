"""`+env=site`: its settings as people type them, and the whole command with a scripted model."""

import asyncio
import json
import os
import re
import sys
from base64 import b64encode
from urllib.parse import quote_plus

import pytest
from aiohttp import web

from agent.actions import parse_action
from agent.errors import SetupError
from harness.envs.site import Site
from tests.support.model_server import ModelServer, agent_script, prompt_of

PASSWORD = "correct h0rse&battery"
CREDENTIALS = {
    "API key": "plainapikeyvalue",
    "cookie": "plaincookievalue",
    "URL password": "plainurlpassword",
    "auth header": b64encode(b"me:plainurlpassword").decode(),
    "secret": "h0rse",
    "prefilled password": "plainprefilled",
}
PERSONAL = ["ada@example.com", "4111 1111 1111 1111", "ghp_" + "x" * 36, "bob@example.com"]
GOAL = """Tell bob@example.com: a=1, "b", it's ${HOME} {{ 2 + 2 }} [c]"""


def html(text):
    return web.Response(text=text, content_type="text/html")


def account(request):
    return html(f"""<title>Account</title><p>{" ".join(PERSONAL[:3])}</p>
        <p>{request.headers["Cookie"]} {request.headers["Authorization"]}</p>
        <input type=password aria-label=Old value={CREDENTIALS["prefilled password"]}>
        <form action=/check><input name=word aria-label=Word><button>Check</button></form>""")


def check(request):
    return html(f"""<title>{request.query["word"]}</title><p>You typed {request.query["word"]}</p>
        <button onclick="navigator.sendBeacon('/save' + location.search); this.after('Saved!')">
        Save</button>""")


def element(page_text, name):
    return re.findall(rf"\[(\w+)\] \w+ '{name}'", page_text)[-1]


def policy(body):
    prompt = prompt_of(body)
    if "Saved!" in prompt:
        action = "send_msg_to_user('Saved for ada@example.com')"
    elif "You typed" in prompt:
        action = f"click('{element(prompt, 'Save')}')"
    elif re.search(r"'Word'.*\[secret:WORD\]", prompt):
        action = f"click('{element(prompt, 'Check')}')"
    elif "'Word'" in prompt:
        action = f"fill('{element(prompt, 'Word')}', '[secret:WORD]')"
    else:
        return "OK"
    return [f"<action>{action}</action>", "<action>noop()</action>"]


async def test_the_command_sends_no_write_and_shows_no_credential(own, serve, tmp_path):
    own.pages |= {"/": account, "/check": check}
    model = ModelServer(agent_script(policy))
    state, out = tmp_path / "state.json", tmp_path / "run"
    cookie = {"name": "id", "value": CREDENTIALS["cookie"], "url": own.url}
    state.write_text(json.dumps({"cookies": [cookie]}), encoding="utf-8-sig")
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "harness.run", "+env=site", f"out={out}", "max_steps=5"),
        f"env.url=me:{CREDENTIALS['URL password']}@{own.url.removeprefix('http://')}/?a=1,2",
        *(f"env.goal={GOAL}", "env.secrets=[WORD]", f"env.storage_state={state}"),
        *(f"models.{role}.name=scripted" for role in ("policy", "world_model", "ranker")),
        env={
            **os.environ,
            "WORD": PASSWORD,
            "OPENAI_API_KEY": CREDENTIALS["API key"],
            "OPENAI_BASE_URL": f"{await serve(model.routes)}/v1",
        },
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    printed = (await process.communicate())[0].decode()
    assert process.returncode == 0, printed
    prompts = "\n".join(map(prompt_of, model.requests))
    files = [path for path in out.rglob("*") if path.is_file()]
    stored = "\n".join(path.read_text() for path in files)

    assert f"word={quote_plus(PASSWORD)}" in next(one.query for one in own.arrivals if one.path == "/check")
    assert {arrival.method for arrival in own.arrivals} == {"GET"}
    assert all(f"POST {own.url}/save" in text for text in (prompts, printed, stored))
    assert "You typed [secret:WORD]" in prompts
    assert "id=[hidden] Basic [hidden]" in prompts
    assert GOAL in prompts
    for text in (prompts, printed, stored):
        assert [name for name, value in CREDENTIALS.items() if value in text] == []
    assert all(value in prompts for value in PERSONAL)
    assert [value for value in PERSONAL if value in stored] == []
    assert [path for path in files if path.suffix in (".jpg", ".png")] == []
    (episode,) = map(json.loads, (out / "episodes.jsonl").read_text().splitlines())
    assert (episode["arm"], episode["stop_reason"], episode["score"]) == ("bo5_state", "answered", None)


async def test_a_login_goes_through_in_controlled_mode_and_replays(
    own, other, browser, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORD", PASSWORD)
    own.pages["/"] = lambda _: html(f"""
        <form method=post action=/login?html=Welcome><input type=password name=word aria-label=Word></form>
        <iframe src="{other.url}/?html=<input aria-label=Elsewhere>"></iframe>""")
    har = tmp_path / "visit.har"
    for settings in (
        {"mode": "controlled", "allow": "post /login/", "record": har},
        {"mode": "replay", "har": har},
    ):
        site = Site(url=own.url, goal=f"Log in with {PASSWORD}", secrets=["WORD"], **settings)
        async with site.open(browser, 0) as (task,), site.episode(task, browser) as visit:
            assert visit.goal.startswith("Log in with [secret:WORD]\n\nThese placeholders")
            ids = {node.name: key for key, node in (await visit.session.observe()).elements.items()}
            refused = await visit.session.act(parse_action(f"fill('{ids['Elsewhere']}', '[secret:WORD]')"))
            assert f"only on {own.url}" in refused.error
            await visit.session.act(parse_action(f"fill('{ids['Word']}', '[secret:WORD]')"))
            outcome = await visit.session.act(parse_action(f"press('{ids['Word']}', 'Enter')"))
            assert (outcome.safety, await visit.session.page.inner_text("body")) == ([], "Welcome")
        assert [one.body for one in own.arrivals if one.method == "POST"] == [f"word={quote_plus(PASSWORD)}"]


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        (" Example.com/a?next=http://b ", "https://example.com/a?next=http://b"),
        ("HTTP://example.com", "http://example.com/"),
        ("localhost:3000/a", "http://localhost:3000/a"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("example.com:8080", "http://example.com:8080/"),
        ("me:p@ss@example.com/@me", "https://example.com/@me"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url):
    assert Site(url=typed, goal="Look").start_url == url


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(
            ({"url": url}, "env.url needs a web address")
            for url in ("", "/a", "javascript:go()", "chrome://x", "a b")
        ),
        ({"goal": " "}, "goal is empty"),
        ({"mode": "controlled"}, "needs env.allow"),
        ({"allow": ["/login"]}, "Add env.mode=controlled"),
        ({"mode": "controlled", "allow": ["POST /a /b"]}, "env.allow cannot read"),
        ({"mode": "replay"}, "needs env.har"),
        ({"secrets": ["FORELOOK_UNSET"]}, "FORELOOK_UNSET is not set"),
        ({"secrets": ["a value!"]}, "one of them is not set"),
    ],
)
def test_a_mistake_names_its_remedy(settings, message):
    with pytest.raises(SetupError, match=message):
        Site(**{"url": "example.com", "goal": "Look", **settings})


def test_files_that_cannot_serve_are_refused_at_once(tmp_path):
    (tmp_path / "cookies.json").write_text('[{"name": "a", "value": "b"}]')
    for setting, name in (
        ("storage_state", "cookies.json"),
        ("storage_state", "none"),
        ("record", "none/a.har"),
    ):
        with pytest.raises(SetupError, match=f"env.{setting}"):
            Site(url="example.com", goal="Look", **{setting: tmp_path / name})


async def test_goals_that_are_stored_alike_are_still_different_tasks(browser):
    digests = []
    for name in ("ada", "bob", "ada"):
        async with Site(url="example.com", goal=f"Write to {name}@example.com").open(browser, 0) as (task,):
            digests.append(task.digest)
    assert digests[0] == digests[2] != digests[1]
