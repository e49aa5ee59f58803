"""What a worker does, as plain functions of a batch."""
