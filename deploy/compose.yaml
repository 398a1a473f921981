# The site, grading workers, PostgreSQL and Valkey. Put POSTGRES_PASSWORD and any FITMARK_ settings in deploy/.env.
name: fitmark

x-fitmark: &fitmark
  build:
    context: ..
    dockerfile: deploy/Containerfile
  env_file: .env
  environment:
    FITMARK_URL: ${FITMARK_URL:-}
    DATABASE_URL: postgresql://fitmark:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@database/fitmark
    CELERY_BROKER_URL: redis://broker:6379/0
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started
  restart: unless-stopped
  stop_grace_period: 20s
  pids_limit: 4096
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *fitmark
    # Only the TLS proxy on this machine should reach it.
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["site:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      start_period: 60s

  worker:
    <<: *fitmark
    command: [worker]

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: fitmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fitmark]
      interval: 2s
      retries: 30
    restart: unless-stopped

  broker:
    image: valkey/valkey:9.1
    # Jobs are kept in the database, so the broker need store nothing.
    command: [valkey-server, --save, ""]
    restart: unless-stopped

volumes:
  site:
  database:
