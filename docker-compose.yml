# The whole system on one machine: see docs/operations.md.
#   docker compose up --detach --scale worker=3

x-tagstream: &tagstream
  build:
    context: .
    dockerfile: deploy/Dockerfile
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-process: &process
  <<: *tagstream
  init: true
  restart: unless-stopped
  stop_grace_period: 20s # over the 15 s that a process allows itself
  depends_on:
    topics: {condition: service_completed_successfully}
    secrets: {condition: service_completed_successfully}
  healthcheck:
    test:
      - CMD
      - python3
      - -c
      - import os, urllib.request; urllib.request.urlopen('http://127.0.0.1:%s/readyz' % os.environ['TAGSTREAM_PORT'])
    interval: 10s
    timeout: 5s
    start_period: 3m

x-settings: &settings
  TAGSTREAM_BROKER: kafka:19092
  TAGSTREAM_HOST: 0.0.0.0
  TAGSTREAM_PORT: "9464"

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    stop_grace_period: 1m
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      CLUSTER_ID: dGFnc3RyZWFtLWxvY2FsMQ
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 30s
      start_period: 2m

  topics:
    <<: *tagstream
    command: [topics]
    environment:
      TAGSTREAM_BROKER: kafka:19092
    depends_on:
      kafka: {condition: service_healthy}

  secrets:
    <<: *tagstream
    entrypoint: [sh, /opt/image/make-secrets.sh]
    command: [/secrets]
    volumes:
      - console-secrets:/secrets/console
      - prometheus-secrets:/secrets/prometheus
      - grafana-secrets:/secrets/grafana

  worker:
    <<: *process
    command: [worker]
    environment: *settings

  trainer:
    <<: *process
    command: [trainer]
    environment: *settings

  console:
    <<: *process
    command: [serve]
    environment:
      <<: *settings
      TAGSTREAM_PORT: "8000"
      TAGSTREAM_TOKENS_FILE: /secrets/console/tokens
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["console-secrets:/secrets/console:ro"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
      - prometheus-secrets:/secrets/prometheus:ro
    depends_on:
      secrets: {condition: service_completed_successfully}

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /secrets/grafana/password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tagstream.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
      - grafana-secrets:/secrets/grafana:ro
    depends_on:
      secrets: {condition: service_completed_successfully}

volumes:
  kafka:
  prometheus:
  grafana:
  console-secrets:
  prometheus-secrets:
  grafana-secrets:
