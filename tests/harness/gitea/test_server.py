import asyncio
import sqlite3
import sys
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path

import httpx2
import psutil
import pytest

from agent.errors import SiteError
from harness.envs.gitea.seed.world import ME, PASSWORD
from harness.envs.gitea.server.pool import Pool
from harness.envs.gitea.server.process import Server

ISSUE = "/api/v1/repos/harbor/ferry-api/issues/1"
START_OF_2025 = 1735689600
HOLD_A_SERVER = """
import asyncio, sys
from pathlib import Path
from harness.envs.gitea.server.process import Server

async def main():
    async with Server(Path(sys.argv[1]), Path(sys.argv[2])) as server:
        print(server.folder, flush=True)
        await asyncio.Event().wait()

asyncio.run(main())
"""


@pytest.fixture(scope="module")
async def pool(binary, state):
    async with Pool(binary, state, ME, PASSWORD) as started:
        yield started


@asynccontextmanager
async def visit(pool):
    async with pool.lease() as site:
        cookies = {cookie["name"]: cookie["value"] for cookie in site.storage_state["cookies"]}
        async with httpx2.AsyncClient(
            base_url=site.url, cookies=cookies, trust_env=False, timeout=120
        ) as client:
            yield client


async def test_a_write_reaches_no_other_episode_now_or_later(pool):
    async with visit(pool) as writer, visit(pool) as reader:
        await writer.patch(ISSUE, json={"state": "closed"}, auth=(ME, PASSWORD))
        assert (await writer.get(ISSUE)).json()["state"] == "closed"
        assert (await reader.get(ISSUE)).json()["state"] == "open"
        assert writer.base_url == reader.base_url
    async with visit(pool) as first, visit(pool) as second, visit(pool) as third:
        assert [(await each.get(ISSUE)).json()["state"] for each in (first, second, third)] == ["open"] * 3


async def test_a_change_made_by_a_get_is_undone_too(pool):
    files = "/harbor/ferry-api/pulls/14/files"
    async with visit(pool) as client:
        await client.get(f"{files}?style=split")
        assert "code-diff-split" in (await client.get(files)).text
    async with AsyncExitStack() as stack:
        for _ in range(4):  # Every server that the pool has.
            client = await stack.enter_async_context(visit(pool))
            assert "code-diff-unified" in (await client.get(files)).text


async def test_readers_reuse_a_server_with_a_new_login_and_see_the_same(pool, monkeypatch):
    async def read():
        async with visit(pool) as client:
            assert "Sign Out" in (await client.get("/harbor/ferry-api/issues/1")).text
            return client.cookies["i_like_gitea"], (await client.get(ISSUE)).text

    started, start = [], Server.start
    monkeypatch.setattr(Server, "start", lambda server: started.append(server) or start(server))
    visits = [await read() for _ in range(12)]
    logins, texts = zip(*visits, strict=True)
    assert len(set(logins)) == 12
    assert len(set(texts)) == 1
    assert len(started) < 6


async def test_a_site_is_closed_to_strangers_and_after_its_episode(pool):
    async with httpx2.AsyncClient(base_url=pool.url, trust_env=False) as late:
        async with visit(pool) as client:
            assert (await late.get(ISSUE)).status_code == 404
            late.cookies = client.cookies
            assert (await late.get(ISSUE)).status_code == 200
        cookies = late.cookies
    async with httpx2.AsyncClient(base_url=pool.url, trust_env=False, cookies=cookies) as late:
        assert (await late.get(ISSUE)).status_code == 404


async def test_the_fingerprint_notices_a_row_or_a_file_and_the_users_git_config_is_ignored(
    binary, state, tmp_path, monkeypatch
):
    (tmp_path / ".gitconfig").write_text("[broken")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    async with Server(binary, state) as server, server.client() as client:
        await server.drain()
        pristine = server.fingerprint()
        await client.patch(ISSUE, json={"title": "Changed"}, auth=(ME, PASSWORD))
        await server.drain()
        with_a_row = server.fingerprint()
        (server.data / "gitea-repositories/harbor/ferry-api.git/refs/heads/new").touch()
        assert len({pristine, with_a_row, server.fingerprint()}) == 3

        newest = (await client.get("/api/v1/repos/harbor/ferry-api/branches/main")).json()["commit"]
        assert (newest["id"][:10], newest["timestamp"]) == ("8133beef43", "2024-02-26T12:00:00Z")
    assert not server.folder.exists()
    assert (tmp_path / ".gitconfig").read_text() == "[broken"


def test_the_seed_has_no_real_time_and_no_administrator(state):
    with closing(sqlite3.connect(f"file:{state / 'gitea.db'}?immutable=1", uri=True)) as database:
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.type = 'INTEGER'"
        ).fetchall()
        latest = {
            (table, column): database.execute(f'SELECT max("{column}") FROM "{table}"').fetchone()[0] or 0
            for table, column in columns
        }
    assert latest["issue", "created_unix"] > 0
    assert [column for column, value in latest.items() if value > START_OF_2025] == []
    assert latest["user", "is_admin"] == 0


async def test_it_listens_on_loopback_only_and_nothing_outlives_a_killed_run(binary, state):
    command = [sys.executable, "-c", HOLD_A_SERVER, binary, state]
    run = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        folder = Path((await run.stdout.readline()).decode().strip())
        children = psutil.Process(run.pid).children(recursive=True)
        gitea = next(child for child in children if child.ppid() != run.pid)
        assert {connection.laddr.ip for connection in gitea.net_connections()} == {"127.0.0.1"}
        assert (folder / "gitea.log").exists()
    finally:
        run.kill()
        await run.wait()
    assert psutil.wait_procs([gitea], timeout=120)[1] == []
    async with asyncio.timeout(120):
        while folder.exists():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_a_gitea_that_exits_is_reported_with_its_log(tmp_path):
    broken = tmp_path / "gitea"
    broken.write_text("#!/bin/sh\necho no room on the disk\n")
    broken.chmod(0o755)
    server = Server(broken)
    with pytest.raises(SiteError, match="no room on the disk"):
        await server.start()
    assert not server.folder.exists()
