"""One client for every language model, whoever serves it."""
