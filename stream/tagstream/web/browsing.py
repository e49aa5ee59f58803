"""Listing and searching corrections, what each changed, and who made them."""

from __future__ import annotations

import re
from datetime import date, datetime, time
from typing import Annotated, Any, get_args
from urllib.parse import unquote

import msgspec

from tagstream.learning import agreement, browsing
from tagstream.learning.browsing import Field, Standing
from tagstream.learning.corrections import Revision
from tagstream.learning.feedback import milliseconds
from tagstream.learning.model_store import Unavailable
from tagstream.web.endpoint import Call, Endpoint
from tagstream.web.errors import HttpError

SEARCH = "Tagstream-Search"
"""A header, because proxies log addresses and a search quotes users' text."""
MAX_SEARCH = 200
MAX_PAGE = 500
EXCERPT = 160
REVISIONS = 50


class Asked(msgspec.Struct, forbid_unknown_fields=True):
    task: str | None = None
    author: str | None = None
    state: Standing | None = None
    since: str = ""
    until: str = ""
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_PAGE)] = 50
    cursor: Annotated[str, msgspec.Meta(pattern=r"^-?[0-9]{1,19}\.[0-9]{1,19}$")] | None = None


class Listed(msgspec.Struct):
    """`text_id` names the text wherever an id is taken. `group` is the one in which it is held."""

    revision: str
    id: str
    text_id: str
    part_of: str | None
    task: str
    author: str
    timestamp: int
    state: Standing
    group: str | None
    excerpt: str


class Listing(msgspec.Struct):
    """`next` is the `cursor` of the following page. `states` counts the matches, whatever `state` is."""

    corrections: list[Listed]
    next: str | None
    total: int
    states: dict[Standing, int]


class Marked(msgspec.Struct):
    start: int
    end: int
    label: str
    text: str


class Changed(msgspec.Struct):
    old: Marked | None
    new: Marked | None


class Baseline(msgspec.Struct):
    """An earlier correction, or else the newest kept model that cannot have learned this one."""

    correction: Listed | None
    model: str | None
    spans: list[Marked]
    changes: list[Changed]


class Detail(msgspec.Struct):
    """`message` can be sent as feedback. `revisions` are the latest of the same text, newest first."""

    correction: Listed
    message: dict[str, Any]
    before: Baseline | None
    revisions: list[Listed]


def list_corrections(call: Call) -> Listing:
    """List or search corrections, newest first, in pages."""
    asked, search = _asked(call), unquote(call.request.headers.get(SEARCH, ""))
    if len(search) > MAX_SEARCH:
        raise HttpError(422, "invalid_field", f"A search may have {MAX_SEARCH} characters.")
    wanted = browsing.Filter(
        task=asked.task and call.known(asked.task), author=asked.author, state=asked.state, search=search
    )
    if asked.since:
        wanted.since = _moment("since", asked.since, time.min)
    if asked.until:
        wanted.until = _moment("until", asked.until, time.max)
    at, _, position = (asked.cursor or "").partition(".")
    before = (int(at), int(position)) if at else None
    found, states, has_more = browsing.page(call.service.learning.corrections, wanted, before, asked.limit)
    return Listing(
        [_listed(*each, search) for each in found],
        "{}.{}".format(*browsing.place(found[-1][0])) if has_more else None,
        states[asked.state] if asked.state else states.total(),
        {state: states[state] for state in get_args(Standing)},
    )


def _asked(call: Call) -> Asked:
    query = {name: value for name, value in call.request.query.items() if value}
    if not query.keys() <= set(known := Asked.__struct_fields__):
        detail = f"The parameters are: {', '.join(known)}. A search goes in the header {SEARCH}."
        raise HttpError(422, "invalid_field", detail)
    if query.get("state") not in (None, *get_args(Standing)):
        raise HttpError(422, "invalid_field", f"The states are: {', '.join(get_args(Standing))}.")
    try:
        return msgspec.convert(query, Asked, strict=False)
    except msgspec.ValidationError as error:
        raise HttpError(422, "invalid_field", f"{error}.") from None


def _moment(name: str, given: str, of_day: time) -> int:
    try:
        if given.isdigit():
            return int(given)
        if len(given) <= len("2030-01-31"):
            return milliseconds(datetime.combine(date.fromisoformat(given), of_day))
        return milliseconds(datetime.fromisoformat(given))
    except ValueError:
        detail = f"Give {name} as milliseconds since 1970, a date, or a time in RFC 3339 with + as %2B."
        raise HttpError(422, "invalid_field", detail) from None


def _listed(revision: Revision, state: Standing, search: str = "") -> Listed:
    own, group = revision.correction, revision.history.group("held")
    named = own.revision, own.id, own.ids[-1], own.part_of
    return Listed(*named, own.task, own.author, own.time, state, group, _excerpt(own.text, search))


def _excerpt(text: str, search: str) -> str:
    """Its opening, or the words around the first match."""
    found = search.strip() and re.search("|".join(map(re.escape, search.split())), text, re.IGNORECASE)
    start = found.start() - EXCERPT // 5 if found and found.start() > EXCERPT // 3 else 0
    words = " ".join(text[start : start + EXCERPT].split())
    return "…" * bool(start) + words + "…" * (start + EXCERPT < len(text))


def show_correction(call: Call) -> Detail:
    """One correction in full, with what it changed and the last 50 corrections of its text."""
    key = call.request.match_info["revision"]
    every = browsing.revisions_of(call.service.learning.corrections, key)
    for revision, state in every:
        if revision.correction.revision == key:
            latest = [_listed(*each) for each in reversed(every[-REVISIONS:])]
            before = _baseline(call, revision, every)
            return Detail(_listed(revision, state), revision.correction.message(), before, latest)
    raise HttpError(404, "unknown_correction", "There is no such correction. It may have been forgotten.")


def _baseline(call: Call, revision: Revision, every: list[tuple[Revision, Standing]]) -> Baseline | None:
    own, listed, version = revision.correction, None, None
    if earlier := browsing.preceding(revision, (each for each, _ in every)):
        listed = next(_listed(each, state) for each, state in every if each is earlier)
        fields = list(earlier.correction.spans)
    else:
        try:
            output = browsing.uninformed(call.service.learning.registry, revision)
        except Unavailable:
            output = None
        if not output:
            return None
        version, fields = output[0], [(span.start, span.end, span.label) for span in output[1]]

    def marked(field: Field) -> Marked:
        return Marked(*field, own.text[field[0] : field[1]])

    changes = [
        Changed(*(marked(each) if each else None for each in pair)) for pair in browsing.changes(fields, own)
    ]
    return Baseline(listed, version, [*map(marked, fields)], changes)


def reviewers(call: Call) -> list[agreement.Reviewer]:
    """Each author's count of corrections, and agreement with the others."""
    task = call.request.query.get("task")
    return agreement.reviewers(call.service.learning.corrections, call.known(task) if task else None)


ENDPOINTS = (
    Endpoint(
        "GET",
        "/v1/feedback",
        list_corrections,
        gives=Listing,
        query=Asked.__struct_fields__,
        headers=(SEARCH,),
    ),
    Endpoint("GET", "/v1/feedback/revisions/{revision}", show_correction, gives=Detail),
    Endpoint("GET", "/v1/reviewers", reviewers, gives=list[agreement.Reviewer], query=("task",)),
)
