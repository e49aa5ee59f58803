"""The learning loop, as folds over logs. Kafka and SQLite differ only in the `Store` they provide."""
