import asyncio
import socket

import psutil
import pytest
from aiohttp import web

from agent.errors import SetupError
from harness.scheduling.reset import ResetSettings, reset_sites


def reset_server(start_status, statuses):
    async def reset(request):
        return web.Response(status=start_status)

    async def status(request):
        code, text = statuses.pop(0)
        return web.Response(status=code, text=text)

    return [web.get("/reset", reset), web.get("/status", status)]


@pytest.mark.parametrize(("start_status", "ending"), [(200, ""), (418, "/"), (200, "/reset")])
async def test_a_reset_lasts_until_the_server_is_ready(serve, tmp_path, start_status, ending):
    statuses = [(200, "Reset ongoing"), (200, "Ready for duty!")]
    url = await serve(reset_server(start_status, statuses))

    await reset_sites(ResetSettings(url=url + ending), tmp_path / "log", print)

    assert not statuses


@pytest.mark.parametrize(
    ("start_status", "message"), [(404, "/reset with 404"), (200, "/status with 500: 'Error executing")]
)
async def test_a_servers_failure_is_passed_on(serve, tmp_path, start_status, message):
    url = await serve(reset_server(start_status, [(500, "Error executing reset script")]))

    with pytest.raises(SetupError, match=message):
        await reset_sites(ResetSettings(url=url), tmp_path / "log", print)


async def test_a_server_that_is_down_is_named(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings = ResetSettings(url=f"http://127.0.0.1:{not_listening.getsockname()[1]}")

        with pytest.raises(SetupError, match=r"cannot be reached.*env\.reset\.url"):
            await reset_sites(settings, tmp_path / "log", print)


async def test_a_commands_output_is_kept_and_its_failure_stops_the_run(tmp_path):
    await reset_sites(ResetSettings(command="echo one && echo two >&2"), tmp_path / "log", print)
    with pytest.raises(SetupError, match="status 3"):
        await reset_sites(ResetSettings(command="echo three; exit 3"), tmp_path / "log", print)

    assert (tmp_path / "log").read_text().split() == ["one", "two", "three"]


async def test_a_reset_has_a_deadline(tmp_path):
    with pytest.raises(SetupError, match=r"env\.reset\.timeout"):
        await reset_sites(ResetSettings(command="sleep 600", timeout=0.1), tmp_path / "log", print)


async def test_an_interrupted_command_leaves_no_process(tmp_path):
    log = tmp_path / "log"
    log.touch()
    resetting = asyncio.create_task(
        reset_sites(ResetSettings(command="sleep 600 & echo $!; wait"), log, print)
    )
    while not log.read_text():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    child = psutil.Process(int(log.read_text()))

    resetting.cancel()
    await asyncio.gather(resetting, return_exceptions=True)

    for _ in range(3000):
        if is_dead(child):
            break
        await asyncio.sleep(0.01)
    assert is_dead(child)


def is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_ways_to_reset_are_refused():
    with pytest.raises(ValueError, match="not both"):
        ResetSettings(url="http://sites.test", command="true")


async def test_a_status_in_other_words_is_shown_at_once_and_in_the_error(serve, tmp_path):
    url, said = await serve(reset_server(200, [(200, "idle")] * 99)), []

    with pytest.raises(SetupError, match="says 'idle'; the run waits for 'Ready for duty!'"):
        await reset_sites(ResetSettings(url=url, timeout=3), tmp_path / "log", said.append)

    assert len(said) == 1
    assert "'idle'" in said[0]


async def test_a_server_that_falls_silent_is_given_up_early(serve, tmp_path, monkeypatch):
    async def hang_up(request):
        request.transport.abort()
        return web.Response()

    monkeypatch.setattr("harness.scheduling.reset.SILENCE_SECONDS", 0.1)
    url = await serve([reset_server(200, [])[0], web.get("/status", hang_up)])

    with pytest.raises(SetupError, match="cannot be reached"):
        await reset_sites(ResetSettings(url=url), tmp_path / "log", print)


async def test_a_token_in_the_url_goes_with_each_request(serve, tmp_path):
    asked = []

    async def answer(request):
        asked.append(request.path_qs)
        return web.Response(text="Ready for duty!")

    url = await serve([web.get("/{path}", answer)])
    await reset_sites(ResetSettings(url=f"{url}/reset?token=abc"), tmp_path / "log", print)

    assert asked == ["/reset?token=abc", "/status?token=abc"]
