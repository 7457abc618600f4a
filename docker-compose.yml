name: garrison

x-garrison: &garrison
  build: .
  environment: &secrets
    GARRISON_TOKEN: ${GARRISON_TOKEN:?set it to a secret of at least 12 characters}
    GARRISON_PLAYER_SECRET: ${GARRISON_PLAYER_SECRET:-}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# The services of the profile `cluster`. Compose would ask for a required variable even without the
# profile, so these two are optional.
x-member: &member
  <<: *garrison
  profiles: [cluster]
  environment:
    <<: *secrets
    GARRISON_ADMIN_TOKEN: ${GARRISON_ADMIN_TOKEN:-}
    GARRISON_NATS: nats://garrison:${NATS_PASSWORD:-${GARRISON_TOKEN}}@nats:4222
  depends_on:
    nats:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 30s # to save in

services:
  server:
    <<: *garrison
    command: [serve, "${GARRISON_SCENARIO:-outpost}", --host=0.0.0.0, --data=/data]
    ports:
      - 127.0.0.1:7700:7700
      - 127.0.0.1:7701:7701
    volumes:
      - world:/data
    restart: unless-stopped
    stop_grace_period: 30s # to save in

  gateway:
    <<: *garrison
    command: [gateway, "server:7700", --host=0.0.0.0]
    ports: # each replica takes a free port of each range
      - 127.0.0.1:7710-7729:7700
      - 127.0.0.1:7730-7749:7701
    depends_on:
      server:
        condition: service_healthy
    healthcheck: &ready # unlike the image's own, this fails while there is no link to the world
      test:
        - CMD
        - python
        - -c
        - >-
          import http.client as h, os;
          c = h.HTTPConnection('127.0.0.1', int(os.environ['GARRISON_HTTP_PORT']));
          c.request('GET', '/readyz'); exit(c.getresponse().status != 200)
      interval: 5s
      timeout: 3s
      start_period: 60s
    restart: unless-stopped

  loadtest:
    <<: *garrison
    profiles: [loadtest]
    command:
      - loadtest
      - ${LOADTEST_TARGET:-server}:7700
      - --clients=${LOADTEST_CLIENTS:-50}
      - --seconds=${LOADTEST_SECONDS:-30}
      - --json
    environment:
      <<: *secrets
      GARRISON_LOADTEST_PLAYERS: ${LOADTEST_PLAYERS:-false}
    depends_on:
      server:
        condition: service_healthy
      gateway:
        condition: service_healthy
    healthcheck:
      disable: true

  nats: # only the other services reach it: it publishes no port
    image: nats:2.11-alpine
    profiles: [cluster]
    command:
      - --jetstream
      - --store_dir=/data
      - --addr=0.0.0.0
      - --port=4222
      - --http_port=8222
      - --user=garrison
      - --pass=${NATS_PASSWORD:-${GARRISON_TOKEN}}
    volumes:
      - nats:/data
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      timeout: 3s
      start_period: 60s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  harbour:
    <<: *member
    command: [serve, harbour, --name=harbour, --advertise=harbour, --host=0.0.0.0, --data=/data]
    volumes:
      - harbour:/data

  cellars:
    <<: *member
    command: [serve, cellars, --name=cellars, --advertise=cellars, --host=0.0.0.0, --data=/data]
    volumes:
      - cellars:/data

  cluster-gateway:
    <<: *member
    command: [gateway, --host=0.0.0.0]
    ports:
      - 127.0.0.1:7750:7700
      - 127.0.0.1:7751:7701
    depends_on:
      harbour:
        condition: service_healthy
      cellars:
        condition: service_healthy
    healthcheck: *ready

volumes:
  world:
  nats:
  harbour:
  cellars:
