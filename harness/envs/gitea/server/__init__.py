"""Running Gitea."""
