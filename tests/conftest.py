from contextlib import AsyncExitStack
from functools import partial

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
async def browser():
    from harness.browser import Browser, BrowserSettings

    async with Browser(BrowserSettings()) as started:
        yield started


@pytest.fixture
async def serve():
    """`await serve(routes)` starts a server on loopback for this test and gives its base URL."""
    from tests.support import shop

    async with AsyncExitStack() as stack:
        yield partial(shop.serve, stack)


@pytest.fixture
async def scripted(serve):
    """`await scripted(script)` gives a `Model` and the `ModelServer` behind it."""
    from agent.models.providers import connect
    from agent.models.settings import ModelSettings
    from tests.support.model_server import ModelServer

    models = []

    async def start(script, server_options=None, **settings):
        server = ModelServer(script, **server_options or {})
        defaults = {"provider": "openai", "name": "scripted", "base_url": f"{await serve(server.routes)}/v1"}
        models.append(connect(ModelSettings(**defaults | settings), "policy"))
        return models[-1], server

    yield start
    for model in models:
        await model.close()
