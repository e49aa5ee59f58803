"""The long form of tests/stream/faults, and what it measures on the way."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import pytest

from benchmarks.pages import table

SUITE = Path(__file__).parent.parent / "tests" / "stream" / "faults"


class Rows(list[list[str]]):
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            for _, (fault, outcome, megabytes) in report.user_properties:
                self.append([fault, outcome, f"{report.duration:.0f} s", f"{megabytes} MB"])


def measure() -> str:
    os.environ["TAGSTREAM_FAULTS"] = "long"
    rows = Rows()
    if pytest.main([str(SUITE), "--verbose", "--tb=short", "--timeout=1200"], plugins=[rows]):
        sys.exit("A scenario failed, so nothing was written.")
    return table(["Fault", "Outcome", "Time", "Peak memory"], rows)
