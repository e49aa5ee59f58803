"""Finds the affiliations and references in a manuscript, and tags each with the model of its task."""

NAME = "manuscript"

TASKS = {"affiliation": "affiliations", "citation": "citations"}
"""The tasks that it stands in front of, by the root element of their items."""
