global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# The alerts and the dashboard rely on these job names.
scrape_configs:
  - job_name: tagstream-worker
    dns_sd_configs: # Compose's DNS gives one address for each replica
      - {names: [worker], type: A, port: 9464, refresh_interval: 15s}

  - job_name: tagstream-trainer
    static_configs:
      - targets: ["trainer:9464"]

  - job_name: tagstream-console
    authorization:
      credentials_file: /secrets/prometheus/token
    static_configs:
      - targets: ["console:8000"]
