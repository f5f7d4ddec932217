import pytest

from agent.actions.types import Click, Fill, GoBack

FORM = """<form action=thanks><input name=n aria-label=Name><button>Send</button></form>"""


@pytest.mark.parametrize("address", ["form", "{other}/form", "{other}/nest"])
async def test_frames_of_any_origin_are_read_in_place_and_acted_in(visit, address):
    page = await visit(
        f"<button>Before</button><p style='height:1500px'></p><iframe src={address}></iframe>After",
        form=FORM,
        nest="<iframe src=form style='margin:30px;border:9px solid'></iframe>",
        thanks="<body><script>setTimeout(() => document.body.append(location.search), 100)</script>",
    )
    assert page.text == "Before | Name | Send | After"
    assert not page["Send"].in_view
    await page.do(Fill(page["Name"].id, "Ada"))
    await page.click("Send")
    assert page.text == "Before | ?n=Ada | After"


async def test_odd_frames(visit):
    page = await visit(
        """<iframe sandbox src=plain></iframe><iframe hidden src=form></iframe><iframe id=written></iframe>
        <x-a id=host></x-a>
        <iframe loading=lazy src=form style='margin-top:20000px;display:block'></iframe><script>
        written.contentDocument.write('<button onclick="textContent = 42">Written</button>');
        written.contentDocument.close();
        host.attachShadow({mode: 'open'}).innerHTML = '<iframe srcdoc=Shadowed></iframe>'</script>""",
        plain="No scripts",
        form=FORM,
    )
    assert page.text == "No scripts | Written | Shadowed"
    await page.click("Written")
    assert "42" in page.text


async def test_a_message_between_frames_is_followed(visit):
    page = await visit(
        """<iframe src={other}/pay></iframe>
        <script>onmessage = () => setTimeout(() => document.body.append('Paid'), 150)</script>""",
        pay="""<button onclick="setTimeout(() => parent.postMessage(1, '*'), 150)">Pay</button>""",
    )
    await page.click("Pay")
    assert page.text == "Pay | Paid"


async def test_a_detached_frame_costs_one_step(visit):
    page = await visit("<iframe id=f src={other}/form></iframe>Rest", form=FORM)
    await page.session.page.evaluate("f.remove()")
    assert (await page.attempt(Click(page["Send"].id))).error
    assert page.text == "Rest"


async def test_a_frame_may_remove_itself_when_clicked(visit):
    page = await visit(
        "<iframe src=close></iframe>Rest", close="<button onclick='frameElement.remove()'>X</button>"
    )
    await page.click("X")
    assert page.text == "Rest"


async def test_an_element_keeps_its_id_while_the_page_changes(visit):
    page = await visit(
        """<button onclick="this.before(this.cloneNode()); this.textContent += '!'">Add</button>"""
    )
    add = page["Add"].id
    await page.click("Add")
    assert page["Add!"].id == add
    assert len(page.page.elements) == 2


async def test_an_id_from_an_earlier_page_hits_nothing(visit):
    page = await visit("<a href=next>Next</a>", next="<button onclick='document.title = 1'>Delete</button>")
    stale = page["Next"].id
    await page.click("Next")
    outcome = await page.attempt(Click(stale))
    assert (outcome.error, outcome.page.title) == (
        f"Element {stale}: there is no such element on the page now.",
        "",
    )
    seen = {stale, page["Delete"].id}
    await page.do(GoBack())
    assert page["Next"].id not in seen


async def test_ids_count_from_one_in_a_fixed_order_across_frames(visit_alone):
    page = await visit_alone(
        "<iframe src={other}/form></iframe><button>Top</button><iframe src=form></iframe>", form=FORM
    )
    assert list(page.page.elements) == ["2", "3", "1", "4", "5"]
