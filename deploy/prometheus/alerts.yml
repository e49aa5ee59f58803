# docs/operations.md says what each alert means, and what to do.
groups:
  - name: tagstream-service
    rules:
      - alert: TagstreamNoWorkers
        expr: absent(up{job="tagstream-worker"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No worker is running.}

      - alert: TagstreamConsoleDown
        expr: absent(up{job="tagstream-console"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The console and HTTP API do not answer.}

      - alert: TagstreamRestarting
        expr: max by (job) (changes(process_start_time_seconds{job=~"tagstream-.+"}[30m])) >= 3
        labels: {severity: warning}
        annotations: {summary: "A process of {{ $labels.job }} keeps restarting."}

      # Without the floor, a few records on a quiet topic would look like hours of work.
      - alert: TagstreamFallingBehind
        expr: |
          sum by (topic) (max by (topic, partition) (tagstream_consumer_lag_records)) > 1000
          unless
          sum by (topic) (max by (topic, partition) (tagstream_consumer_lag_records))
            < 120 * sum by (topic) (rate(tagstream_record_latency_seconds_count[5m]))
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.topic }} holds over two minutes of work."}

      # A process finds a loss as it starts, so the counter may never have been seen at zero.
      - alert: TagstreamRecordsLost
        expr: |
          sum by (topic) (
            increase(tagstream_lost_records_total[1h]) > 0
            or (tagstream_lost_records_total > 0 unless last_over_time(tagstream_lost_records_total[1h] offset 1h))
          )
        labels: {severity: critical}
        annotations: {summary: "Records of {{ $labels.topic }} were deleted before they were read."}

      - alert: TagstreamManyRejections
        expr: |
          sum(increase(tagstream_rejections_total[15m])) >= 20
          and
          sum(increase(tagstream_rejections_total[15m])) > 0.05 * (
            sum(increase(tagstream_rejections_total[15m]))
            + (sum(increase(tagstream_documents_total[15m])) or vector(0))
            + (sum(increase(tagstream_corrections_total[15m])) or vector(0))
          )
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Over 5% of messages are rejected.}

      - alert: TagstreamTaggingFails
        expr: sum(increase(tagstream_rejections_total{reason="tagging_failed"}[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: Tagging a document raised an error.}

      - alert: TagstreamRequestsFail
        expr: sum(increase(tagstream_http_request_duration_seconds_count{code=~"5.."}[10m])) >= 5
        labels: {severity: warning}
        annotations: {summary: The HTTP API answers with server errors.}

  - name: tagstream-learning
    rules:
      - alert: TagstreamNoTrainer
        expr: absent(up{job="tagstream-trainer"} == 1) or max(tagstream_trainer_group_members) == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: No trainer is reading corrections.}

      - alert: TagstreamTrainerStuck
        expr: sum(increase(tagstream_trainer_rounds_total{job="tagstream-trainer"}[30m])) == 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The trainer finishes no rounds.}

      - alert: TagstreamRetrainingFails
        expr: sum by (task) (increase(tagstream_retrainings_total{outcome="fail"}[30m])) >= 2
        labels: {severity: warning}
        annotations: {summary: "Retraining {{ $labels.task }} keeps failing."}

      - alert: TagstreamCorrectionsHeld
        expr: max by (task) (tagstream_held_corrections) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Corrections to {{ $labels.task }} are waiting for a person."}

      - alert: TagstreamModelUnusable
        expr: sum by (task) (increase(tagstream_model_load_failures_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The released model of {{ $labels.task }} cannot be loaded."}

      - alert: TagstreamVersionsDiffer
        expr: count by (task) (count by (task, version) (tagstream_model_info)) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.task }} is served by different models."}

      - alert: TagstreamInputDrift
        expr: |
          sum by (task) (rate(tagstream_unseen_words_ratio_sum[1h]))
            / sum by (task) (rate(tagstream_unseen_words_ratio_count[1h]))
          > 0.1 + sum by (task) (rate(tagstream_unseen_words_ratio_sum[1d] offset 3h))
            / sum by (task) (rate(tagstream_unseen_words_ratio_count[1d] offset 3h))
          and sum by (task) (increase(tagstream_unseen_words_ratio_count[1h])) >= 100
        for: 30m
        labels: {severity: info}
        annotations: {summary: "Documents of {{ $labels.task }} hold more unseen words than before."}

      - alert: TagstreamAccuracyFell
        expr: |
          max by (task) (tagstream_audited_f1_ratio{models="live"})
            < max by (task) (tagstream_audited_f1_ratio{models="all"}) - 0.05
          and max by (task) (tagstream_audited_documents{models="live"}) >= 30
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The live model of {{ $labels.task }} does worse in audits than earlier ones."}

      - alert: TagstreamWeakTopic
        expr: max by (topic, kind) (tagstream_topic_weakness) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.topic }} can lose records: {{ $labels.kind }}."}
