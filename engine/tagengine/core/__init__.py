"""Documents, spans, tasks and results: what every other layer speaks of."""
