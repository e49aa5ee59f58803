"""Does again what workers and the trainer did, outside their groups. See docs/operations.md."""
