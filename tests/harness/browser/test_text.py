"""The words and numbers in the tree are the ones that a person reads on the page."""

import pytest

from agent.page import render

ICON = "style='display:inline-block;width:9px;height:9px'"


def lines(page):
    return [line.strip() for line in render(page.page).splitlines() if not line.startswith(("URL", "Title"))]


async def test_styling_that_parts_numbers_parts_them_in_the_text(visit):
    cases = {
        "$12<sup>99</sup>": "$12^99",
        "$12<span style='position:relative;top:-6px;font-size:10px'>99</span>": "$12^99",
        "$12<small>99</small>": "$12 99",
        "<span style='margin-right:20px'>3</span><span>12 forks</span>": "3 12 forks",
        "<b style='display:inline-block;padding:9px'>3</b>12": "3 12",
        "Stars<span style='padding-left:6px'>Forks</span>": "Stars Forks",
        "1<b>23</b>4 CO<sub>2</sub> 1<sup>st</sup>": "1234 CO2 1st",
        "<b style='display:inline-block;margin:4px;transform:skewX(9deg)'>4</b>" * 2: "44",
    }
    page = await visit("".join(f"<p>{html}</p>" for html in cases))
    assert lines(page) == list(cases.values())


async def test_what_is_struck_out_is_marked(visit):
    page = await visit(
        """<p><del>$20</del> $10<p><span style='text-decoration:line-through'>$30</span>$15
        <p><a href=x>Mug <s>$8</s> $5</a><p><del><a href=y>Old</a></del>"""
    )
    assert page.text == "~~$20~~ $10 | ~~$30~~ $15 | Mug ~~$8~~ $5 | Old"
    assert page["Old"].states == ["struck out"]


async def test_closed_drawers_and_accordions_are_not_seen(visit):
    drawer = "<div style='position:absolute;top:0;right:0;width:200px;transform:translateX(100%)'>{}</div>"
    holder = "<div style='position:relative;height:50px;overflow:{}'>{}</div>"
    page = await visit(
        "<body style='overflow-x:hidden'>"
        + holder.format("hidden", drawer.format("<button>No</button>"))
        + holder.format("hidden", f"<div style='position:relative'>{drawer.format('No')}</div>")
        + drawer.format("No")
        + holder.format("auto", drawer.format("Scrolled to"))
        + holder.format("hidden", drawer.format("<b style='margin-left:-60px'>Handle</b>"))
        + "<div style='max-height:0;overflow:hidden;border:2px solid'>No <b>no</b></div>"
        + "<div style='height:20px;overflow:hidden;border:2px solid'>Open</div>"
    )
    assert page.text == "Scrolled to | Handle | Open"


async def test_hidden_parts_of_a_label_are_not_in_the_name(visit):
    page = await visit(
        """<label>Email <input><span style='visibility:hidden'>Invalid</span>
        <i style='opacity:0'>No</i></label>
        <p id=a style='visibility:hidden'>Post <b>code</b></p><input aria-labelledby=a>"""
    )
    assert page.text == "Email | Post code"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<tr><td rowspan=2>Mon<td>A<td>1<tr><td>B<td>2<tr><td>Tue<td>C<td>3",
            ["| Mon | A | 1", "| Mon | B | 2", "| Tue | C | 3"],
        ),
        (
            "<tr><th rowspan=2>Shop<th colspan=2>Sales<tr><th>Q1<th>Q2<tr><td colspan=2>Total<td>9",
            ["| Shop | Sales | Sales", "| Shop | Q1 | Q2", "| Total |  | 9"],
        ),
        (
            "<tr><td>a<td>b<td rowspan=0>z<tr><td>c<tbody><tr><td colspan=999>Note",
            ["| a | b | z", "| c |  | z", "| Note"],
        ),
        ("<tr><td rowspan=2 colspan=2>Both<td>1<tr><td>2", ["| Both |  | 1", "| Both |  | 2"]),
    ],
)
async def test_spanning_cells_keep_values_under_their_headers(visit, html, expected):
    assert lines(await visit(f"<table>{html}</table>")) == ["table:", *expected]


async def test_a_control_in_a_spanning_cell_is_offered_once(visit):
    page = await visit("<table><tr><td rowspan=2><a href=x>Mon</a><td>A<tr><td>B</table>")
    assert (page.text, page.controls) == ("Mon | A | Mon | B", [("link", "Mon")])


async def test_icons_say_what_their_labels_say(visit):
    page = await visit(
        f"""<table><tr><td><i class='fa fa-check' title=Enabled {ICON}></i><td title=Busy>
        <td><span aria-label='4 of 5 stars'><i {ICON}></i><i {ICON}></i></span></table>
        <p><span title=Monday>today</span><span title=Nothing></span><button>Save <i title=Disk {ICON}></i>"""
    )
    assert page.text == "Enabled | Busy | 4 of 5 stars | today | Save"


async def test_words_that_a_style_sheet_adds_are_read(visit):
    page = await visit(
        r"""<style>.out::after{content:" Sold \"out\""} .tag ::before{content:attr(data-is) ":"}
        .tip::after{content:"Tip";opacity:0} .dash::before{content:"-"}</style>
        <p class=out>Mug<p class=tag><b data-is=Size>L</b><p class="tip dash">Cup<p class=out>"""
    )
    assert page.text == 'Mug Sold "out" | Size: L | Cup | Sold "out"'


async def test_image_maps_and_objects_are_read(visit):
    page = await visit(
        """<img usemap=#m width=50 height=50 alt=Map>
        <map name=m><area href=n alt=North coords=0,0,50,50></map>
        <object data=inner type=text/html></object>""",
        inner="<button onclick='this.append(\" done\")'>Inside</button>",
    )
    assert page.controls == [("link", "North"), ("button", "Inside")]
    await page.click("Inside")
    assert "Inside done" in page.text


async def test_a_dialog_that_listens_for_clicks_is_no_control(visit):
    page = await visit(
        "<div style='position:fixed;inset:0'><div onmousedown=0>Sure? <button>Yes</button></div></div>"
    )
    assert (page.text, page.controls) == ("Sure? | Yes", [("button", "Yes")])
