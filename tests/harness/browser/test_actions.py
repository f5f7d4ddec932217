import pytest

from agent.actions.types import Click, Fill, Press, Scroll, SelectOption

ECHO = "oninput='document.title = this.value'"


async def test_fill_replaces_clears_and_submits(visit):
    page = await visit("<form action=found><input name=q aria-label=Q value=old></form>", found="Results")
    for text in ("naïve 日本 😀", "", "new"):
        await page.do(Fill(page["Q"].id, text))
        assert page["Q"].value == text
    outcome = await page.do(Fill(page["Q"].id, "a b", press_enter=True))
    assert (outcome.page.url, page.text) == (f"{page.url}found?q=a+b", "Results")


async def test_editable_regions(visit):
    page = await visit(
        """<div contenteditable aria-label=Note><p>Old <b>words</b></div>
        <textarea aria-label=Area>x</textarea>
        <iframe srcdoc="<body aria-label=Frame>y<script>document.designMode='on'</script>"></iframe>"""
    )
    for name in ("Note", "Area", "Frame"):
        assert "editable" in page[name].states
        await page.do(Fill(page[name].id, "One\nTwo"))
        assert page[name].value.split() == ["One", "Two"]


async def test_a_field_that_reads_each_key_gets_each_key(visit):
    page = await visit("<input aria-label=Pin onkeypress='this.value += event.key + `-`; return false'>")
    await page.do(Fill(page["Pin"].id, "123"))
    assert page["Pin"].value == "1-2-3-"


async def test_an_autocomplete_that_waits_for_keyup(visit):
    page = await visit(
        """<input id=q aria-label=City><ul id=hits></ul><script>let timer;
        document.onkeyup = () => { clearTimeout(timer);
        timer = setTimeout(() => hits.innerHTML = `<li>${q.value}is`, 150) };
        hits.onmousedown = (event) => q.value = event.target.textContent</script>"""
    )
    await page.do(Fill(page["City"].id, "Par"))
    await page.click("Paris")
    assert page["City"].value == "Paris"


async def test_date_and_other_picker_inputs(visit):
    kinds = ("date", "time", "month", "range")
    page = await visit("".join(f"<input type={kind} aria-label={kind} {ECHO}>" for kind in kinds))
    assert "format: YYYY-MM-DD" in page["date"].states
    for kind, typed, value in [
        ("date", "2024-02-29", "2024-02-29"),
        ("date", "10/11/2011", "2011-10-11"),
        ("date", "March 5, 2020", "2020-03-05"),
        ("time", "12:05 AM", "00:05"),
        ("month", "2024-07", "2024-07"),
        ("range", "80", "80"),
    ]:
        assert (await page.do(Fill(page[kind].id, typed))).page.title == page[kind].value == value
    for wrong in ("soon", "2023-02-30", "02/30/2023"):
        assert "it takes YYYY-MM-DD" in (await page.attempt(Fill(page["date"].id, wrong))).error
    assert page["date"].value == "2020-03-05"


async def test_native_selects(visit):
    page = await visit(
        f"""<select aria-label=Colour {ECHO}><option>Red<optgroup label=Cold><option value=b>Blue</optgroup>
        <option disabled>Gold</select><select aria-label=Many multiple><option>A<option>B<option>C</select>"""
    )
    colour = page["Colour"]
    assert [option.name for option in colour.children] == ["Red", "Blue", "Gold"]
    for wanted, shown in [("Blue", "Blue"), (" red", "Red"), ("b", "Blue")]:
        await page.do(SelectOption(colour.id, (wanted,)))
        assert page["Colour"].value == shown
    assert page.page.title == "b"
    await page.do(SelectOption(page["Many"].id, ("A", "C")))
    assert page["Many"].value == "A, C"
    for action, reason in [
        (SelectOption(colour.id, ("Pink",)), "it has no option 'Pink'; it has 'Red', 'Blue', 'Gold'"),
        (SelectOption(colour.id, ("Gold",)), "its option 'Gold' is disabled"),
        (SelectOption(colour.id, ("Red", "Blue")), "it takes one option"),
        (Fill(colour.id, "Red"), "it is a list: use select_option"),
    ]:
        assert (await page.attempt(action)).error == f"Element {colour.id}: {reason}."


async def test_custom_selects(visit):
    page = await visit(
        """<div id=box role=combobox aria-label=Size aria-expanded=false>Small</div>
        <ul id=list role=listbox hidden><li role=option>Small<li role=option>Large</ul><script>
        const show = (open) => { list.hidden = !open; box.ariaExpanded = open };
        box.onclick = () => show(list.hidden);
        list.onclick = (event) => { box.textContent = event.target.textContent; show(false) }</script>"""
    )
    size = page["Size"].id
    await page.do(SelectOption(size, ("Large",)))
    assert (page["Size"].value, page.controls) == ("Large", [("combobox", "Size")])
    assert "it shows 'Small', 'Large'" in (await page.attempt(SelectOption(size, ("Huge",)))).error
    await page.do(SelectOption(size, ("Small",)))
    assert page["Size"].value == "Small"


async def test_elements_off_screen_and_under_a_sticky_header(visit):
    page = await visit(
        """<body onclick='document.title = event.target.textContent' style='scroll-behavior:smooth'>
        <div style='position:fixed;top:0;height:400px;width:100%;background:#fff'>Header</div>
        <div style='margin-top:3000px;height:80px;overflow:auto'><p style='height:900px'></p>
        <button>Far</button></div>
        <p style='height:3000px'>"""
    )
    assert not page["Far"].in_view
    assert (await page.click("Far")).page.title == "Far"
    assert page["Far"].in_view


@pytest.mark.parametrize("pane", ["", "position:fixed;top:99px;height:500px;width:500px;overflow:auto"])
async def test_scrolling_brings_in_lazy_content(visit, pane):
    page = await visit(
        f"""<div style='{pane}'><p style='height:2000px'>Top<p id=end>End</div><script>
        new IntersectionObserver(([entry]) => entry.isIntersecting &&
          fetch('more').then((reply) => reply.text())
        .then((html) => end.innerHTML = html)).observe(end)</script>""",
        more="Loaded",
    )
    assert page.text == "Top | End"
    await page.do(Scroll(0, 2000))
    assert page.text == "Top | Loaded"


async def test_scrolling_by_nothing_turns_to_the_next_part(visit):
    page = await visit("Text")
    assert [(await page.do(Scroll(0, by))).page.part for by in (0, 0, 1)] == [1, 2, 0]


async def test_keys_as_models_spell_them(visit):
    page = await visit("<input aria-label=Q value=old onkeydown='document.title = event.key'>")
    await page.do(Press(page["Q"].id, "ctrl+A"))
    await page.do(Press(None, "+"))
    assert page["Q"].value == "+"
    assert (await page.do(Press(None, "esc"))).page.title == "Escape"
    assert "'hello' is not a key" in (await page.attempt(Press(None, "Control+hello"))).error
    await page.do(Press(None, "x"))
    assert page["Q"].value == "+x"


async def test_mouse_buttons_and_modifiers(visit):
    page = await visit("<button onmousedown='document.title = [event.button, event.shiftKey]'>B</button>")
    assert (await page.do(Click(page["B"].id, modifiers=("Shift",)))).page.title == "0,true"
    assert (await page.do(Click(page["B"].id, button="right"))).page.title == "2,false"
    assert (await page.click("B")).page.title == "0,false"


async def test_the_far_corner_of_the_screen_takes_clicks(visit):
    page = await visit(
        "<button style='position:fixed;right:0;bottom:0' onclick='textContent = innerHeight'>Corner</button>"
    )
    await page.click("Corner")
    assert page.text == "720"


async def test_a_failed_action_says_why(visit):
    page = await visit(
        """<button>Under</button>
        <div style='position:absolute;top:0;height:40px;width:300px'>We use cookies</div>
        <p style='margin-top:60px'><button disabled>Off</button><input aria-label=Fixed readonly>
        <input aria-label=Count type=number><button id=gone>Gone</button>"""
    )
    ids = {node.name: node.id for node in page.page.elements.values()}
    await page.session.page.evaluate("gone.remove()")
    for action, reason in [
        (Click(ids["Gone"]), "it is no longer on the page"),
        (Click(ids["Gone"]), "there is no such element on the page now"),
        (Click(ids["Under"]), "it is covered by 'We use cookies'"),
        (Click(ids["Off"]), "it is disabled"),
        (Fill(ids["Under"], "x"), "it is not a text field"),
        (Fill(ids["Fixed"], "x"), "it is read-only; clicking it may open a picker"),
        (Fill(ids["Count"], "many"), "it takes a number"),
    ]:
        assert (await page.attempt(action)).error == f"Element {action.bid}: {reason}."


async def test_an_image_maps_link_is_clicked(visit):
    page = await visit(
        """<img usemap=#m width=90 height=50 style='margin-top:2000px'
        src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
        <map name=m><area href=#north alt=North coords=50,0,90,50></map>"""
    )
    assert (await page.click("North")).page.url.endswith("#north")
