"""The HTTP API. `server.serving` runs it, with the learning loop behind it. See docs/http.md."""
