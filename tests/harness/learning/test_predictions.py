"""Which changes make a world model's kept predictions stale."""

from contextlib import AsyncExitStack

from harness.learning.evaluating.predictions import open_world_model
from tests.support.model_server import ModelServer


async def opened(spec, row="base"):
    async with AsyncExitStack() as stack:
        return await open_world_model(spec, ["rows", row], stack)


async def test_new_wording_asks_again_and_a_new_timeout_does_not(serve, tmp_path):
    model = {"provider": "vllm", "name": "scripted", "base_url": f"{await serve(ModelServer(str).routes)}/v1"}
    (wording := tmp_path / "system.txt").write_text("Predict.")
    spec = {"_target_": "world_model.WebWorld", "system_file": str(wording), "model": model}
    first = (await opened(spec)).fingerprint
    assert (await opened(spec | {"model": model | {"timeout": 7}})).fingerprint == first
    wording.write_text("Predict.")
    assert (await opened(spec)).fingerprint == first != (await opened(spec, "tuned")).fingerprint
    wording.write_text("Predict the next page.")
    assert (await opened(spec)).fingerprint != first
