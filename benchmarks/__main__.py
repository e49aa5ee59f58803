"""Measures the figures of docs/benchmarks.md, and writes them there: `python -m benchmarks [SECTION...]`."""

import sys
from importlib import import_module

from benchmarks.pages import hardware, write_section

SECTIONS = (
    "peer",
    "bundled",
    "flags",
    "worker",
    "workers",
    "fairness",
    "command",
    "interfaces",
    "formats",
    "scaling",
    "postings",
    "selection",
    "structure",
    "loop",
    "reviewers",
    "growth",
    "browsing",
    "manuscripts",
    "pdfs",
    "types",
    "faults",
)

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        if name not in SECTIONS:
            sys.exit(f"The sections are {', '.join(SECTIONS)}.")
        write_section("benchmarks.md", name, import_module(f"benchmarks.{name}").measure())
    write_section("benchmarks.md", "hardware", f"Measured on {hardware()}.")
