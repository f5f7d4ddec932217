"""The user's sites: where they are, how to sign in, and whether they work."""
