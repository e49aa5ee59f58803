import signal
import time

import pytest
from tests.stream.faults.load import (
    DEADLINE,
    LONG,
    MODEL,
    corrected,
    correction,
    document,
    flowing,
    is_drained,
    repeats,
)
from tests.stream.kafka.harness import until

QUICK_SECONDS = 15
"""An outage that must be survived. On a busy machine a restart takes longer, and then an exit will do."""

OUTAGES = {"restarted": (signal.SIGTERM, False)}
if LONG:
    OUTAGES |= {"killed and restarted": (signal.SIGKILL, False), "away for long": (signal.SIGTERM, True)}


@pytest.mark.parametrize("outage", OUTAGES)
def test_the_broker_goes_away_under_load(site, broker, report, outage):
    how, stays_away = OUTAGES[outage]
    site.run("topics", "--partitions=2")
    site.environment["TAGSTREAM_STALL_TIMEOUT"] = str(DEADLINE - 5)
    starts = {
        "tagstream_documents_total": lambda: site.worker(MODEL),
        "tagstream_corrections_total": lambda: site.trainer(MODEL, "--retrain-every=3600"),
    }
    services = {metric: start() for metric, start in starts.items()}
    leaving = site.worker(MODEL, *([] if LONG else ["--shutdown-timeout=2"]))
    with (
        flowing(site, "documents", document, 1000 if LONG else 200) as documents,
        flowing(site, "feedback", correction, 10) as corrections,
    ):
        for metric, service in [*services.items(), ("tagstream_documents_total", leaving)]:
            service.until(lambda s=service, m=metric: s.metric(m))
        began = time.monotonic()
        broker.stop(how)
        try:
            leaving.process.terminate()
            late = site.attempt("worker", MODEL, "--connect-timeout=1")
            assert late.exit_code == 1 and "connection refused" in late.stderr
            if stays_away:
                for service in services.values():
                    assert service.process.wait(began + DEADLINE - time.monotonic()) == 1
                    assert service.events()[-1]["level"] == "critical"
        finally:
            broker.start()
        back = time.monotonic()
        assert leaving.process.wait(DEADLINE) == 0 or "Shutdown took" in leaving.events()[-1]["message"]

        exits = 0
        for metric, service in services.items():
            if not resumes(service, metric):
                assert service.process.returncode == 1 and back - began > QUICK_SECONDS, service.events()
                exits, services[metric] = exits + 1, starts[metric]()  # as a supervisor would
                services[metric].wait_until_ready()
        recovery = time.monotonic() - back
    until(lambda: is_drained(site) and is_drained(site, "feedback", "trainers"))
    assert corrected(site) == corrections
    report(
        f"Broker {outage} ({back - began:.0f} s), under {len(documents):,} documents and "
        f"{len(corrections):,} corrections",
        f"{repeats(site, documents):,} repeated; {exits} of 2 exited 1; "
        f"at work {recovery:.0f} s after it was back",
        *(service.process for service in services.values()),
    )


def resumes(service, metric):
    """Waits for one or the other: True if it counts more, False if it exits."""
    try:
        before = service.metric(metric)
        return until(lambda: service.metric(metric) > before, DEADLINE)
    except (OSError, AssertionError):
        service.process.wait(1)
        return False


def test_workers_exit_with_the_cause_when_the_broker_stops_answering(site, broker):
    site.run("topics", "--partitions=1")
    site.run("send", input="Oslo, Norway\n" * 10)
    stalled = site.worker(MODEL, "--stall-timeout=6")
    stopped = site.worker(MODEL, "--shutdown-timeout=1")
    stalled.wait_until_ready()
    stopped.wait_until_ready()
    until(lambda: site.committed() == 10)

    broker.process.send_signal(signal.SIGSTOP)
    try:
        stopped.process.terminate()
        stalled.until(lambda: stalled.get("/readyz")[0] == 503)
        assert (stalled.process.wait(DEADLINE), stopped.process.wait(DEADLINE)) == (1, 1)
    finally:
        broker.process.send_signal(signal.SIGCONT)
    assert "No progress for 6 s" in stalled.events()[-1]["message"]
    assert "Shutdown took over 1 s" in stopped.events()[-1]["message"]
