"""Formats that are only read. `readers` lists them, and says how each is recognised."""
