# Airflow with Celery, Redis and PostgreSQL, running Moodvane's DAGs. `make docker/.env` writes the passwords.
name: moodvane

x-environment: &environment
  MOODVANE_DATABASE: postgresql://moodvane:${POSTGRES_PASSWORD:?run make docker/.env}@postgres/moodvane
  MOODVANE_INBOX: /inbox
  MOODVANE_TIMEZONE: ${MOODVANE_TIMEZONE:-UTC}
  MOODVANE_AIRFLOW_QUEUE: ${MOODVANE_AIRFLOW_QUEUE:-default}
  MOODVANE_AIRFLOW_POOL: ${MOODVANE_AIRFLOW_POOL:-default_pool}
  AIRFLOW__CORE__EXECUTOR: CeleryExecutor
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run make docker/.env}
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /data/.airflow-passwords.json
  AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run make docker/.env}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run make docker/.env}
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://moodvane:${POSTGRES_PASSWORD}@postgres/airflow
  AIRFLOW__CELERY__RESULT_BACKEND: db+postgresql+psycopg://moodvane:${POSTGRES_PASSWORD}@postgres/airflow
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run make docker/.env}@redis/0

x-moodvane: &moodvane
  image: moodvane
  build: { context: .., dockerfile: docker/Dockerfile }
  environment: *environment
  volumes:
    - home:/data
    - logs:/home/moodvane/airflow/logs
    - ${INBOX:-./inbox}:/inbox:ro
  init: true
  restart: unless-stopped
  depends_on:
    init: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: moodvane
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    configs:
      - { source: airflow-database, target: /docker-entrypoint-initdb.d/airflow.sql }
    volumes: [postgres:/var/lib/postgresql/data]
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, moodvane], interval: 5s, retries: 20 }
    restart: unless-stopped

  redis:
    image: redis:7.2
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}"]
    restart: unless-stopped

  init:
    <<: *moodvane
    command: [sh, -c, "airflow db migrate && airflow pools set gpu 1 'One scoring task on the GPU'"]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  api-server:
    <<: *moodvane
    command: [airflow, api-server]
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]

  scheduler:
    <<: *moodvane
    command: [airflow, scheduler, --skip-serve-logs]

  dag-processor:
    <<: *moodvane
    command: [airflow, dag-processor]

  worker: # a scoring task uses every core, so scale with more workers, not with concurrency
    <<: *moodvane
    command: [airflow, celery, worker, --concurrency, "2", --skip-serve-logs]

  gpu-worker:
    <<: *moodvane
    profiles: [gpu]
    image: moodvane:cuda
    build: { context: .., dockerfile: docker/Dockerfile, args: { TORCH: cuda } }
    command: [airflow, celery, worker, --queues, gpu, --concurrency, "1", --skip-serve-logs]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

configs:
  airflow-database:
    content: CREATE DATABASE airflow;

volumes:
  home:
  logs:
  postgres:
