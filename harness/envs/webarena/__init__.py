"""WebArena-Lite: 165 tasks on the user's own deployment of WebArena's sites."""
