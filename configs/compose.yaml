# A daemon, a broker and two workers. docs/workers.md explains it.
#
#   export ARCHIVE=/srv/recordings NATS_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f configs/compose.yaml up --build -d
#   docker compose -f configs/compose.yaml exec daemon indexd password
#   docker compose -f configs/compose.yaml exec daemon indexd models get
name: indexd

x-indexd: &indexd
  build: ..
  restart: unless-stopped
  depends_on: [nats]
  environment:
    INDEXD_NATS_URL: nats://indexd:${NATS_PASSWORD:?set it to letters and digits}@nats:4222

x-archive: &archive
  type: bind
  source: ${ARCHIVE:?set it to the folder of recordings}
  target: /archive
  read_only: true

services:
  nats:
    image: docker.io/library/nats:2
    # Its port is not published. Before you publish it for workers on other machines, set up TLS.
    command: [--jetstream, --store_dir, /data, --user, indexd, --pass, "${NATS_PASSWORD}"]
    restart: unless-stopped
    volumes: ["broker:/data"]

  daemon:
    <<: *indexd
    command: [serve, /archive]
    ports: ["127.0.0.1:7433:7433"]
    volumes: [*archive, "data:/data", "networks:/data/models"]

  worker:
    <<: *indexd
    command: [worker, /archive]
    volumes: [*archive, "networks:/data/models:ro"]
    read_only: true
    deploy:
      replicas: 2

volumes:
  data:
  networks:
  broker:
