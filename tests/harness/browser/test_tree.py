import pytest

from agent.actions.types import Click, Fill, Hover

OVERLAY = "position:fixed;inset:0;background:#0008"


def shape(node):
    return (node.role, node.name, *map(shape, node.children))


async def test_wrappers_go_and_inline_text_is_joined(visit):
    page = await visit(
        """<div><div><p>One <b>bo</b>ld
        <i>line</i></p><span></span><ul></ul></div></div><h2><span>Title</span></h2>
        <a href=x><img alt=Home><span>Home</span></a><pre>if x:\n  y</pre>"""
    )
    assert shape(page.page.root)[2:] == (
        ("text", "One bold line"),
        ("heading", "Title"),
        ("link", "Home"),
        ("text", "if x:\n  y"),
    )
    assert page["Home"].url == f"{page.url}x"


async def test_tables_keep_their_rows_and_empty_cells(visit):
    page = await visit(
        "<table><tr><th>Item<th>Note<th>Do<tr><td><b>Pen</b><td><td><button>Buy</button></table>"
    )
    (table,) = page.page.root.children
    assert [shape(row)[2:] for row in table.children] == [
        (("columnheader", "Item"), ("columnheader", "Note"), ("columnheader", "Do")),
        (("cell", "Pen"), ("cell", ""), ("cell", "", ("button", "Buy"))),
    ]


@pytest.mark.parametrize(
    "html",
    [
        "<label>Town <input></label>",
        "<label for=a>Town</label><div><input id=a></div>",
        "<p><label>Town</label><input></p>",
        "<div><div>Town</div><div><input name=q></div></div>",
        "<table><tr><th>Town<td><input></table>",
        "<input type=checkbox> Town",
        "<label>Town <select><option>Ur</select></label>",
        "<input aria-label=Town>",
        "<label><span style='position:absolute;clip:rect(0,0,0,0)'><input type=radio></span>Town</label>",
        "<input placeholder=Town>",
    ],
)
async def test_a_label_names_its_field_and_is_said_once(visit, html):
    page = await visit(f"<p>Please tell us where you live.</p>{html}")
    assert page["Town"].id
    assert page.text.count("Town") == 1
    assert "Please tell us where you live." in page.text


async def test_labels_under_their_fields(visit):
    page = await visit("<div><input><div>Genre</div></div><div><textarea></textarea><div>Plot</div></div>")
    assert page.text == "Genre | Plot"
    assert ["multiline" in page[name].states for name in ("Genre", "Plot")] == [False, True]


async def test_words_that_only_happen_to_be_near_a_field_do_not_name_it(visit):
    page = await visit(
        "<div>x W 4</div><input name=copy><div><input type=checkbox name=ok></div><div>-1</div>"
    )
    assert page.text == "x W 4 | copy | ok | -1"


async def test_visible_words_survive_a_different_accessible_name(visit):
    page = await visit(
        """<button aria-label='Open cart'>3 items</button><span aria-hidden=true>Price 5</span>
        <label>I accept the <a href=t>terms</a> <input type=checkbox></label>"""
    )
    assert all(words in page.text for words in ("Open cart", "3 items", "Price 5", "I accept the terms"))
    assert ("link", "terms") in page.controls


async def test_what_is_hidden_is_not_seen(visit):
    ways = [
        "hidden",
        "inert",
        "style='visibility:hidden'",
        "style='opacity:0'",
        "style='max-height:0;overflow:hidden'",
        "style='position:absolute;left:-9999px'",
        "style='position:absolute;clip:rect(0,0,0,0)'",
        "style='position:fixed;top:0;right:0;transform:translateX(100%)'",
        "style='transform:scale(0)'",
        "style='content-visibility:hidden'",
    ]
    hidden = "".join(f"<div {way}>way {index}<button>No</button></div>" for index, way in enumerate(ways))
    page = await visit(
        f"""{hidden}<input type=hidden value=no><details><summary>More</summary>folded</details>
        <div style='visibility:hidden'><p style='visibility:visible'>Shown</p></div>
        <div style='display:contents'>Contents</div><div style='height:0'>Overflowing</div>"""
    )
    assert page.text == "More | Shown | Contents | Overflowing"
    assert "collapsed" in page["More"].states
    await page.click("More")
    assert "folded" in page.text


@pytest.mark.parametrize(
    "modal",
    [
        "<dialog id=d>Sure? <button>Yes</button></dialog><script>d.showModal()</script>",
        "<div role=dialog aria-modal=true style='position:fixed;top:9px'>Sure? <button>Yes</button></div>",
        f"<div style='{OVERLAY}'><div>Sure? <button>Yes</button></div></div>",
        f"<div style='position:fixed;top:40%;z-index:2'>Sure? <button>Yes</button></div>"
        f"<p style='{OVERLAY}'>",
        f"""<div style='{OVERLAY}'><div role=dialog aria-modal=true>Sure?</div></div>
        <ul style='position:absolute;top:90px;z-index:5'><li><button>Yes</button></ul>""",
        f"""<x-m id=m></x-m><script>m.attachShadow({{mode:'open'}}).innerHTML =
        "<div style='{OVERLAY}'>Sure? <button>Yes</button></div>"</script>""",
    ],
)
async def test_what_is_behind_a_modal_is_not_seen(visit, modal):
    page = await visit(
        f"<style>p{{margin:0}}</style><main style='position:relative'>Behind <a href=x>No</a></main>{modal}"
    )
    assert page.text == "Sure? | Yes"


@pytest.mark.parametrize(
    "html",
    [
        f"<div style='{OVERLAY};z-index:-1'></div>Top<div style='margin-top:2000px'>End</div>",
        f"<div style='{OVERLAY}'></div><div style='position:relative;height:2000px'>Top</div>"
        "<p style='position:relative'>End",
        f"<div style='{OVERLAY}'></div>Top<p>End",
        "<div style='overflow:hidden'><div><p style='position:fixed'>Top</div></div>End",
        "<style>i::after{content:'End'}</style><p>Top</p><i></i>",
        f"<div style='{OVERLAY};pointer-events:none'></div>Top<p>End",
        "<div style='position:absolute;inset:0'>Top</div><div style='margin-top:2000px'>End</div>",
        "<div style='position:fixed;inset:0;overflow:auto'>Top<div style='margin-top:2000px'>End</div></div>",
    ],
)
async def test_a_full_screen_layer_that_is_no_modal_hides_nothing(visit, html):
    assert (await visit(html)).text == "Top | End"


async def test_clickables_without_a_role(visit):
    page = await visit(
        """<div id=app><span id=a>Listener</span> <div onclick="say('Attribute')">Attribute</div>
        <div class=p style='cursor:pointer'><b>Cursor</b></div><p>Plain</p>
        <ul id=list><li>First<li>Second</ul><div class=chip>Chip</div>
        <div id=grid><i data-n=1>Left</i> <i data-n=2>Right</i></div>
        <svg width=40 height=40><circle r=15 cx=20 cy=20 fill=red onclick="say('red circle')"/></svg></div>
        <script>
        const say = (text) => document.title = text, echo = (event) => say(event.target.textContent);
        for (const element of [a, list, grid]) element.addEventListener('click', echo);
        document.addEventListener('click', (event) => event.target.closest('.chip') && echo(event));
        document.body.addEventListener('click', (event) => event.target.tagName == 'B' && echo(event));
        </script>"""
    )
    names = ["Listener", "Attribute", "Cursor", "First", "Second", "Chip", "Left", "Right", "red circle"]
    assert page.controls == [("clickable", name) for name in names]
    for name in names:
        assert (await page.click(name)).page.title == name


async def test_a_click_on_a_row_avoids_the_button_in_its_middle(visit):
    page = await visit(
        """<div onclick="document.title ||= 'row'" style='display:flex;width:300px'>Mail
        <button onclick="document.title = 'button'" style='width:200px'>Delete</button></div>"""
    )
    assert (await page.click("Mail")).page.title == "row"


async def test_a_menu_that_hangs_from_a_control_has_items_of_its_own(visit):
    page = await visit(
        """<div role=combobox aria-label=Milestone style='cursor:pointer;position:relative'>
        <div style='position:absolute;top:100%'><div>Clear</div><a href=x>Freight</a></div></div>"""
    )
    assert page.controls == [("combobox", "Milestone"), ("clickable", "Clear"), ("link", "Freight")]


async def test_what_only_looks_clickable_gets_no_id(visit):
    page = await visit(
        """<div class=entry>Posted by <a href=u><img alt=heron></a><a href=u>heron</a>
        <time title=Monday onmouseenter=0>today</time></div>
        <div onmousedown=0 style='cursor:ns-resize;height:9px'></div>
        <script>document.onclick = (event) => event.target.closest('.entry')</script>"""
    )
    assert (page.text, page.controls) == ("Posted by | heron | today", [("link", "heron")])


async def test_hidden_words_do_not_leak_into_a_name(visit):
    page = await visit(
        """<div class=card onclick=0 style='height:9px'><span style='font-size:0'>16</span></div>
        <div class=more onclick=0 style='height:9px'><ul hidden><li title=Edit>Edit</ul></div>"""
    )
    assert page.text == "card | more"


async def test_a_card_that_ignores_clicks_on_its_buttons_is_clickable(visit):
    page = await visit(
        """<div onclick="if (event.target.closest('button')) return">Card <button>X</button></div>"""
    )
    assert page.controls == [("clickable", "Card"), ("button", "X")]


async def test_icon_only_controls_are_named(visit):
    page = await visit(
        """<style>button, i {display:inline-block;width:20px;height:20px}
        .sr {position:absolute;clip:rect(0,0,0,0)}</style>
        <button title=Print>🖶</button><a href=x><img alt=Logo></a>
        <button><svg><title>Close</title></svg></button>
        <button><i class='fa fa-solid fa-trash'></i></button><button><svg class='svg octicon-gear'/></button>
        <button><img src='/icons/zoom_in.png'></button><button><svg><use href='#icon-share'/></svg></button>
        <button><span class=sr>Next</span></button><i class=star onclick='0'></i>"""
    )
    names = ["Print", "Logo", "Close", "trash", "gear", "zoom in", "share", "Next", "star"]
    assert [name for _, name in page.controls] == names


async def test_values_and_states(visit):
    page = await visit(
        """<input aria-label=A value=x required><input aria-label=B type=checkbox checked>
        <fieldset disabled><input aria-label=C></fieldset><button aria-expanded=true>D</button>
        <input aria-label=E readonly><div role=switch aria-checked=true>F</div>
        <div role=tab aria-selected=true><a href=#g>G</a></div><input aria-label=H aria-invalid=true>"""
    )
    assert {node.name: [*node.states] for node in page.page.elements.values()} == {
        "A": ["editable", "required"],
        "B": ["checked"],
        "C": ["disabled"],
        "D": ["expanded"],
        "E": ["readonly"],
        "F": ["checked"],
        "G": ["selected"],
        "H": ["editable", "invalid"],
    }
    assert page["A"].value == "x"
    assert (await page.click("G")).page.url.endswith("#g")


async def test_validation_errors_show_once_the_form_is_tried(visit):
    page = await visit("<form><input aria-label=Mail type=email required><button>Send</button></form>")
    assert not [state for state in page["Mail"].states if state.startswith("invalid")]
    await page.click("Send")
    assert "invalid: Please fill out this field." in page["Mail"].states


async def test_a_password_stays_masked_even_when_the_page_shows_it(visit):
    page = await visit(
        """<input id=p aria-label=Pass type=password><button onclick="p.type='text'">Show</button>"""
    )
    for action in (Fill(page["Pass"].id, "hunter2"), Click(page["Show"].id)):
        await page.do(action)
        assert page["Pass"].value == "••••••••"
    assert await page.session.page.input_value("#p") == "hunter2"


@pytest.mark.parametrize(
    "hiding", ["display:none", "opacity:0;position:absolute", "width:0;height:0;opacity:0"]
)
async def test_a_restyled_checkbox_works_through_its_label(visit, hiding):
    page = await visit(f"<input id=c type=checkbox style='{hiding}'><label for=c>Agree</label>")
    assert page.controls == [("checkbox", "Agree")]
    await page.click("Agree")
    assert "checked" in page["Agree"].states


async def test_open_shadow_roots_and_slots(visit):
    page = await visit(
        """<x-card id=card><b slot=title>Slotted</b><i>Unslotted</i></x-card><script>
        card.attachShadow({mode: 'open'}).innerHTML = `<h3><slot name=title></slot></h3><x-in></x-in>`;
        const inner = card.shadowRoot.lastChild.attachShadow({mode: 'open'});
        inner.innerHTML = '<label for=n>Name</label><input id=n><button>Greet</button>';
        inner.lastChild.onclick = () => document.title = inner.getElementById('n').value;</script>"""
    )
    assert page.text == "Slotted | Name | Greet"
    await page.do(Fill(page["Name"].id, "Ada"))
    assert (await page.click("Greet")).page.title == "Ada"


@pytest.mark.parametrize(
    "html",
    [
        "<style>.m ul{display:none} .m:hover > ul{display:block}</style>"
        "<div class=m><span>Menu</span><ul>{}</ul></div>",
        "<style>ul{visibility:hidden} b:hover + ul, ul:hover{visibility:visible}</style>"
        "<b>Menu</b><ul>{}</ul>",
        "<style>li ul{display:none} li:hover ul{display:block}</style><li><a href=#>Menu</a><ul>{}</ul>",
        "<div onmouseenter='u.hidden=false'>Menu</div><ul id=u hidden>{}</ul>",
    ],
)
async def test_hover_menus(visit, html):
    page = await visit(html.replace("{}", "<li><a href=#done>Item</a>"))
    assert page.text == "Menu"
    await page.do(Hover(page["Menu"].id))
    assert (await page.click("Item")).page.url.endswith("#done")


async def test_coming_back_to_a_page_does_not_open_the_menu_that_was_last_hovered(visit):
    page = await visit(
        """<style>li ul{display:none} li:hover ul{display:block}</style>
        <li><a href=#>Menu</a><ul><li>Item</ul></li><script>setTimeout(() => {}, 200)</script>"""
    )
    start = page.session.trail
    await page.do(Hover(page["Menu"].id))
    assert page.text == "Menu | Item"
    page.page = await start.retrace(page.session)
    assert page.text == "Menu"


async def test_a_hover_menu_whose_rule_a_script_adds_later(visit):
    page = await visit(
        """<style id=sheet>.m ul{display:none}</style>
        <button onclick="sheet.sheet.insertRule('.m:hover ul{display:block}')">Load</button>
        <div class=m><span>Menu</span><ul><li><a href=#done>Item</a></ul></div>"""
    )
    await page.click("Load")
    await page.do(Hover(page["Menu"].id))
    assert (await page.click("Item")).page.url.endswith("#done")


async def test_a_page_that_rewrites_the_builtins_is_still_read(visit):
    page = await visit(
        """<form><input name=id><input name=children><input name=getAttribute>
        <button>Go \ud83d\ude00</button></form>
        <script>Array.prototype.toJSON = Array.from = JSON.stringify = window.Promise = () => 'broken';
        var innerWidth = 0, Map, Set, Node;
        document.body.append('\\ud800')</script>""".encode("utf-16", "surrogatepass").decode("utf-16")
    )
    assert page.text == "id | children | get Attribute | Go 😀 | \ufffd"


async def test_very_deep_nesting_loses_nothing(visit):
    page = await visit(
        """<body><script>let at = document.body;
        for (let i = 0; i < 600; i++) (at = at.appendChild(document.createElement('nav'))).append('x');
        at.innerHTML = '<button>Deep</button>'</script>"""
    )
    assert page.text.count("x") == 599
    assert page.controls == [("button", "Deep")]
