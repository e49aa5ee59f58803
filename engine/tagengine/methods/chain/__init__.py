"""A linear-chain conditional random field."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from types import MappingProxyType

import numpy as np

from tagengine.core.compiled import Array, padded
from tagengine.core.documents import Example
from tagengine.core.explanation import Evidence
from tagengine.core.progress import Progress
from tagengine.core.task import Task
from tagengine.features.keys import MAX_FEATURES, Vocabulary
from tagengine.features.labelled import Labelled, TokenSpans
from tagengine.features.tokens import BATCH, Tokens
from tagengine.methods import calibration
from tagengine.methods.chain import candidates, choice
from tagengine.methods.chain.training import ChainOptions, Parameters, descend, introduce, untaught
from tagengine.methods.decoder import BEGIN, END, INSIDE, ROLES, decode
from tagengine.methods.feature_model import FeatureModel
from tagengine.methods.linear import summed

_PLENTY_OF_TOKENS, _PLENTY_OF_CORRECTED_TOKENS = 10_000, 50_000
"""With more than this, features seen only once add size and no accuracy. Corrections need them for longer."""

_HELD_TOKENS = 300_000
"""A larger update extracts its features anew in each epoch, which costs time and saves memory."""

_FEATURES, _ADDED_FEATURES = 300_000, 100_000
"""An update keeps the commonest new features: enough to reach the first number, or else the second."""

_TRIAL_CORRECTIONS = 4_000  # enough to tune three numbers
_FOLDS, _LESSON = 3, 50  # the latter in examples at a time
_MAX_FIRMNESS = 7
_RECALL_BIASES = np.linspace(-2, 2, 9)


class Chain(FeatureModel[ChainOptions]):
    method = "chain"
    options_type = ChainOptions
    selected_by = "gradient"
    searched_options = MappingProxyType({"dropout": (0.2, 0.4, 0.6), "margin": (1.0, 2.5, 4.0)})
    default_features = (
        "bias",
        "token@-2..2",
        "shape@-2..2",
        *(f"{affix}{length}" for affix in ("prefix", "suffix") for length in (2, 3, 4)),
        "token@-1 & token",
        "token & token@1",
        "token@-1 & shape",
        "shape & token@1",
        "shape@-2 & shape@-1 & shape",
        "shape@-1 & shape & shape@1",
        "shape & shape@1 & shape@2",
        "gap & gap@1",
        "gap & shape & gap@1",
        "punctuation_before & punctuation_after",
        "enclosure",
        "tenth",
        "line_number",
        "line_head@-1..0",
        "heading",
        "mention & shape",
        "mention_head",
        "mention_cue",
        "lexicon:word_classes@-1..1",
        "lexicon:broad_classes@-1..1",
        "lexicon:cities",
        "lexicon:regions",
        "lexicon:countries",
    )
    line_features = (
        *("bias", "token", "word within 24", "word_shape within 16", "prefix3", "section"),
        *("first_word@-2..2", "second_word", "last_word@-1..1", "first_shape@-1..1", "last_shape@-2..1"),
        "first_word & second_word",
        "first_shape & second_shape & third_shape",
        "first_shape@1 & second_shape@1 & third_shape@1",
        "last_shape@-1 & first_shape & second_shape",
        "last_shape & first_shape@1 & second_shape@1",
        *("log_length@-2..2", "width@-1..1", "width & last_shape", "width@-1 & last_shape@-1"),
        *("digits@-1..1", "capitals@-1..1", "punctuation@-1..1", "capitals & punctuation"),
        *("nearby_digits", "nearby_capitals & nearby_punctuation"),
        *("nearby_capitals@-7 & nearby_punctuation@-7", "nearby_capitals@7 & nearby_punctuation@7"),
        *("recurrence@-2..2", "recurrence & log_length", "number_before & number_after"),
        *("number_before@1 & number_after@1", "number_before@-1 & number_after@-1"),
        *("indent & indent@-1", "gap & gap@1", "tenth", "line_number"),
        *("from_densest", "from_densest & tenth", "like_first@-1..1", "like_first & last_shape@-1"),
        *("first_shape & last_shape & log_length", "recurrence@-1 & recurrence & recurrence@1"),
        *("bold", "italic", "raised", "role", "font_size", "size_change@0..1", "page", "new_page@0..1"),
        *("page_tenth", "left_shift@0..1", "vertical_gap@0..1"),
        *("alignment & alignment@1", "spacing & spacing@1", "years"),
    )

    def check(self) -> None:
        labels = len(self.task.labels) + 1
        self.array("weights", np.int8, len(self.vocabulary) + 1, ROLES, padded(labels))
        self.array("unit", np.float32, 1)
        self.array("experience", np.float16, len(self.vocabulary) + 1)
        self.array("transitions", np.float32, 2, labels, labels)
        self.array("tuning", np.float64, 3)
        self.array("tokens", np.int64, 1)
        if "choice" in self.arrays:
            self.array("choice", np.float16, *choice.SHAPE)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.array("keys", np.uint64, None) if self.arrays else np.empty(0))

    def scores(self, tokens: Tokens, table: Array | None = None) -> Array:
        rows = self.extractor.rows(tokens, self.vocabulary, table)
        return summed(self.arrays["weights"], rows, self.arrays["unit"][0])

    def decoded(self, scores: Array, tokens: Tokens, recall_bias: float) -> TokenSpans:
        transitions = self.arrays["transitions"][0].copy()
        transitions[:, :-1] += recall_bias
        return decode(scores, transitions, tokens.bounds)

    def find(self, tokens: Tokens) -> TokenSpans:
        (recall_bias, *curve), table = self.arrays["tuning"], self.extractor.table(tokens)
        scores = self.scores(tokens, table)
        found = calibration.applied(curve, self.decoded(scores, tokens, recall_bias))
        if "choice" not in self.arrays or not self.task.single:
            return found
        return choice.applied(self._choice_weights, tokens, found, *self._candidates(tokens, table, scores))

    @cached_property
    def _choice_weights(self) -> Array:
        return np.asarray(self.arrays["choice"][0], np.float32)

    def _candidates(self, tokens: Tokens, table: Array, scores: Array) -> tuple[candidates.Candidates, Array]:
        labels = np.flatnonzero([label in self.task.single for label in self.task.labels])
        found = candidates.find(tokens, scores, labels, len(self.task.labels))
        marks = [row for row, (name, *_) in zip(table, self.extractor.columns, strict=True) if ":" in name]
        return found, candidates.features(tokens, found, marks)

    def _lessons(self, examples: Sequence[Example], task: Task) -> Iterator[choice.Lesson]:
        asked = [each for each in examples if any(map(each.covers, task.single))]
        for first in range(0, max(len(asked), 1), _LESSON):
            data = Labelled(asked[first : first + _LESSON], task)
            table = self.extractor.table(data.tokens)
            yield choice.lesson(data, *self._candidates(data.tokens, table, self.scores(data.tokens, table)))

    def _choosing(self, data: Labelled, task: Task, seed: int, progress: Progress) -> dict[str, Array]:
        """It must learn from a tagger that has not seen the examples, or it would trust it blindly."""
        if self.arrays:
            return choice.learned(self.arrays, self._lessons(data.examples, task), seed)
        folds = [
            zlib.crc32((each.id or each.text).encode(errors="replace")) % _FOLDS for each in data.examples
        ]
        lessons = list[choice.Lesson]()
        for fold in range(_FOLDS):
            own, rest = (
                [e for e, at in zip(data.examples, folds, strict=True) if (at == fold) == kept]
                for kept in (True, False)
            )
            lessons += Chain(
                task, self.decision_list, self.fitted(Labelled(rest, task), task, seed, progress)
            )._lessons(own, task)
        return choice.learned({}, lessons, seed)

    def known_keys(self) -> Array:
        return self.vocabulary.keys

    def evidence(self, tokens: Tokens, keys: Array, first: int, last: int, label: int) -> Iterator[Evidence]:
        """Against leaving the same tokens untagged."""
        weights = (
            self.arrays["weights"][self.vocabulary.rows(keys[:, first : last + 1])] * self.arrays["unit"]
        )
        gains = weights[:, :, INSIDE, label] - weights[:, :, INSIDE, len(self.task.labels)]
        gains[:, 0] += weights[:, 0, BEGIN, label]
        gains[:, -1] += weights[:, -1, END, label]
        for (slot, step), gain in np.ndenumerate(gains):
            closes = weights[slot, step, END, label] != 0 == weights[slot, step, BEGIN, label]
            yield Evidence(first + step, slot, 2 * label + int(closes), gain)

    def learn(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Mapping[str, Array]:
        if len(added := self._added(data)) and not (aware := data.aware_of(added[-1])).all():
            # Examples from before a label was added may call its spans something else, so they go first.
            earlier, later = (Labelled(list(compress(data.examples, kept)), task) for kept in (~aware, aware))
            halfway = Chain(task, self.decision_list, self.learn(earlier, task, seed, progress))
            return halfway.learn(later, task, seed, progress)
        mostly_new = len(data.tokens) > self.tokens_learned
        tuning = self._tune(data, task, seed, progress) if mostly_new else self.arrays["tuning"]
        chooser = self._choosing(data, task, seed, progress) if task.single else {}
        return self.fitted(data, task, seed, progress) | {"tuning": tuning} | chooser

    @property
    def tokens_learned(self) -> int:
        return int(self.array("tokens", np.int64, 1)[0]) if self.arrays else -1

    def fitted(self, data: Labelled, task: Task, seed: int, progress: Progress) -> dict[str, Array]:
        keys = map(self.extractor.keys, data.tokens.batches())
        plenty = _PLENTY_OF_CORRECTED_TOKENS if self.arrays else _PLENTY_OF_TOKENS
        limit = max(_FEATURES, len(self.vocabulary) + _ADDED_FEATURES) if self.arrays else MAX_FEATURES
        vocabulary = self.vocabulary.extended_by_batch(keys, 1 + (len(data.tokens) > plenty), limit)
        labels = len(task.labels)
        parameters = Parameters.of(self.arrays, len(vocabulary), labels, padded(labels + 1))
        # The more a model knows beside what it is shown, the more firmly it holds on to that.
        firmness = np.clip(self.tokens_learned / max(len(data.tokens), 1), 1, _MAX_FIRMNESS)
        for experience in (parameters.experience, parameters.transition_experience):
            experience += (firmness - 1) * (experience - 1)
        groups, by_tag = self.decision_list.weights(self.extractor.templates, vocabulary.keys, task.tags)
        # Scaling a feature by s scales both its gradient and its effect, so its weight moves by s squared.
        groups, scales = np.append(0, groups), _by_role(by_tag) ** 2
        large = self.arrays and len(data.tokens) > _HELD_TOKENS
        runs = data.tokens.runs(BATCH if large else len(data.tokens))
        rows = lru_cache(1)(lambda first, end: self._rows(data.tokens.only(first, end), vocabulary))
        if len(added := self._added(data)):
            free, own_scales, options = introduce(
                parameters, added, self._given(data)[added], len(data.tokens), scales, self.options
            )
            descend(free, data, runs, rows, (groups, own_scales), options, seed, progress)
        descend(parameters, data, runs, rows, (groups, scales), self.options, seed, progress)
        if not self.arrays:  # what a correction teaches is weak at first, and must be able to add up
            self._prune(parameters.weights[1:], vocabulary.keys, task)
        return parameters.arrays(vocabulary.keys) | {
            "tokens": np.array([max(self.tokens_learned, 0) + len(data.tokens)])
        }

    def _prune(self, weights: Array, keys: Array, task: Task) -> None:
        """Clears the weights that the list drops, now that their features' strength is known."""
        strengths = 100 * np.maximum(weights.max(axis=(1, 2)), -weights.min(axis=(1, 2)))
        for rows, decision_list in self.decision_list.by_strength(strengths):
            groups, by_tag = decision_list.weights(self.extractor.templates, keys[rows], task.tags)
            weights[rows] *= (_by_role(by_tag) > 0)[groups]

    def _rows(self, tokens: Tokens, vocabulary: Vocabulary) -> Array:
        """An array of tokens by slots."""
        rows, start = np.empty((len(tokens), len(self.extractor.slots)), np.int32), 0
        for batch in tokens.batches():
            rows[start : start + len(batch)] = self.extractor.rows(batch, vocabulary).T
            start += len(batch)
        return rows

    def _added(self, data: Labelled) -> Array:
        """The added labels that `data` is the first to show."""
        return np.intersect1d(untaught(self.arrays, data.covered.shape[1]), data.spans.label)

    def _given(self, data: Labelled) -> Array:
        """Counts of tokens, by their right label and the one that this model gives. The last is for none."""
        edge = data.covered.shape[1]
        given = [self.find(batch).by_token(len(batch), edge) for batch in data.tokens.batches()]
        counts = np.zeros((edge + 1, edge + 1))
        np.add.at(counts, (data.spans.by_token(len(data.tokens), edge), np.concatenate(given)), 1)
        return counts

    def _tune(self, data: Labelled, task: Task, seed: int, progress: Progress) -> Array:
        """The recall bias and the calibration curve, from a trial run with some examples held out."""
        judged, rest = data.split(task, seed, _TRIAL_CORRECTIONS if self.arrays else None)
        if judged is data:
            return np.array([0, *calibration.IDENTITY])
        trial = Chain(task, self.decision_list, self.fitted(rest, task, seed, progress))
        scores = trial.scores(judged.tokens)
        f1 = [judged.f1(trial.decoded(scores, judged.tokens, bias)) for bias in _RECALL_BIASES]
        # Smoothed, and held towards no bias, so as not to chase the noise of a small sample.
        doubt = 0.5 / np.sqrt(len(judged.spans.first) + 1) * _RECALL_BIASES**2
        bias = _RECALL_BIASES[1 + np.argmax(np.convolve(f1 - doubt, [1, 2, 1], "valid"))]
        return np.array([bias, *calibration.fit(judged, trial.decoded(scores, judged.tokens, bias))])


def _by_role(by_tag: Array) -> Array:
    """A list's weights for the tags, spread over the chain's roles."""
    opening, closing = by_tag[:, 0::2], by_tag[:, 1::2]
    labels = opening.shape[1]
    scales = np.zeros((len(by_tag), ROLES, padded(labels + 1)), np.float32)
    scales[:, BEGIN, :labels], scales[:, END, :labels] = opening, closing
    scales[:, INSIDE, :labels], scales[:, INSIDE, labels] = np.maximum(opening, closing), by_tag.max(axis=1)
    return scales
