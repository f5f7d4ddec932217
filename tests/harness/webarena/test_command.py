import asyncio
import json
import os
import re
import sys

from tests.support.model_server import ModelServer, prompt_of


async def test_a_run_with_no_reset_stops_with_its_table_and_goes_on_by_code(
    sites, task_file, serve, tmp_path
):
    def policy(body):
        save = re.search(r"\[(\w+)\] button 'Save'", prompt_of(body))[1]
        action = "send_msg_to_user('done')" if "Saved" in prompt_of(body) else f"click('{save}')"
        return f"<action>{action}</action>"

    model, out = ModelServer(policy), tmp_path / "run"
    variables = {"REDDIT": sites["reddit"].url, "XDG_CACHE_HOME": str(tmp_path), "OPENAI_API_KEY": "unused"}
    variables["OPENAI_BASE_URL"] = await serve(model.routes) + "/v1"

    async def run(*extra):
        settings = [f"env.file={task_file}", "env.ids=401", "arms=[react,bo5]", f"out={out}", *extra]
        settings += ["models.policy.name=scripted", "models.ranker.name=scripted"]
        command = [sys.executable, "-m", "harness.run", "+env=webarena_lite", *settings]
        process = await asyncio.create_subprocess_exec(
            *command,
            env=os.environ | variables,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        output, _ = await process.communicate()
        return process.returncode, output.decode()

    status, output = await run()
    assert status != 0
    assert output.index("No reset is configured") < output.index("Results on") < output.index("need a reset")
    assert "Traceback" not in output

    sites.reset()
    status, output = await run(re.search(r"env\.reset\.done=\w+", output)[0])
    assert status == 0, output
    arms = json.loads((out / "summary.json").read_text())["arms"]
    assert [(arm["episodes"], arm["successes"]) for arm in arms.values()] == [(1, 1), (1, 1)]
    assert not any("test1234" in file.read_text() for file in out.glob("*.*"))
