import pytest
from aiohttp import web

from agent.actions import Answer
from agent.errors import EvaluatorError, SiteError
from harness.envs.tasks import TaskSpec
from harness.guard import Rules
from harness.scoring import Evaluator
from harness.scoring.gathering import pages
from harness.scoring.gathering.pages import post_url
from harness.scoring.judging.flags import BROKEN_LOCATOR

TOKEN = "shop-token-1f3"
HOME = """<meta name="csrf-token" content="csrf-77aa"><title>Home of a site with a long title</title>
<input name="q" value="typed"><p>Some words come first, and then: salt &amp; pepper</p><i>pass-9 word</i>
<button onclick="setTimeout(() => this.textContent = 'opened', 50)">shut</button>"""
LATE = (
    "<h1></h1><script>fetch('/f/tea/7/').then(r => r.text()).then(t => document.body.innerHTML = t)</script>"
)
MEMBER = """<tr><td data-label="Account"><span class="gl-avatar-labeled-sublabel">@{}</span>
<td class="col-max-role"><span>{}</span>"""
MEMBERS = f"<table>{MEMBER.format('ada2', 'Owner')}{MEMBER.format('ada', 'Guest')}</table>"
HEADING = "document.querySelector('h1').outerText"


@pytest.fixture
async def site(serve):
    def page(path, text, status=200):
        async def handle(_):
            return web.Response(text=text, status=status, content_type="text/html")

        return web.get(path, handle)

    async def token(request):
        known = await request.json() == {"username": "admin", "password": "admin1234"}
        return web.json_response(TOKEN if known else {}, status=200 if known else 401)

    async def orders(request):
        assert request.headers["Authorization"] == f"Bearer {TOKEN}"
        assert request.query["searchCriteria[sortOrders][0][direction]"] == "DESC"
        return web.json_response({"items": [{"increment_id": "000000012"}]})

    async def reviews(_):
        return web.json_response(
            [{"nickname": name, "ratings": [{"percent": n}]} for name, n in [("a", 20), ("b", 80)]]
        )

    return await serve(
        [
            page("/", HOME),
            page("/late", LATE),
            page("/members", MEMBERS),
            page("/f/tea/7/", "<h1>The post</h1>"),
            page("/f/tea/7/title/comment/3", "<h1>A comment</h1>"),
            page("/sales/order/view/order_id/12/", "<h1>Order 12</h1>"),
            page("/down", "<h1>Sorry</h1>", 502),
            page("/down-empty", "", 500),
            page("/limited", "<h1>Slow down</h1>", 429),
            page("/gone-empty", "", 404),
            web.post("/rest/default/V1/integration/admin/token", token),
            web.get("/rest/V1/orders", orders),
            web.get("/rest/V1/products/B01/reviews", reviews),
        ]
    )


@pytest.fixture
async def score(browser, site):
    async def run(*checks, end="/", evaluator=None, base=site, **more):
        listed = [
            {"url": url, "locator": locator, "required_contents": {"must_include": ["x"]}, **dict(*rest)}
            for url, locator, *rest in checks
        ]
        task = {"task_id": 1, "intent": "Do it", "start_url": site, "eval": {"program_html": listed, **more}}
        spec = TaskSpec.model_validate(task).with_sites({"shopping": base})
        async with browser.session(Rules(origins=[site], hidden=["pass-9"])) as session:
            await session.open(base + end)
            return await (evaluator or Evaluator()).score(spec, session, Answer("done"))

    return run


def texts(score):
    return [reading["text"] for reading in score.evidence["readings"]]


async def test_locators_are_read_in_order_in_the_agents_tab(score, site):
    result = await score(
        ("last", "document.querySelector('[name=\"q\"').value"),
        ("last", "document.querySelector('input').required"),
        ("last", "document.querySelector('input').getAttribute('nothing')"),
        ("last", "[...document.querySelectorAll('input')].length"),
        ("last", HEADING),
        (
            "last",
            "document.querySelector('button').outerText",
            {"prep_actions": ["document.querySelector('button').click()"]},
        ),
        ("__SHOPPING__/late", HEADING),
        ("last", "document.location.pathname"),
        reference_url="__SHOPPING__/",
    )
    assert texts(result) == ["typed", "False", "None", "1", "", "opened", "The post", "/late"]
    assert result.evidence["url"] == f"{site}/"
    assert BROKEN_LOCATOR not in result.flags


async def test_the_helpers(score):
    result = await score(
        ("func:reddit_get_post_url('__last_url__')", HEADING),
        ("func:shopping_get_latest_order_url()", HEADING),
        ("__SHOPPING__/members", "func:gitlab_get_project_memeber_role(__page__, 'ada')"),
        ("last", "func:gitlab_get_project_memeber_role(__page__, 'bob')"),
        ("last", "func:shopping_get_sku_latest_review_author('B01')"),
        ("last", "func:shopping_get_sku_latest_review_rating('B01')"),
        end="/f/tea/7/title/comment/3?q=')+exit()+('",
    )
    assert texts(result) == ["The post", "Order 12", "Guest", "", "b", "80"]
    assert TOKEN not in result.model_dump_json()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/f/tea/7/a?b#c", "/f/tea/7/"),
        ("/f/tea/7", "/f/tea/7/"),
        ("/f/tea", "/f/tea"),
        ("/u/a/b/c", "/u/a/b/c"),
    ],
)
def test_post_urls(path, expected):
    assert post_url(f"http://forum.test{path}") == f"http://forum.test{expected}"


async def test_evidence_holds_no_token_or_password(score, site):
    result = await score(
        ("__SHOPPING__/", "", {"required_contents": {"must_include": ["salt & pepper"]}}),
        ("last", "document.querySelector('i').outerText", {"required_contents": {"must_include": ["word"]}}),
        reference_url="__SHOPPING__/",
        base=site.replace("//", "//me:url-secret@"),
        evaluator=Evaluator("webarena"),
    )
    assert result.value == 1
    assert [
        secret for secret in ("csrf-77aa", "url-secret", "pass-9") if secret in result.model_dump_json()
    ] == []


@pytest.mark.parametrize("path", ["/gone", "/gone-empty"])
async def test_a_missing_page_is_a_wrong_result(score, path):
    assert (
        await score((f"__SHOPPING__{path}", "", {"required_contents": {"must_include": ["gone"]}}))
    ).value == 0


@pytest.mark.parametrize(("path", "status"), [("/down", 502), ("/down-empty", 500), ("/limited", 429)])
async def test_a_failing_site_is_an_error(score, path, status):
    with pytest.raises(SiteError, match=f"{path} answered {status}"):
        await score((f"__SHOPPING__{path}", HEADING))


async def test_a_refused_shop_account_is_an_error(score):
    with pytest.raises(SiteError, match="answered 401"):
        await score(
            ("func:shopping_get_latest_order_url()", HEADING), evaluator=Evaluator(shop_admin=("a", "b"))
        )


async def test_a_locator_that_cannot_parse_is_flagged(score):
    assert BROKEN_LOCATOR in (await score(("last", "document.querySelector('h1'"))).flags


async def test_a_locator_that_never_ends_is_an_error(score, monkeypatch):
    monkeypatch.setattr(pages, "SCRIPT_SECONDS", 0.1)
    with pytest.raises(EvaluatorError, match="gave no text"):
        await score(("last", "document.title && new Promise(() => {})"))


async def test_a_check_may_expect_text_that_is_otherwise_concealed(score):
    check = (
        "last",
        "document.querySelector('i').outerText",
        {"required_contents": {"exact_match": "pass-9 word"}},
    )
    assert (await score(check, end="/?as=pass-9", reference_url="__SHOPPING__/?as=pass-9")).value == 1
