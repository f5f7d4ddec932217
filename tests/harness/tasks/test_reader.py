import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import SetupError
from harness.envs.tasks import TaskSelection, TaskSpec, load_tasks


def task(task_id=1, **changes):
    checks = {"eval_types": ["string_match"], "reference_answers": {"must_include": ["25"]}}
    return {"task_id": task_id, "intent": "Café?", "start_url": "http://shop.test/", "eval": checks} | changes


def page_check(**changes):
    return {
        "program_html": [{"url": "last", "locator": "", "required_contents": {"exact_match": "a"}} | changes]
    }


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("tasks") / "tasks.json"

    def write_and_load(content):
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return load_tasks(path)

    return write_and_load


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps([task(1), task(2)], ensure_ascii=False),
        json.dumps([task(1), task(2)], indent=2).replace("\n", "\r\n"),
        f"\ufeff\r\n{json.dumps(task(1))}\r\n\r\n{json.dumps(task(2))}\r\n \r\n",
        json.dumps([task("1"), task(" 2 ")]),
        json.dumps([task(1.0), task(2.0)]),
        json.dumps([task(1, storage_state=None, sites=None, note="mine", require_login=True), task(2)]),
        json.dumps([task(1, eval={"reference_answers": {"must_include": 25}}), task(2)]),
    ],
)
def test_every_spelling_loads_the_same(load, text):
    assert load(text) == load([task(1), task(2)])


def test_one_task_needs_no_list(load):
    assert load(json.dumps(task(), indent=2)) == load([task()])


def test_a_decimal_keeps_its_digits(load):
    (spec,) = load(json.dumps(task()).replace('"25"', "27.00"))
    assert spec.eval.reference_answers.must_include == ("27.00",)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"intent": None}, "intent: is missing"),
        ({"intent": " "}, "intent: is empty"),
        ({"start_url": "localhost:8000"}, "start_url: 'localhost:8000' must be a full URL"),
        ({"start_url": "http://a.test |AND| "}, "start_url: '' must be a full URL"),
        ({"require_rest": True}, "'require_rest' is not a field; did you mean 'require_reset'?"),
        ({"require_reset": "maybe"}, "require_reset: should be a valid boolean"),
        ({"geolocation": {"latitude": 1}}, "geolocation: is not supported"),
        ({"eval": []}, "eval: must be a JSON object"),
        ({"eval": {}}, "eval: has nothing to compare"),
        ({"eval": {"eval_types": ["page_image_query"]}}, "eval.eval_types[0]: should be 'string_match'"),
        (
            {"eval": {"eval_types": ["url_match"], "reference_url": ""}},
            "eval: url_match has nothing to compare",
        ),
        ({"eval": {"eval_types": ["program_html"]}}, "eval: program_html has nothing to compare"),
        ({"eval": {"reference_url": "/a |OR| "}}, "eval.reference_url: has an empty choice"),
        ({"eval": {"reference_url": "/a", "url_note": "CLOSE"}}, "eval.url_note: should be 'EXACT'"),
        (
            {"eval": {"reference_answers": {"one_of": ["a"]}}},
            "eval.reference_answers.one_of: is not a supported",
        ),
        (
            {"eval": {"reference_answers": {"must_include": []}}},
            "eval.reference_answers.must_include: is empty",
        ),
        (
            {"eval": {"reference_answers": {"fuzzy_match": [""]}}},
            "eval.reference_answers.fuzzy_match[0]: is empty",
        ),
        (
            {"eval": {"reference_answers": {"exact_match": None}}},
            "eval.reference_answers: has nothing to compare",
        ),
        ({"eval": page_check(locator="#total")}, "eval.program_html[0].locator: '#total' is not supported"),
        (
            {"eval": page_check(url="func:exit()")},
            "eval.program_html[0].url: 'func:exit()' is not a supported",
        ),
        (
            {"eval": page_check(url="func:shopping_get_latest_order_url(exit())")},
            "eval.program_html[0].url: ",
        ),
        (
            {"eval": page_check(required_contents={"exact_match": "a", "must_include": ["b"]})},
            "eval.program_html[0].required_contents: WebArena would read only one",
        ),
    ],
)
def test_a_wrong_task_is_named_with_its_field(load, changes, message):
    with pytest.raises(SetupError) as refusal:
        load([task(1), task(7, **changes)])
    (fault,) = str(refusal.value).splitlines()[1:]
    assert fault.startswith(f"  task 7: {message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([task(1), task("1")], "task 1: task_id: is a duplicate"),
        ([task(1), task(None)], "entry 2: task_id: is missing"),
        ([task(1), 5], "entry 2: must be a JSON object"),
        ([], "holds no tasks"),
        (" \n", "holds no tasks"),
        (json.dumps(task()) + "\n{oops}", "line 2 column 2"),
        ('{"task_id": 1, "task_id": 2}', "'task_id' is repeated"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_a_wrong_file_is_refused(load, content, message):
    with pytest.raises(SetupError, match=message):
        load(content)


def test_an_unreadable_file_is_refused(tmp_path):
    with pytest.raises(SetupError, match="No such file"):
        load_tasks(tmp_path / "none.json")
    (tmp_path / "wide.json").write_text(json.dumps(task()), "utf-16")
    with pytest.raises(SetupError, match="Save it as UTF-8"):
        load_tasks(tmp_path / "wide.json")


FIELDS = st.sampled_from(
    [
        "eval_types",
        "reference_answers",
        "reference_url",
        "program_html",
        "required_contents",
        "url",
        "fuzzy_match",
    ]
)
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "N/A", "url_match", "last", "http://[", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
)


@given(st.dictionaries(FIELDS, JUNK))
def test_any_checks_load_or_are_refused(load, checks):
    try:
        (spec,) = load(task(eval=checks))
    except SetupError as refusal:
        assert "task 1: eval" in str(refusal)
    else:
        assert spec.with_sites({}) == spec


def test_placeholders_are_filled_everywhere(load):
    checks = page_check(
        url="func:shopping_get_latest_order_url()",
        locator="document.getElementById('__NEXT_DATA__').outerText",
        required_contents={"must_include": ["__REDDIT__/f/tea"]},
    )
    written = task(start_url="__SHOPPING_ADMIN__/a |AND| __CRM__", eval=checks)
    assert load(written)[0].placeholders == {"__SHOPPING_ADMIN__", "__CRM__", "__REDDIT__", "__SHOPPING__"}

    urls = {
        "shopping": "http://s/",
        "SHOPPING_ADMIN": "http://s/admin/",
        "__REDDIT__": "http://r",
        "crm": "http://c",
    }
    spec = load(written)[0].with_sites(urls)
    assert (spec.placeholders, spec.start_urls, spec.shop_url) == (
        set(),
        ["http://s/admin/a", "http://c"],
        "http://s",
    )
    assert spec.eval.program_html[0].required_contents.must_include == ("http://r/f/tea",)


SPECS = [
    TaskSpec.model_validate(task(n, sites=sites))
    for n, sites in enumerate(["map", ["map", "wiki"], "shop", "map"])
]


@pytest.mark.parametrize(
    ("selection", "ids"),
    [
        ({}, "0123"),
        ({"ids": [3, "1"]}, "13"),
        ({"sites": ["Map"]}, "03"),
        ({"sites": ["map", "wiki"], "count": 2}, "01"),
    ],
)
def test_selection(selection, ids):
    assert "".join(spec.task_id for spec in TaskSelection(**selection).select(SPECS)) == ids


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"ids": [9]}, "env.ids names 9"),
        ({"sites": ["mop"]}, "map, wiki, shop"),
        ({"sites": ["wiki"]}, "No task"),
    ],
)
def test_a_selection_that_misses_is_refused(selection, message):
    with pytest.raises(SetupError, match=message):
        TaskSelection(**selection).select(SPECS)
