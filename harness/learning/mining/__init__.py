"""The recipes of `harness.mine`."""
