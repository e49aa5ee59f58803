"""Formats that are only written. `writers` lists them."""
