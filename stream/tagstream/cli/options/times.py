"""--since and --until, in milliseconds. Both ends are inclusive."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from functools import partial

import click

from tagstream.learning.feedback import milliseconds


def _instant(of_day: time) -> Callable[[click.Context, click.Parameter, str | None], int | None]:
    def convert(_context: click.Context, _parameter: click.Parameter, value: str | None) -> int | None:
        if value is None:
            return None
        with suppress(ValueError):
            return milliseconds(datetime.combine(date.fromisoformat(value), of_day))
        with suppress(ValueError):
            given = datetime.fromisoformat(value)  # times are listed in whole seconds
            return milliseconds(given.replace(microsecond=given.microsecond or of_day.microsecond))
        raise click.BadParameter("expected a date or a time, such as 2025-03-01 or 2025-03-01T14:30+01:00.")

    return convert


since_option = partial(click.option, "--since", callback=_instant(time.min), metavar="WHEN")
until_option = partial(click.option, "--until", callback=_instant(time.max), metavar="WHEN")
