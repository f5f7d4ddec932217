import os

import pytest

from agent.errors import SetupError
from harness.envs.gitea.seed.cache import seeded_state
from harness.envs.gitea.server.binary import find_gitea


@pytest.fixture(scope="session")
def binary():
    try:
        return find_gitea()
    except SetupError as error:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
async def state(binary):
    return await seeded_state(binary)
