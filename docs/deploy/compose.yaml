# Copy this beside the config folder and the .env that `sayso init` wrote.
services:
  sayso:
    image: sayso
    pull_policy: never  # You build it. Any image of this name in a registry is not ours.
    env_file: .env
    environment:
      SAYSO_DATABASE_URL: postgresql://sayso:${POSTGRES_PASSWORD:?Add it to .env}@postgres/sayso
    volumes:
      - ./config:/etc/sayso:ro
    ports:
      - 127.0.0.1:3009:3009
    depends_on:
      postgres: {condition: service_healthy}
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s  # Longer than limits.shutdown_seconds, so that calls can finish.
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Add it to .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, sayso]
      interval: 5s
    restart: unless-stopped

volumes:
  postgres:
