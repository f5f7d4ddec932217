import pytest

from agent.actions import Click, Fill, GoBack
from agent.errors import SetupError
from agent.experience import Move
from agent.page import Node, Page
from agent.situation import Situation
from tests.support import forge
from world_model import Memory
from world_model.baselines import Constant
from world_model.memory import witness_of, write_memory


@pytest.fixture
def remember(tmp_path):
    def build(*moves, fallback=None):
        write_memory(tmp_path / "memory.jsonl", map(witness_of, moves), ["a test"], {})
        return Memory(tmp_path / "memory.jsonl", fallback)

    return build


async def ask(memory, repo, label, start=None):
    page = forge.page(repo, start, first_id=70)
    return await memory.predict(Situation("", page), forge.click(page, label))


async def test_recalls_this_very_element_in_full(remember):
    said = await ask(remember(forge.move("orchard/kiln", "Wiki")), "orchard/kiln", "Wiki")
    assert said == "Opens /orchard/kiln/wiki. Shows New in Wiki; Secret of nlik."


async def test_one_sibling_tells_only_where_the_link_leads(remember):
    memory = remember(forge.move("orchard/kiln", "Wiki"))
    assert await ask(memory, "harbor/ferry", "Wiki") == "Opens /harbor/ferry/wiki."


async def test_several_siblings_tell_what_they_have_in_common(remember):
    memory = remember(forge.move("orchard/kiln", "Wiki"), forge.move("summit/map", "Wiki"))
    assert await ask(memory, "harbor/ferry", "Wiki") == "Opens /harbor/ferry/wiki. Shows New in Wiki."


async def test_an_address_shows_the_same_page_under_another_name_but_keeps_its_own_words(remember):
    def linking(name, path):
        link = Node("link", name, "1", url=f"{forge.SITE}/kiln")
        return Page(f"{forge.SITE}{path}", "", Node("document", children=[link]))

    texts = [Node("text", each) for each in ("Old oven manual", *(f"Row {n}" for n in range(30)), "Glazes")]
    after = Page(f"{forge.SITE}/kiln", "", Node("document", children=texts))
    memory = remember(Move(linking("oven", "/"), Click("1"), after))
    said = await memory.predict(Situation("List the glazes.", linking("heater", "/tools")), Click("1"))
    assert said.startswith("Opens /kiln. Shows Glazes; Row 0") and "heater" not in said


@pytest.mark.parametrize("name", ["Help", "Billing"])
async def test_one_address_says_nothing_of_another(remember, name):
    def linking(name, path):
        return Page(
            forge.SITE, "", Node("document", children=[Node("link", name, "1", url=forge.SITE + path)])
        )

    after = Page(
        f"{forge.SITE}/invoices", "Due", Node("document", children=[Node("text", "Card ending 4242")])
    )
    memory = remember(Move(linking("Billing", "/invoices"), Click("1"), after))
    assert (
        await memory.predict(Situation("Find my card.", linking(name, "/manual")), Click("1"))
        == "Opens /manual."
    )


async def test_many_pages_of_one_repository_say_nothing_of_another(remember):
    memory = remember(
        *(forge.move("orchard/kiln", "Wiki", start) for start in (None, "Issues", "Pull Requests"))
    )
    assert "nlik" not in await ask(memory, "harbor/ferry", "Wiki", "Wiki")


@pytest.mark.parametrize("typed", ["tea", "${name} costs $5"])
async def test_what_is_typed_is_carried_over_as_text(remember, typed):
    def field(value):
        box = Node("textbox", "Price in $", "1", value, ("editable",))
        return Page("http://shop.test/", "", Node("document", children=[box]))

    memory = remember(Move(field(None), Fill("1", "mug"), field("mug")))
    said = await memory.predict(Situation("", field(None)), Fill("1", typed))
    assert said == f"Now textbox 'Price in $' value='{typed}'."


async def test_a_button_sends_what_the_form_holds_now(remember):
    def form(tag):
        nodes = [Node("textbox", "Tag", "1", tag, ("editable",)), Node("button", "Publish", "2")]
        return Page("http://shop.test/new", "", Node("document", children=nodes))

    listing = Node("document", children=[Node("text", "Published"), Node("text", "Release ochre")])
    memory = remember(Move(form("ochre"), Click("2"), Page("http://shop.test/all", "", listing)))
    said = [await memory.predict(Situation("", form(tag)), Click("2")) for tag in ("teal", None)]
    assert said == ["Opens /all. Shows Published; Release teal.", "Opens /all. Shows Published."]


async def test_says_when_it_does_not_know_and_then_falls_back(remember):
    known = forge.move("orchard/kiln", "Wiki")
    assert await ask(remember(known), "orchard/kiln", "Search") is None
    assert await remember(known).predict(Situation("", known.page), GoBack()) is None
    elsewhere = Page("http://other.test/orchard/kiln", "", known.page.root)
    assert await remember(known).predict(Situation("", elsewhere), known.action) is None
    assert await ask(remember(known, fallback=Constant("A guess.")), "orchard/kiln", "Search") == "A guess."


async def test_a_file_saved_by_an_editor_is_the_same_memory(remember, tmp_path):
    memory, file = remember(forge.move("orchard/kiln", "Wiki")), tmp_path / "memory.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert Memory(file).source == memory.source
    assert await ask(Memory(file), "orchard/kiln", "Wiki") == await ask(memory, "orchard/kiln", "Wiki")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        ("", "not a memory"),
        ("{}", "not a memory"),
        ('{"format": 99}', "newer Forelook"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, content, message):
    if content is not None:
        (tmp_path / "m").write_text(content)
    with pytest.raises(SetupError, match=message):
        Memory(tmp_path / "m")


async def test_a_site_at_another_address_is_known_by_its_name(tmp_path):
    def linking(site):
        return Page(site, "", Node("document", children=[Node("link", "Kiln", "1", url=f"{site}/kiln")]))

    after = Page("http://a.test:1/kiln", "", Node("document", children=[Node("text", "Glazes")]))
    witness = witness_of(Move(linking("http://a.test:1"), Click("1"), after))
    write_memory(file := tmp_path / "memory.jsonl", [witness], ["a test"], {"pottery": "http://a.test:1"})
    unaware, told = Memory(file), Memory(file, site="pottery")
    moved = Situation("", linking("http://b.test"))
    assert await unaware.predict(moved, Click("1")) is None
    assert await told.predict(moved, Click("1")) == "Opens /kiln. Shows Glazes."
    with pytest.raises(SetupError, match="no site poetry, but pottery"):
        Memory(file, site="poetry")
