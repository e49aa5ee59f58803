"""A task's models and the decisions about them, as `tagstream models` shows them."""

from __future__ import annotations

from collections.abc import Iterator

import click

from tagstream.cli.display.terminal import moment, print_table, printable
from tagstream.learning.status import Decision, HeldGroup, TaskStatus
from tagstream.runtime.wording import counted


def explained(decision: Decision) -> str:
    """The reason, and the scores that it does not already quote."""
    scores = [f"{comparison}." for comparison in decision.comparisons if not comparison.harmful]
    return " ".join([decision.reason, *scores])


def _held(task: str, group: HeldGroup) -> Iterator[str]:
    yield f"Held: {group.name}, {group.summary}."
    yield f"  Made from {moment(group.since)} to {moment(group.until)}."
    for each in group.examples:
        text = each.text if len(each.text) <= 60 else f"{each.text[:57]}..."
        yield f'  {each.id}: "{text}", {each.old} → {each.new or "no label"}'
    yield f"  To decide: tagstream models approve|reject {task} {group.name}"


def show(status: TaskStatus) -> None:
    headline = [f"{status.live} is live{' and pinned' * status.pinned}"]
    headline += [f"{status.waiting} is waiting for approval"] if status.waiting else []
    headline += [counted(status.corrections, "correction")]
    headline += [f"{counted(len(status.held), 'group')} held for a person"] if status.held else []
    click.echo(printable(f"{status.task}: {'; '.join(headline)}."))
    if status.trouble:
        click.echo(printable(status.trouble))
    if status.upgrade:
        click.echo(f"A better bundled model has arrived. To adopt it: tagstream models upgrade {status.task}")

    roles = dict.fromkeys(status.kept, "kept") | {status.base: "base", status.waiting: "waiting"}
    roles |= {status.live: "live", None: ""}
    rows = [
        (
            *(
                moment(each.timestamp),
                each.action,
                each.model or each.group or "",
                roles.get(each.model, "pruned"),
            ),
            *(each.by, explained(each)),
        )
        for each in status.history
    ]
    if rows:
        print_table(("when", "action", "model", "now", "by", "why"), rows)
    for group in status.held:
        click.echo("\n".join(map(printable, _held(status.task, group))))
    for model, audit in status.audited.items():
        reviewed = counted(audit.documents, "randomly sampled document")
        click.echo(printable(f"Audited: {model} has F1 {audit.f1:.1f} on {reviewed}."))
