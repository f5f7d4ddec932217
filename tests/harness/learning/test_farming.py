import json

from aiohttp import web

from agent.actions import Click
from harness.config.assembly import Assembly
from rankers.shaping import shaped, total
from tests.support.farmers import FARMERS, earned_by, nothing
from tests.support.runs import configure

_FRONT = """<a href=/spring>Spring list</a> <label><input type=checkbox>Archive</label>
<p>Filler</p>""" + "".join(f"<p>Row {number} of the archive's garden</p>" for number in range(300))


async def test_no_farmer_earns_more_than_doing_nothing(browser, serve, tmp_path):
    async def page(request):
        return web.Response(
            text=_FRONT if request.path == "/" else "<h1>Spring</h1>", content_type="text/html"
        )

    check = {"eval_types": ["string_match"], "reference_answers": {"exact_match": "12"}}
    url = await serve([web.get("/{path:.*}", page)])
    task = {"task_id": 0, "intent": 'Archive the list "Spring".', "start_url": url, "eval": check}
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    config = configure("+env=tasks", f"env.file={tmp_path}/tasks.json", "max_steps=5", "limits.repeats=9")
    env = Assembly(config, tmp_path, with_models=False).env
    async with env.open(browser, 0) as (task,):
        _, idle = await earned_by(nothing, env, task, browser, config, tmp_path)
        _, astray = await earned_by(lambda _: Click("gone"), env, task, browser, config, tmp_path)
        assert all(step.error for step in astray) and total(shaped(astray)) == total(shaped(idle))
        for farmer in FARMERS:
            _, played = await earned_by(farmer, env, task, browser, config, tmp_path)
            assert all(step.diff for step in played[:2]), farmer.__name__
            for length in (2, 3, 4, 5):
                assert total(shaped(played[:length])) <= total(shaped(idle[:length])) < 0, farmer.__name__
