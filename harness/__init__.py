"""The browser, environments, scoring, scheduling, records and commands."""
