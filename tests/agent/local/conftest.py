import pytest

from agent.models.local import LocalBackend
from agent.models.local.conversion import cache
from agent.models.local.decoder import Decoder
from tests.agent.local.tiny_models import save_model


@pytest.fixture(scope="package")
async def smol():
    backend = LocalBackend("HuggingFaceTB/SmolLM2-135M-Instruct", threads=1)
    await backend.check()
    yield backend
    await backend.close()


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "models"


@pytest.fixture
def tiny(tmp_path, own_cache):
    return save_model(tmp_path / "tiny")


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each forward pass."""
    sizes = []
    forward = Decoder.forward

    def counted(self, context, new, wanted):
        sizes.append(len(new))
        return forward(self, context, new, wanted)

    monkeypatch.setattr(Decoder, "forward", counted)
    return sizes
