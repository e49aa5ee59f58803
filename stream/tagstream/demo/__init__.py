"""The story that `tagstream demo` tells, against a real embedded service."""
