name: garrison

x-garrison: &garrison
  build: .
  environment: &secrets
    GARRISON_TOKEN: ${GARRISON_TOKEN:?set it to a secret of at least 12 characters}
    GARRISON_PLAYER_SECRET: ${GARRISON_PLAYER_SECRET:-}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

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
    healthcheck: # unlike the image's own, this fails while there is no link to the world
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

volumes:
  world:
