"""Ranks a run's stored steps again, with no browser and no policy."""
