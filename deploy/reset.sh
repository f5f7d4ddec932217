#!/bin/sh
# Recreates the sites that tasks change, or only those named. NOT RUN BY US; see docs/webarena.md.
set -eu
cd "$(dirname "$0")"
[ "$#" -gt 0 ] || set -- shopping shopping_admin reddit gitlab

# `up --force-recreate` would hand the old containers' anonymous volumes, changes and all, to the new ones.
docker compose rm --stop --force --volumes "$@"
docker compose up --detach "$@"
