"""Tasks on a real, seeded Gitea that runs on this machine."""
