# WebArena's sites, from the slim images that WebArena-Verified publishes.
# NOT RUN BY US: written from those images' Dockerfiles and documentation. docs/webarena.md has the steps.
#
# The sites' passwords are public, so they listen on loopback. To serve another machine, set SITES_BIND to
# an address of a private network, and SITES_HOST to the name by which that machine knows this one.
name: forelook-webarena

services:
  shopping:
    image: am1n3e/webarena-verified-shopping
    ports: ["${SITES_BIND:-127.0.0.1}:7770:80"]
    environment:
      WA_ENV_CTRL_EXTERNAL_SITE_URL: http://${SITES_HOST:-localhost}:7770

  shopping_admin:
    image: am1n3e/webarena-verified-shopping_admin
    ports: ["${SITES_BIND:-127.0.0.1}:7780:80"]
    environment:
      WA_ENV_CTRL_EXTERNAL_SITE_URL: http://${SITES_HOST:-localhost}:7780

  reddit:
    image: am1n3e/webarena-verified-reddit
    ports: ["${SITES_BIND:-127.0.0.1}:9999:80"]
    environment:
      WA_ENV_CTRL_EXTERNAL_SITE_URL: http://${SITES_HOST:-localhost}:9999

  gitlab:
    image: am1n3e/webarena-verified-gitlab
    ports: ["${SITES_BIND:-127.0.0.1}:8023:8023"]
    shm_size: 2gb
    environment:
      WA_ENV_CTRL_EXTERNAL_SITE_URL: http://${SITES_HOST:-localhost}:8023

  # These two need their data first, and start only with `--profile map`.
  wikipedia:
    profiles: [map]
    image: am1n3e/webarena-verified-wikipedia
    ports: ["${SITES_BIND:-127.0.0.1}:8888:8080"]
    volumes: ["${SITES_DATA:-./data}:/data:ro"]

  map:
    profiles: [map]
    image: am1n3e/webarena-verified-map
    platform: linux/amd64
    ports: ["${SITES_BIND:-127.0.0.1}:3000:8080"]
    environment:
      WA_ENV_CTRL_EXTERNAL_SITE_URL: http://${SITES_HOST:-localhost}:3000
    volumes:
      - tile_db:/data/database
      - routing_car:/data/routing/car
      - routing_bike:/data/routing/bike
      - routing_foot:/data/routing/foot
      - nominatim_db:/data/nominatim/postgres
      - nominatim_flatnode:/data/nominatim/flatnode
      - website_db:/var/lib/postgresql/14/main
      - tiles:/data/tiles
      - style:/data/style

# By the names under which `webarena-verified env setup init --site map` fills them.
volumes:
  tile_db: {name: webarena_verified_map_tile_db}
  routing_car: {name: webarena_verified_map_routing_car}
  routing_bike: {name: webarena_verified_map_routing_bike}
  routing_foot: {name: webarena_verified_map_routing_foot}
  nominatim_db: {name: webarena_verified_map_nominatim_db}
  nominatim_flatnode: {name: webarena_verified_map_nominatim_flatnode}
  website_db: {name: webarena_verified_map_website_db}
  tiles: {name: webarena_verified_map_tiles}
  style: {name: webarena_verified_map_style}
