"""How well a model tags."""
