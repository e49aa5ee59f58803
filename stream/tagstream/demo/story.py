"""Streams the samples, compares the methods, reads a paper, and teaches the citation model a new style."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

import msgspec

import tagengine
from tagengine import Example, InputError, OutageError, Span
from tagengine.core import bundled
from tagengine.core.bundled import samples
from tagengine.core.documents import shifted
from tagengine.evaluation.scores import score
from tagstream.demo.screen import Screen
from tagstream.runtime.settings import STARTING_MODELS

CORRECTIONS = 10
HOUSE_STYLE = {"date": "YR ", "journal": " / IN ", "title": " / TI ", "author": " / BY "}
_PATIENCE_SECONDS = 300


class Story:
    def __init__(self, address: str) -> None:
        self.address, self.screen = address, Screen()

    def call(self, path: str, body: object = None) -> Any:
        with closing(HTTPConnection(self.address.removeprefix("http://"))) as connection:
            connection.request(
                "GET" if body is None else "POST", path, None if body is None else msgspec.json.encode(body)
            )
            response = connection.getresponse()
            reply = msgspec.json.decode(response.read())
        if response.status >= 400:
            raise InputError(f"{path}: {reply['detail']}")
        return reply

    def tag(self, task: str, texts: Sequence[str]) -> list[list[Span]]:
        return [
            [Span(**span) for span in message["spans"]]
            for message in self.call(f"/v1/tag?task={task}", texts)
        ]

    def stream(self) -> None:
        for name in reversed(STARTING_MODELS):
            texts = samples(name)
            tagged = self.tag(name, texts)
            self.screen.heading(
                f"Streamed {len(texts)} sample {name}; {sum(map(len, tagged))} fields came back"
            )
            rows = [("chain", texts[0], tagged[0])]
            for method in ("bayes-net", "naive-bayes"):
                if bundled.model_path(name, method).exists():
                    rows.append((method, texts[0], tagengine.load(f"{name}:{method}").tag(texts[:1])[0]))
            self.screen.show(bundled.find(name), rows[::-1])

    def read(self, pdf: bytes) -> None:
        tagged = self.call("/v1/tag?task=manuscript", {"content": pdf})
        values, items = tagged["values"], {each["id"]: each for each in tagged["items"]}
        cited = [each for each in items.values() if each["task"] == "citations"]
        self.screen.heading(
            f"Read a manuscript from a PDF: {len(values['authors'])} authors, "
            f"{len(values['affiliations'])} affiliations and {len(cited)} references"
        )
        self.screen.say(values["title"])
        for author in values["authors"]:
            places = (items[id]["values"]["affiliations"][0] for id in author.get("affiliations", ()))
            names = "; ".join(name for each in places for name in each.get("institution", ()))
            self.screen.say(f"{author['given']} {author['family']}: {names}")
        start, end = cited[0]["start"], cited[0]["end"]
        spans = shifted((Span(**each) for each in tagged["spans"] if start <= each["start"] < end), -start)
        text = tagged["text"][start:end].replace("\n", " ")
        self.screen.show(bundled.find("citations"), [("reference 1", text, spans)])

    def teach(self) -> None:
        texts = samples("citations")
        examples = [_in_house_style(spans) for spans in self.tag("citations", texts)]
        examples = [example for example in examples if len(example.spans) > 2]
        taught, unseen = examples[:CORRECTIONS], examples[CORRECTIONS:]
        before = self.tag("citations", [example.text for example in unseen])

        self.screen.heading("A publisher's own style arrives, and someone corrects ten references")
        self.call(
            "/v1/feedback?task=citations", [{"text": each.text, "spans": each.spans} for each in taught]
        )
        old = self.call("/v1/models")["citations"]["live"]
        self.call("/v1/models/citations/retrain", {})
        with self.screen.console.status("Retraining"):
            decision = self._decision(old)
        self.screen.say(f"The gate: {decision}")

        after = self.tag("citations", [example.text for example in unseen])
        self.screen.show(
            bundled.find("citations"),
            [("before", unseen[0].text, before[0]), ("after", unseen[0].text, after[0])],
        )
        f1 = " to ".join(f"{score(unseen, spans).overall.f1:.0f}" for spans in (before, after))
        self.screen.say(
            f"On {len(unseen)} other references in that style, F1 went from {f1}, with no restart."
        )

    def _decision(self, old: str) -> str:
        """Waits for the trainer, and then for the service to tag with what it promoted."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            history = self.call("/v1/models")["citations"]["history"]
            decision = next((each for each in history if each["by"] == "trainer"), None)
            serving = self.call("/v1/tag?task=citations", {"text": "Ito, K. (2020). Tides."})["model"]
            if decision and (decision["action"] != "promote" or serving != old):
                return f"{decision['reason']} Model {serving} is live."
            time.sleep(0.25)
        raise OutageError("The trainer did not answer.")


def _in_house_style(spans: Sequence[Span]) -> Example:
    fields = {span.label: span.text for span in spans}
    text, moved = "", []
    for label, lead in HOUSE_STYLE.items():
        if label in fields:
            text += lead + fields[label]
            moved.append(Span(len(text) - len(fields[label]), len(text), label, fields[label]))
    return Example(text, moved)
