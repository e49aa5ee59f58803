"""Simulated reviewers. Each takes examples with their right spans, and does one kind of work on them."""

import random
from dataclasses import replace

from tests.examples import corrections, triples

import tagengine
from tagengine import Span
from tagengine.evaluation.scores import score
from tagstream.learning.groups import groups
from tagstream.learning.state import LearningState
from tagstream.learning.trainer import Trainer


def relabelled(examples, **labels):
    def moved(span):
        return Span(span.start, span.end, labels.get(span.label, span.label))

    return [replace(each, spans=list(map(moved, each.spans))) for each in examples]


def shuffled(examples, seed=0):
    chance = random.Random(seed)

    def mixed(spans):
        labels = chance.sample([span.label for span in spans], len(spans))
        return [Span(span.start, span.end, label) for span, label in zip(spans, labels, strict=True)]

    return [replace(each, spans=mixed(each.spans)) for each in examples]


def thinned(examples, share, seed=0):
    """With about that share of the spans left out."""
    chance = random.Random(seed)
    return [replace(each, spans=[s for s in each.spans if chance.random() >= share]) for each in examples]


def mistaken(model, examples):
    """Those that the model gets wrong."""
    found = model.tag([example.text for example in examples])
    return [
        each for each, spans in zip(examples, found, strict=True) if triples(spans) != triples(each.spans)
    ]


class Desk:
    """One task's loop in this process, with the service's defaults."""

    def __init__(self, store, model):
        self.task, self.time = model.task.name, 10**12
        self.learning = LearningState(store, {self.task: model})

    def send(self, examples, author="kim"):
        self.time += 60_000
        self.learning.accept(corrections(examples, author, self.time, self.task))

    def round(self):
        return [release.action for release in Trainer(self.learning).round()]

    def teach(self, examples, author="kim"):
        self.send(examples, author)
        return self.round()

    def approve(self):
        self.learning.decisions.approve(self.task, "admin")
        return self.round()

    @property
    def live(self):
        return tagengine.from_bytes(self.learning.registry.export(self.task))

    @property
    def held(self):
        """The corrections that are set aside."""
        found = groups(self.learning.corrections, self.task).values()
        return [each.correction for group in found for each in group.members]

    def f1(self, examples):
        return score(examples, self.live.predict([example.text for example in examples])).overall.f1
