"""A task's models and the decisions about them, as `tagstream models` shows them."""

from __future__ import annotations

import click

from tagstream.cli.display.terminal import counted, moment, print_table, printable
from tagstream.learning.standing import Decision, Standing


def explained(decision: Decision) -> str:
    """The reason, and the scores that it does not already quote."""
    scores = [f"{comparison}." for comparison in decision.comparisons if not comparison.harmful]
    return " ".join([decision.reason, *scores])


def show(standing: Standing) -> None:
    headline = [f"{standing.live} is live{' and pinned' * standing.pinned}"]
    headline += [f"{standing.waiting} is waiting for approval"] if standing.waiting else []
    headline += [counted(standing.corrections, "correction")]
    click.echo(printable(f"{standing.task}: {'; '.join(headline)}."))

    roles = dict.fromkeys(standing.kept, "kept") | {standing.base: "base", standing.waiting: "waiting"}
    roles |= {standing.live: "live", None: ""}
    rows = [
        (
            *(moment(each.timestamp), each.action, each.model or "", roles.get(each.model, "pruned")),
            *(each.by, explained(each)),
        )
        for each in standing.history
    ]
    if rows:
        print_table(("when", "action", "model", "now", "by", "why"), rows)
    for model, audit in standing.audited.items():
        reviewed = counted(audit.documents, "randomly sampled document")
        click.echo(printable(f"Audited: {model} has F1 {audit.f1:.1f} on {reviewed}."))
