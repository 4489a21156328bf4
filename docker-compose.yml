# `docker compose up`: Postgres, the API and a worker.
# `docker compose --profile scale up`: also replicas behind a proxy, another worker, NATS and consumers.
# docs/deployment.md has the rest.

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-tamiz: &tamiz
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    TAMIZ_SECRETS_DIR: /secrets
    TAMIZ_ENCODER: ${TAMIZ_ENCODER:-auto}
    TAMIZ_PUBLIC_URL: ${TAMIZ_PUBLIC_URL:-}
    TAMIZ_SMTP_URL: ${TAMIZ_SMTP_URL:-}
    TAMIZ_MAIL_FROM: ${TAMIZ_MAIL_FROM:-}
  volumes:
    - data:/data
    - models:/models
    - secrets:/secrets:ro
  depends_on:
    postgres:
      condition: service_healthy

x-api: &api
  <<: *tamiz
  command: [serve, --host, 0.0.0.0, --no-worker]
  networks:
    default:
      aliases: [replicas]

x-worker: &worker
  <<: *tamiz
  command: [worker]
  healthcheck:
    disable: true

x-after-secrets: &after-secrets
  secrets:
    condition: service_completed_successfully

services:
  secrets:
    build: .
    entrypoint: [sh, /make-secrets.sh, /secrets]
    network_mode: none
    healthcheck:
      disable: true
    volumes:
      - secrets:/secrets
      - ./deploy/make-secrets.sh:/make-secrets.sh:ro

  postgres:
    <<: *service
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: tamiz
      POSTGRES_PASSWORD_FILE: /secrets/postgres_password
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      # Over TCP, since the server that only sets the database up listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tamiz]
      interval: 3s
      retries: 40
    depends_on: *after-secrets

  api:
    <<: *api
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"]

  worker: *worker

  replica:
    <<: *api
    profiles: [scale]
    deploy:
      replicas: 2
    # So that the admin key always appears in the log of `api`.
    depends_on:
      api:
        condition: service_healthy

  extra-worker:
    <<: *worker
    profiles: [scale]

  proxy:
    <<: *service
    profiles: [scale]
    image: haproxy:3.0
    ports: ["127.0.0.1:${PROXY_PORT:-8080}:8080"]
    volumes:
      - ./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    depends_on: [api]

  nats:
    <<: *service
    profiles: [scale]
    image: nats:2.11
    command: [--config, /secrets/nats.conf, --jetstream, --store_dir, /data]
    ports: ["127.0.0.1:${NATS_PORT:-4222}:4222"]
    volumes:
      - nats:/data
      - secrets:/secrets:ro
    depends_on: *after-secrets

  consumer:
    <<: *worker
    profiles: [scale]
    command: [consume]
    deploy:
      replicas: 2
    depends_on:
      postgres:
        condition: service_healthy
      nats:
        condition: service_started

volumes:
  data:
  models:
  nats:
  postgres:
  secrets:
