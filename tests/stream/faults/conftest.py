import pytest
from tests.stream.faults.load import LONG, peak_megabytes


@pytest.fixture
def report(record_property):
    """In the long form, notes a row for the benchmarks, and holds the processes to their memory limit."""

    def report(fault, outcome, *processes):
        if LONG:
            peak = peak_megabytes(*processes)
            record_property("fault", (fault, outcome, peak))
            assert peak < 1000

    return report
