# See docs/hosting.md. The two secrets go in a .env file beside this one.
services:
  broker:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    # This machine only: tokens need TLS, so others come through a proxy such as deploy/nginx.conf.
    ports:
      - "127.0.0.1:8787:8787"
    environment:
      DATABASE_URL: postgres://broker@postgres/broker
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
      BROKER_ADMIN_TOKEN: ${BROKER_ADMIN_TOKEN:?choose a token of 24 characters or more}
      BROKER_PUBLIC_URL: ${BROKER_PUBLIC_URL:-}
      BROKER_ALERT_WEBHOOK: ${BROKER_ALERT_WEBHOOK:-}
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: broker
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
    volumes:
      - data:/var/lib/postgresql/data
    # Over TCP, which the server that runs during the first setup does not answer.
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=broker"]
      interval: 2s
      retries: 30

volumes:
  data:
