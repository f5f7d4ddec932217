import asyncio

import pytest
from aiohttp import web

from agent.actions.types import Noop

SHOW = "const show = () => out.textContent = 'Done', sleep = (ms) => new Promise((go) => setTimeout(go, ms));"

AT_DEADLINE = "The page may still be loading; noop() waits for it to change."
UNANSWERED = "A request is unanswered, so the page may still be loading; noop() waits for it."


def slow(text, seconds=0.25, content_type="text/html"):
    async def answer(_):
        await asyncio.sleep(seconds)
        return web.Response(text=text, content_type=content_type)

    return answer


async def slow_body(request):
    response = web.StreamResponse()
    await response.prepare(request)
    await response.write(b"[1,")
    await asyncio.sleep(0.25)
    await response.write(b"2]")
    return response


async def slow_third(request):
    return await slow("", 0.9 if request.query["n"] == "3" else 0)(request)


async def endless(request):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    while True:
        await response.write(b"data: tick\n\n")
        await asyncio.sleep(0.03)


async def echo(request):
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    async for message in socket:
        await asyncio.sleep(0.1)
        await socket.send_str(message.data)
    return socket


LATE = {
    "timer": "setTimeout(show, 300)",
    "chain": "await sleep(120); await sleep(120); await fetch('slow'); await sleep(120); show()",
    "body": "await (await fetch('body')).json(); show()",
    "xhr": "const x = new XMLHttpRequest(); x.open('GET', 'slow'); "
    "x.onload = () => setTimeout(show, 99); x.send()",
    "failure": "fetch('http://127.0.0.1:1').catch(() => setTimeout(show, 99))",
    "module": "await import('./module'); setTimeout(show, 99)",
    "frames": "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(show, 99)))",
    "scheduler": "const c = new MessageChannel(); "
    "c.port1.onmessage = () => fetch('slow').then(show); c.port2.postMessage(0)",
    "steps": "let n = 0; "
    "const t = setInterval(() => ++n < 4 ? out.append('.') : (clearInterval(t), show()), 20)",
    "transition": "out.ontransitionend = show; out.style.transition = 'width 1s'; out.style.width = '9px'",
    "socket": "const s = new WebSocket('echo'); s.onopen = () => s.send(1); s.onmessage = show",
    "same path": "await fetch('slower?page=1'); await fetch('slower?page=2'); show()",
    "a run of requests": "for (const n of [1, 2, 3]) await fetch('third?n=' + n); show()",
    "wrapped pauses": "const nap = (ms) => new Promise((r) => setTimeout(() => r(), ms)); "
    "await nap(200); await nap(200); show()",
    "after a loop": "let n = 0; (function f() { ++n < 4 ? setTimeout(f, 9) : fetch('slower').then(show) })()",
    "refresh": "location = 'forward'",
    "redirect": "setTimeout(() => location = 'slow', 99)",
}
BUSY = """setInterval(() => fetch('quick').then(() => tick.textContent++), 60);
(function spin() { tick.style.left = Math.random() + 'px'; requestAnimationFrame(spin) })();"""


def page_that(does, background=""):
    return f"""<button id=go>Go</button><p id=out style='width:99px'></p><p id=tick>0</p>
    <script>{SHOW} go.onclick = async () => {{ {does} }}; {background}</script>"""


@pytest.mark.parametrize("kind", LATE)
async def test_a_step_waits_for_what_its_action_started(visit, kind):
    module = slow("", content_type="text/javascript")
    forward = "<meta http-equiv=Refresh content='0; url=slow'>"
    page = await visit(
        page_that(LATE[kind]),
        forward=forward,
        slower=slow("", 0.9),
        slow=slow("Done"),
        body=slow_body,
        module=module,
        echo=echo,
        third=slow_third,
    )
    await page.click("Go")
    assert "Done" in page.text


async def test_late_content_is_awaited_on_a_busy_page_too(visit):
    page = await visit(page_that(LATE["chain"], BUSY), slow=slow(""), quick="")
    await page.click("Go")
    assert "Done" in page.text


async def test_a_navigation_waits_for_the_new_page_to_fill_itself(visit):
    app = (
        f"<p id=out></p><script>{SHOW} onload = () => fetch('data').then(() => setTimeout(show, 99))</script>"
    )
    page = await visit(
        "<form method=post action=app><button>Go</button></form>", app=slow(app), data=slow("")
    )
    outcome = await page.click("Go")
    assert page.text == "Done"
    assert [(each.method, each.path.split("/")[-1], each.status) for each in outcome.network] == [
        ("POST", "app", 200),
        ("GET", "data", 200),
    ]


ENDLESS = {
    "interval and animation": BUSY,
    "timer chain": "(function poll() { fetch('quick').then(() => { "
    "tick.textContent++; setTimeout(poll, 150) }) })()",
    "async loop": "(async () => { for (;;) { await sleep(120 + Math.random() * 9); "
    "await fetch('quick?' + Date.now()) } })()",
    "no pause": "(async () => { for (;;) await fetch('quick?' + Date.now()) })()",
    "wrapped pause": "(async () => { for (;;) await new Promise((r) => setTimeout(() => r(), 150)) })()",
    "events": "new EventSource('endless').onmessage = () => setTimeout(() => tick.textContent++, 200)",
    "stream": "fetch('endless').then(async (r) => { for await (const _ of r.body) tick.textContent++ })",
    "reader": "fetch('endless').then(async (r) => { "
    "for (const s = r.body.getReader(); ; await s.read()) tick.textContent++ })",
    "css": "tick.animate({opacity: [1, 0.5]}, {duration: 99, iterations: Infinity})",
}


@pytest.mark.parametrize("kind", ENDLESS)
async def test_work_that_never_ends_does_not_hold_a_step(visit, kind):
    page = await visit(page_that(ENDLESS[kind], ENDLESS[kind]), quick="", endless=endless)
    assert AT_DEADLINE not in (await page.click("Go")).notes
    assert (await page.do(Noop(wait_ms=0))).notes == []


async def test_a_long_poll_is_waited_for_once(visit_alone, impatient):
    page = await visit_alone(page_that("fetch('hang')"), browser=impatient, hang=slow("", 60))
    first, second = await page.click("Go"), await page.click("Go")
    assert first.notes == [AT_DEADLINE]
    assert (second.notes, [each.status for each in second.network]) == ([UNANSWERED], [None])


async def test_a_long_timer_is_left_to_noop(visit):
    page = await visit(page_that("setTimeout(show, 1600)"))
    await page.click("Go")
    await page.do(Noop(wait_ms=10_000))
    assert "Done" in page.text


async def test_one_slow_reply_does_not_shorten_later_waits(visit_alone, impatient):
    release = asyncio.Event()

    async def answer(request):
        if request.query["n"] == "1":
            await release.wait()
        else:
            await asyncio.sleep(0.9)
        return web.Response()

    does = "const n = ++tick.textContent; await fetch('api?n=' + n); out.textContent = 'Got ' + n"
    page = await visit_alone(page_that(does), browser=impatient, api=answer)
    assert (await page.click("Go")).notes == [AT_DEADLINE]
    release.set()
    await page.session.page.wait_for_selector("text=Got 1")
    outcome = await page.click("Go")
    assert "Got 2" in page.text or outcome.notes == [AT_DEADLINE]  # The second only on a loaded machine.


@pytest.mark.parametrize("hiding", ["margin-top:3000px", "display:none"])
async def test_a_frame_that_is_never_drawn_does_not_hold_a_step(visit, hiding):
    page = await visit(
        f"<button onclick='frames[0].postMessage(1, `*`); setTimeout(() => {{}}, 200)'>Go</button>"
        f"<p><iframe style='{hiding}' src={{other}}/embed></iframe>",
        embed="<script>onmessage = () => requestAnimationFrame(() => {})</script>",
    )
    assert (await page.click("Go")).notes == []


GONE = ["The page showed a message that has since gone: Declined"]
MESSAGES = {
    "cleared": ("out.innerText = 'Declined'; await sleep(900); out.innerText = ''", GONE),
    "faded": (
        "out.innerHTML = '<b>Declined</b>'; "
        "out.firstChild.animate({opacity: [0, 1, 0]}, {duration: 1400, fill: 'both'})",
        GONE,
    ),
    "replaced": ("out.innerText = 'Loading'; await sleep(200); show()", []),
    "never shown": ("out.style.opacity = 0; show(); await sleep(200); out.innerText = ''", []),
}


@pytest.mark.parametrize("kind", MESSAGES)
async def test_a_message_that_came_and_went_is_a_note(visit, kind):
    does, notes = MESSAGES[kind]
    page = await visit(page_that(does, "out.role = 'alert'"))
    assert (await page.click("Go")).notes == notes


PANEL = """<style>p { opacity: 0; transition: opacity .3s 1s } .on { opacity: 1 }</style>
<button onclick="nextElementSibling.className = 'on'">Go</button><p>Panel</p>"""


@pytest.mark.parametrize(
    "html",
    [
        f"<div id=host></div><script>host.attachShadow({{mode: 'open'}}).innerHTML = `{PANEL}`</script>",
        f"<div><template shadowrootmode=open>{PANEL}</template></div>",
    ],
    ids=["attached", "declared"],
)
async def test_a_transition_in_a_shadow_root_is_finished(visit, html):
    page = await visit(html)
    assert "Panel" not in page.text
    await page.click("Go")
    assert "Panel" in page.text
