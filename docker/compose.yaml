# Cubeyard on one machine, with PostgreSQL, Redis and MinIO. docs/production.md says how to start it.
name: cubeyard

services:
  cubeyard:
    image: cubeyard/platform:0.1.0
    build: {context: .., dockerfile: docker/platform.Dockerfile}
    init: true
    restart: unless-stopped
    stop_grace_period: 15s
    ports: ["${CUBEYARD_LISTEN:-127.0.0.1:8080}:8080"]
    environment:
      CUBEYARD_ADMIN_PASSWORD: ${CUBEYARD_ADMIN_PASSWORD:-}
      CUBEYARD_DATABASE_URL: postgresql://cubeyard:${POSTGRES_PASSWORD:?put it into docker/.env}@postgres/cubeyard
      CUBEYARD_BROKER_URL: redis://:${REDIS_PASSWORD:?put it into docker/.env}@redis:6379/0
      CUBEYARD_STORAGE_URL: s3://cubeyard:${MINIO_PASSWORD:?put it into docker/.env}@minio:9000/cubeyard?secure=false
      CUBEYARD_STORAGE_POD_ENDPOINT: ${CUBEYARD_STORAGE_POD_ENDPOINT:-}
      CUBEYARD_PUBLIC_URL: ${CUBEYARD_PUBLIC_URL:-}
      CUBEYARD_GATEWAY_URL: ${CUBEYARD_GATEWAY_URL:-}
      CUBEYARD_SOURCE_HOSTS: ${CUBEYARD_SOURCE_HOSTS:-}
      CUBEYARD_ALERT_HOSTS: ${CUBEYARD_ALERT_HOSTS:-}
      CUBEYARD_ALERT_CHAT_SERVICES: ${CUBEYARD_ALERT_CHAT_SERVICES:-}
      CUBEYARD_SMTP_URL: ${CUBEYARD_SMTP_URL:-}
      CUBEYARD_SMTP_FROM: ${CUBEYARD_SMTP_FROM:-}
    volumes: ["home:/var/lib/cubeyard"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      minio: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz')"]
      interval: 10s
      start_period: 60s

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: cubeyard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, because the server that makes the database at the first start listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cubeyard]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 30

  minio:
    # MinIO publishes no new images. Set MINIO_IMAGE to a build with its later security fixes.
    image: ${MINIO_IMAGE:-quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z}
    restart: unless-stopped
    command: [server, /data]
    ports: ["${MINIO_LISTEN:-127.0.0.1:9000}:9000"]
    environment:
      MINIO_ROOT_USER: cubeyard
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD}
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: ["minio:/data"]
    healthcheck:
      test: [CMD, mc, ready, local]
      interval: 2s
      retries: 30

volumes:
  home:
  postgres:
  minio:
