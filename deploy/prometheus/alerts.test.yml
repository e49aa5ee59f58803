# promtool test rules deploy/prometheus/alerts.test.yml
# Each test lists every alert that fires, so the healthy series beside the sick ones must stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: processes that are missing, down or restarting
    interval: 1m
    input_series:
      - {series: 'up{job="tagstream-worker", instance="a"}', values: 1x9 0x30}
      - {series: 'up{job="tagstream-worker", instance="b"}', values: 1x19 stale}
      - {series: 'up{job="tagstream-trainer"}', values: 1x19 0x20}
      - {series: 'up{job="tagstream-console"}', values: 1x19 0x20}
      - {series: 'process_start_time_seconds{job="tagstream-worker"}', values: 1x19 2+1x20}
      - {series: 'process_start_time_seconds{job="tagstream-trainer"}', values: 1x9 2x30}
    promql_expr_test:
      - {expr: &firing 'sum without (alertstate, severity) (ALERTS{alertstate="firing"})', eval_time: 19m}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="TagstreamNoWorkers"}', value: 1}
          - {labels: '{alertname="TagstreamNoTrainer"}', value: 1}
          - {labels: '{alertname="TagstreamConsoleDown"}', value: 1}
          - {labels: '{alertname="TagstreamRestarting", job="tagstream-worker"}', value: 1}

  - name: lag counts only above the floor, and only if it is much work
    interval: 1m
    input_series:
      - &worker {series: 'up{job="tagstream-worker"}', values: 1x400}
      - &trainer {series: 'up{job="tagstream-trainer"}', values: 1x400}
      - &console {series: 'up{job="tagstream-console"}', values: 1x400}
      - {series: 'tagstream_consumer_lag_records{topic="quiet", partition="0"}', values: 900x30}
      - {series: 'tagstream_record_latency_seconds_count{topic="quiet"}', values: 5x30}
      - {series: 'tagstream_consumer_lag_records{topic="fast", partition="0"}', values: 50000x30}
      - {series: 'tagstream_record_latency_seconds_count{topic="fast"}', values: 0+60000x30}
      - {series: 'tagstream_consumer_lag_records{topic="slow", partition="0"}', values: 50000x30}
      - {series: 'tagstream_record_latency_seconds_count{topic="slow"}', values: 0+6000x30}
      - {series: 'tagstream_consumer_lag_records{topic="stopped", partition="0"}', values: 600x30}
      - {series: 'tagstream_consumer_lag_records{topic="stopped", partition="1"}', values: 600x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TagstreamFallingBehind", topic="slow"}', value: 1}
          - {labels: '{alertname="TagstreamFallingBehind", topic="stopped"}', value: 1}

  - name: a trainer that is up but does not read, and losses found at start or later
    interval: 1m
    input_series:
      - *worker
      - *trainer
      - *console
      - {series: 'tagstream_trainer_group_members{group="trainers"}', values: 1x9 0x20 1x100}
      - {series: 'tagstream_lost_records_total{topic="whole"}', values: 0x130}
      - {series: 'tagstream_lost_records_total{topic="later"}', values: 0x19 7x110}
      - {series: 'tagstream_lost_records_total{topic="at start"}', values: _x20 7x110}
    promql_expr_test:
      - {expr: *firing, eval_time: 19m}
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="TagstreamNoTrainer"}', value: 1}
          - {labels: '{alertname="TagstreamRecordsLost", topic="later"}', value: 1}
          - {labels: '{alertname="TagstreamRecordsLost", topic="at start"}', value: 1}
      - {expr: *firing, eval_time: 90m}

  - name: a few rejections when idle, a small share when busy, and then real trouble
    interval: 1m
    input_series:
      - *worker
      - *trainer
      - *console
      - {series: 'tagstream_documents_total{task="a"}', values: 0x29 1000+1000x60}
      - {series: 'tagstream_rejections_total{reason="invalid_json"}', values: 0+1x29 40+10x29 500+200x30}
      - {series: 'tagstream_rejections_total{reason="tagging_failed"}', values: 0x74 1x15}
      - {series: 'tagstream_http_request_duration_seconds_count{code="422"}', values: 0+10x90}
      - {series: 'tagstream_http_request_duration_seconds_count{code="503"}', values: 0x59 1+1x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 29m}
      - {expr: *firing, eval_time: 59m}
      - expr: *firing
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="TagstreamManyRejections"}', value: 1}
          - {labels: '{alertname="TagstreamTaggingFails"}', value: 1}
          - {labels: '{alertname="TagstreamRequestsFail"}', value: 1}

  - name: training and releases
    interval: 1m
    input_series:
      - *worker
      - *trainer
      - *console
      - {series: 'tagstream_trainer_rounds_total{job="tagstream-trainer"}', values: 0+1x20 20x70}
      - {series: 'tagstream_retrainings_total{task="sick", outcome="fail"}', values: 0x20 1+1x70}
      - {series: 'tagstream_held_corrections{task="sick"}', values: 0x20 40x70}
      - {series: 'tagstream_held_corrections{task="well"}', values: 0x20 40x30 0x40}
      - {series: 'tagstream_model_load_failures_total{task="sick"}', values: 0x20 6+6x70}
      - {series: 'tagstream_model_load_failures_total{task="well"}', values: 0x15 1x75}
      - {series: 'tagstream_model_info{task="sick", version="1", instance="a"}', values: 1x90}
      - {series: 'tagstream_model_info{task="sick", version="2", instance="b"}', values: _x20 1x70}
      - {series: 'tagstream_model_info{task="well", version="3", instance="a"}', values: 1x90}
      - {series: 'tagstream_model_info{task="well", version="3", instance="b"}', values: 1x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m}
      - expr: *firing
        eval_time: 85m
        exp_samples:
          - {labels: '{alertname="TagstreamTrainerStuck"}', value: 1}
          - {labels: '{alertname="TagstreamRetrainingFails", task="sick"}', value: 1}
          - {labels: '{alertname="TagstreamCorrectionsHeld", task="sick"}', value: 1}
          - {labels: '{alertname="TagstreamModelUnusable", task="sick"}', value: 1}
          - {labels: '{alertname="TagstreamVersionsDiffer", task="sick"}', value: 1}

  - name: drift and accuracy need a change, and enough evidence
    interval: 1m
    input_series:
      - *worker
      - *trainer
      - *console
      - {series: 'tagstream_unseen_words_ratio_count{task="sick"}', values: 0+10x400}
      - {series: 'tagstream_unseen_words_ratio_sum{task="sick"}', values: 0+2x300 604+4x99}
      - {series: 'tagstream_unseen_words_ratio_count{task="steady"}', values: 0+10x400}
      - {series: 'tagstream_unseen_words_ratio_sum{task="steady"}', values: 0+5x400}
      - {series: 'tagstream_unseen_words_ratio_count{task="rare"}', values: 0+1x400}
      - {series: 'tagstream_unseen_words_ratio_sum{task="rare"}', values: 0x300 1+1x99}
      - {series: 'tagstream_audited_f1_ratio{task="sick", models="all"}', values: 0.9x400}
      - {series: 'tagstream_audited_f1_ratio{task="sick", models="live"}', values: 0.88x300 0.8x99}
      - {series: 'tagstream_audited_documents{task="sick", models="live"}', values: 40x400}
      - {series: 'tagstream_audited_f1_ratio{task="rare", models="all"}', values: 0.9x400}
      - {series: 'tagstream_audited_f1_ratio{task="rare", models="live"}', values: 0.5x400}
      - {series: 'tagstream_audited_documents{task="rare", models="live"}', values: 3x400}
    promql_expr_test:
      - {expr: *firing, eval_time: 300m}
      - expr: *firing
        eval_time: 390m
        exp_samples:
          - {labels: '{alertname="TagstreamInputDrift", task="sick"}', value: 1}
          - {labels: '{alertname="TagstreamAccuracyFell", task="sick"}', value: 1}

  - name: a topic that can lose records
    interval: 1m
    input_series:
      - *worker
      - *trainer
      - *console
      - {series: 'tagstream_topic_weakness{topic="sick", kind="replicas"}', values: 0x9 1x30}
      - {series: 'tagstream_topic_weakness{topic="sound", kind="replicas"}', values: 0x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="TagstreamWeakTopic", topic="sick", kind="replicas"}', value: 1}
