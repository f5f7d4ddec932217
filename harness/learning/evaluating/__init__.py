"""The recipes of `harness.evaluate`."""
