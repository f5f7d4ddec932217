"""The advice at the end of a cut page, followed in a real browser."""

import re

import pytest
from aiohttp import web

from agent.actions import parse_action
from agent.page import diff, render
from harness.guard import Rules

ROWS = "".join(f"<tr><td>Parcel{n}x<td><a href=#>Track</a>" for n in range(200))
OPTIONS = "".join(f"<option>Town{n}x" for n in range(200))


@pytest.fixture
async def session_on(browser, serve):
    async def page(request):
        return web.Response(
            text=request.query["html"].format(rows=ROWS, options=OPTIONS), content_type="text/html"
        )

    site = await serve([web.get("/", page)])
    async with browser.session(Rules(origins=[site])) as session:

        async def visit(html):
            await session.open(f"{site}/?html={html}")
            return session

        yield visit


async def read_on(session, budget, advice):
    """Each text that the agent sees while it makes the call that the text advises."""
    page = await session.observe()
    texts = [render(page, budget)]
    while call := re.search(advice, texts[-1].splitlines()[-1]):
        before, page = page, (await session.act(parse_action(call[0]))).page
        if render(page, budget) in texts:
            break
        assert diff(before, page)
        texts.append(render(page, budget))
    return "\n".join(texts)


async def test_scrolling_down_shows_every_row(session_on):
    read = await read_on(await session_on("<table>{rows}</table>"), 1500, r"scroll\(0, 720\)")
    assert len(set(re.findall(r"Parcel\d+x", read))) == 200


async def test_the_next_part_reaches_what_scrolling_cannot(session_on):
    read = await read_on(await session_on("<select>{options}</select>"), 400, r"scroll\(0, 0\)")
    assert len(set(re.findall(r"Town\d+x", read))) == 200
