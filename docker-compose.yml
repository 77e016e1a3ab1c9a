# Set the three variables in the environment or in .env; `openssl rand -hex 32` makes each.
services:
  postgres:
    image: postgres:17
    command: postgres -c shared_buffers=1GB -c work_mem=64MB -c max_wal_size=4GB -c random_page_cost=1.1
    shm_size: 1gb
    environment:
      POSTGRES_USER: pramana
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username pramana
      interval: 2s
      retries: 30
    restart: unless-stopped

  pramana:
    build: .
    environment:
      DATABASE_URL: postgres://pramana:${POSTGRES_PASSWORD}@postgres/pramana
      PRAMANA_ADMIN_KEY: ${PRAMANA_ADMIN_KEY:?set PRAMANA_ADMIN_KEY}
      PRAMANA_SECRET_KEY: ${PRAMANA_SECRET_KEY:?set PRAMANA_SECRET_KEY}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  postgres:
