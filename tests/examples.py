"""Invented seminar notices, generated from a seed."""

import random
import re

from tagengine import Document, Example, Span, Task, values
from tagengine.core.results import Result
from tagstream.learning.corrections import Correction

NAMES = ["Ada Moreno", "Kenji Sato", "Lena Fischer", "Omar Haddad", "Priya Nair", "Tom Becker", "Ines Costa"]
ROOMS = ["Baker Hall", "North Wing", "Main Library", "Glass House"]
LAYOUTS = [
    "Speaker: {speaker}\nTime: {time}\nPlace: {room}\nAll are welcome",
    "A talk by {speaker} starts at {time} in {room} this week",
    "Please come to {room} at {time} to hear {speaker} on graphs",
]


def marked(markup, **fields):
    """An example from text with spans written as [label|text]."""
    text, spans = "", []
    for plain, label, inner in re.findall(r"([^[]*)(?:\[(\w+)\|([^]]*)\])?", markup):
        text += plain
        if label:
            spans.append(Span(len(text), len(text) + len(inner), label, inner))
            text += inner
    return Example(text, spans, **fields)


def notices(count, seed=0):
    chance = random.Random(seed)
    return [
        marked(
            chance.choice(LAYOUTS).format(
                speaker=f"[speaker|{chance.choice(NAMES)}]",
                time=f"[time|{chance.randint(1, 9)} {chance.choice(['am', 'pm'])}]",
                room=f"[room|{chance.choice(ROOMS)}]",
            ),
            id=f"{seed}-{number}",
        )
        for number in range(count)
    ]


def triples(spans):
    return [(span.start, span.end, span.label) for span in spans]


def share_right(model, examples):
    tagged = model.tag([example.text for example in examples])
    return sum(triples(a) == triples(b.spans) for a, b in zip(tagged, examples, strict=True)) / len(examples)


def corrections(examples, author="ann", time=10**12, task="notices"):
    return [
        Correction(
            task=task,
            id=example.id or example.text,
            text=example.text,
            spans=tuple(triples(example.spans)),
            labels=None,
            author=author,
            time=time,
        )
        for example in examples
    ]


def values_of(root, example):
    """As a task with that kind of values would give them."""
    task = Task(name="any", root=root, labels=tuple(dict.fromkeys(span.label for span in example.spans)))
    return values.of(Result(Document(example.text), task, "", list(example.spans)))
