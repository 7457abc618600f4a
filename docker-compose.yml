name: garrison

x-garrison: &garrison
  build: .
  environment:
    GARRISON_TOKEN: ${GARRISON_TOKEN:?set it to a secret of at least 12 characters}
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

  loadtest:
    <<: *garrison
    profiles: [loadtest]
    command:
      - loadtest
      - server:7700
      - --clients=${LOADTEST_CLIENTS:-50}
      - --seconds=${LOADTEST_SECONDS:-30}
      - --json
    depends_on:
      server:
        condition: service_healthy
    healthcheck:
      disable: true

volumes:
  world:
