"""Settings, messages and child processes."""
