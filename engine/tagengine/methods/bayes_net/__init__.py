"""Bayesian-network token classifiers (Bouckaert, 2002), and the dynamic form that the paper proposes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Annotated, Self

import numpy as np
from msgspec import Meta

from tagengine.core.compiled import Array
from tagengine.core.explanation import Evidence
from tagengine.core.progress import Progress
from tagengine.core.task import Record, Task
from tagengine.features.decision_list import DecisionList
from tagengine.features.keys import TEXT_BITS, Vocabulary
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.tokens import Tokens
from tagengine.methods import calibration
from tagengine.methods.bayes_net import structure
from tagengine.methods.bayes_net.network import Classifier, Network
from tagengine.methods.bayes_net.states import UNKNOWN, States
from tagengine.methods.feature_model import FeatureModel
from tagengine.methods.linear import summed


class BayesNetOptions(Record, frozen=True):
    search: structure.Search = "k2"
    start: structure.Start = "naive"
    parents: Annotated[int, Meta(ge=0, le=20)] = 3
    dynamic: bool = True
    boundaries: bool = True
    alpha: Annotated[float, Meta(ge=1e-6, le=1e6)] = 0.1
    backoff: Annotated[float, Meta(ge=0, le=1e6)] = 30.0
    evidence_weight: Annotated[float, Meta(gt=0, le=1)] = 0.45


class BayesNet(FeatureModel[BayesNetOptions]):
    """Each slot of the extractor is a node, and the features seen in that slot are its values."""

    method = "bayes-net"
    options_type = BayesNetOptions
    selected_by = "wrapper"
    searched_options = MappingProxyType({"parents": (1, 2, 3), "evidence_weight": (0.3, 0.5, 1.0)})
    default_features = (
        *("shape", "shape@-1", "shape@1", "shape@-2", "shape@2", "gap", "gap@1", "tenth", "enclosure"),
        *("lexicon:cities", "lexicon:regions", "lexicon:countries", "lexicon:broad_classes@-1..1", "token"),
    )

    @cached_property
    def states(self) -> States:
        return States(self.task.labels, self.options.boundaries)

    @cached_property
    def values(self) -> list[Vocabulary]:
        return [
            Vocabulary(self.array(f"values{node}", np.uint64, None) if self.arrays else np.empty(0))
            for node in range(len(self.extractor.slots))
        ]

    @cached_property
    def network(self) -> Network:
        nodes = range(len(self.values) + 1)
        return Network(
            tuple(tuple(self.array(f"parents{node}", np.int64, None).tolist()) for node in nodes),
            (*(max(len(values), 1) for values in self.values), len(self.states)),
            tuple(self.array(f"table{node}", np.int32, None, None) for node in nodes),
        )

    @cached_property
    def classifier(self) -> Classifier:
        # In a dynamic network the class's own table gives way to the one with the previous class as parent.
        without = [len(self.values)] if self.options.dynamic else []
        return Classifier(self.network, self.options.alpha, self.options.backoff, np.float32, without)

    @cached_property
    def step_probabilities(self) -> Array:
        """P(state | previous class), where the last class is the start of a text."""
        counts = (
            self.array("steps", np.int64, len(self.states.inside) + 1, len(self.states)) + self.options.alpha
        )
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    @property
    def tokens_learned(self) -> int:
        return int(self.arrays["steps"].sum()) if self.arrays else 0

    def check(self) -> None:
        self.network.check()
        self.array("curve", np.float64, 2)
        if (self.arrays["steps"] < 0).any() or not self.step_probabilities.all():
            raise ValueError("it has negative counts")
        if self.options.dynamic and self.network.parents[-1]:
            raise ValueError("its network is dynamic, but its class has other parents")

    def under(self, decision_list: DecisionList) -> Self:
        narrowed = type(self)(self.task, decision_list, {})
        if self.arrays:
            kept = np.flatnonzero(np.isin(self.extractor.slots[:, 0], narrowed.extractor.accepted)).tolist()
            network = self.network.only([*kept, len(self.values)])
            stored = _stored([self.values[node] for node in kept], network, self.arrays["steps"])
            return type(self)(self.task, decision_list, stored | {"curve": self.arrays["curve"]})
        return narrowed

    def _keys(self, tokens: Tokens) -> Array:
        """Features that the list drops for every tag become one value of their node."""
        keys, extractor = self.extractor.keys(tokens), self.extractor
        if self.decision_list.looks_at_values:
            present = keys != 0
            groups, weights = self.decision_list.weights(extractor.templates, keys[present], self.task.tags)
            keys[present] = np.where(np.asarray(weights.any(axis=1))[groups], keys[present], 0)
        return np.where(keys, keys, TEXT_BITS)

    def codes(self, tokens: Tokens) -> Array:
        return _codes(self.values, self._keys(tokens))

    def runs(self, tokens: Tokens) -> TokenSpans:
        """Every token's class, as runs; the wrapper has label -1."""
        options, classifier = self.options, self.classifier
        evidence = summed(classifier.weights, classifier.rows(self.codes(tokens)), options.evidence_weight)
        log_steps = np.log(self.step_probabilities) * options.dynamic
        return self.states.decode(evidence, log_steps, tokens.bounds)

    def find(self, tokens: Tokens) -> TokenSpans:
        runs = self.runs(tokens)
        return calibration.applied(self.arrays["curve"].tolist(), runs.where(runs.label >= 0))

    def known_keys(self) -> Array:
        return np.concatenate([super().known_keys(), *(known.keys for known in self.values)])

    def evidence(self, tokens: Tokens, keys: Array, first: int, last: int, label: int) -> Iterator[Evidence]:
        """Each node's log-likelihood of the span's states, against the likeliest wrapper."""
        states, classifier = self.states, self.classifier
        weights = classifier.weights[
            classifier.rows(np.ascontiguousarray(self.codes(tokens)[:, first : last + 1]))
        ]
        own, wrappers = states.label_of.tolist().index(label), states.inside[states.label_of < 0]
        for step in range(last + 1 - first):
            rival = wrappers[weights[:, step, wrappers].sum(axis=0).argmax()]
            gains = weights[:, step, (states.inside if step else states.first)[own]] - weights[:, step, rival]
            by_node = (
                np.bincount(classifier.owners, gains, len(keys))[: len(keys)] * self.options.evidence_weight
            )
            yield from (Evidence(first + step, slot, 2 * label, gain) for slot, gain in enumerate(by_node))

    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        if self.arrays:
            return self._counted(data, task, self.network.parents) | {"curve": self.arrays["curve"]}
        arrays, curve = self._counted(data, task, None), np.array(calibration.IDENTITY)
        judged, rest = data.split(task, seed)
        if judged is not data:
            parents = BayesNet(task, self.decision_list, arrays).network.parents
            trial = BayesNet(task, self.decision_list, self._counted(rest, task, parents) | {"curve": curve})
            curve = calibration.fit(judged, trial.find(judged.tokens))
        return arrays | {"curve": curve}

    def _counted(self, data: Labelled, task: Task, parents: structure.Parents | None) -> dict[str, Array]:
        options, states = self.options, States(task.labels, self.options.boundaries)
        updating = bool(self.arrays)
        classes = states.of(data, updating)
        keys = self._keys(data.tokens)[:, classes != UNKNOWN]
        values = [known.extended(seen) for known, seen in zip(self.values, keys, strict=True)]
        codes = np.vstack([_codes(values, keys), classes[classes != UNKNOWN]]).astype(np.int32)
        sizes, steps = [*(max(len(each), 1) for each in values), len(states)], states.steps(data, updating)
        if updating:
            old = self.arrays["steps"]
            # Added states count as if the earlier examples had shown them just as often.
            times = np.ones(len(states), np.int64)
            times[old.shape[1] :] += round(old.sum() / max(steps.sum(), 1))
            steps *= times
            steps[[*range(len(old) - 1), -1], : old.shape[1]] += old
            return _stored(values, self.network.plus(codes, sizes, times[codes[-1]]), steps)
        parents = parents or structure.learn(
            codes, sizes, options.search, options.start, options.parents, options.alpha, options.dynamic
        )
        return _stored(values, Network.counted(parents, codes, sizes), steps)


def _codes(values: list[Vocabulary], keys: Array) -> Array:
    rows = [known.rows(seen) - 1 for known, seen in zip(values, keys, strict=True)]
    return np.array(rows, np.int32).reshape(keys.shape)


def _stored(values: list[Vocabulary], network: Network, steps: Array) -> dict[str, Array]:
    return {
        "steps": steps,
        **{f"values{node}": known.keys for node, known in enumerate(values)},
        **{f"parents{node}": np.array(above, np.int64) for node, above in enumerate(network.parents)},
        **{f"table{node}": table for node, table in enumerate(network.tables)},
    }
