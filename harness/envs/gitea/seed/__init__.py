"""The site's fixed contents, and putting them into a Gitea."""
