"""The steps that every document takes, and loading and training by name."""
