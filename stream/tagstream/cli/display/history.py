"""A task's models and the decisions about them, as `tagstream models` shows them."""

from __future__ import annotations

from typing import Any

import click
import msgspec

from tagstream.cli.display.terminal import counted, moment, print_table, printable
from tagstream.learning.ledger import Ledger
from tagstream.learning.releases import Release


def summary(ledger: Ledger, task: str) -> dict[str, Any]:
    """Ready for JSON. Looking publishes nothing, so a task may have a live model and no history."""
    registry = ledger.registry
    state = registry.releases.states.get(task)
    kept = registry.kept(task, state) if state else []
    return {
        "task": task,
        "live": state.live.model.name if state else registry.starting[task].version,
        "base": state.base.name if state else registry.starting[task].version,
        "pinned": bool(state and state.pinned),
        "waiting": state.waiting.model.name if state and state.waiting and state.waiting in kept else None,
        "kept": list(dict.fromkeys(lineage.model.name for lineage in kept)),
        "corrections": len(ledger.corrections.catch_up().live(task)),
        "audits": {
            model: {
                "documents": documents,
                "precision": score.precision,
                "recall": score.recall,
                "f1": score.f1,
            }
            for (name, model), (documents, score) in ledger.audits().items()
            if name == task
        },
        "history": [_entry(release) for release in registry.releases.history if release.task == task],
    }


def _entry(release: Release) -> dict[str, Any]:
    made = release.lineage if release.action != "define" else None
    return {
        "time": moment(release.time),
        "action": release.action,
        "model": made and made.model.name,
        "corrections": made and made.corrections,
        "by": release.by,
        "reason": release.reason,
        "comparisons": msgspec.to_builtins(release.comparisons),
        "seconds": release.seconds,
    }


def explained(release: Release) -> str:
    """The reason, and the scores that it does not already quote."""
    scores = [f"{comparison}." for comparison in release.comparisons if not comparison.harmful]
    return " ".join([release.reason, *scores])


def show(ledger: Ledger, task: str) -> None:
    facts = summary(ledger, task)
    headline = [f"{facts['live']} is live{' and pinned' * facts['pinned']}"]
    headline += [f"{facts['waiting']} is waiting for approval"] if facts["waiting"] else []
    click.echo(printable(f"{task}: {'; '.join(headline)}; {counted(facts['corrections'], 'correction')}."))

    def standing(model: str | None) -> str:
        roles = (role for role in ("live", "waiting", "base") if facts[role] == model)
        return next(roles, "kept" if model in facts["kept"] else "pruned") if model else ""

    releases = [release for release in ledger.registry.releases.history if release.task == task]
    rows = [
        (
            *(entry["time"], entry["action"], entry["model"] or "", standing(entry["model"])),
            *(entry["by"], explained(release)),
        )
        for release, entry in zip(releases, facts["history"], strict=True)
    ]
    if rows:
        print_table(("when", "action", "model", "now", "by", "why"), rows)
    for model, audit in facts["audits"].items():
        reviewed = counted(audit["documents"], "randomly sampled document")
        click.echo(printable(f"Audited: {model} has F1 {audit['f1']:.1f} on {reviewed}."))
