from tests.harness.running.conftest import open_shop  # noqa: F401
