"""The defaults of a linear model that depend on its data. All were chosen on dev splits, or by cross-validation."""

from collections import Counter
from itertools import chain, compress
from typing import Any

import numpy as np

from seqlab.arrays import Array, bounds_of
from seqlab.data.corpus import words_of
from seqlab.data.shards import Shards
from seqlab.data.spans import Scheme
from seqlab.decoding.durations import Runs
from seqlab.decoding.head import Output
from seqlab.features.choice import residue_kind
from seqlab.models.training_data import TrainingData
from seqlab.profiles import Profile
from seqlab.training.examples import Examples
from seqlab.training.optimisers import Defaults

SPAN_DROPOUT = 0.1  # Spans rest more on single words than tags do.
# Which side of a membrane a loop is on shows only over whole proteins, which online training would cut up.
MEMBRANE = {"templates": "membrane", "c2": 60.0, "max_iter": 100, "temperature": 0.8}


def runs_of(data: TrainingData, output: Output) -> Runs:
    return Runs.of(data.targets(output.classes).whole("Learning durations").labels, bounds_of(data.sequences.parts[0]))


def membrane_labels(data: TrainingData, output: Output) -> list[Any]:
    """In proteins, those whose runs have a steady length."""
    if not data.shards.is_whole or residue_kind(data.head.sequences) != "protein":
        return []
    return [output.classes[label] for label in runs_of(data, output).steady_labels()]


def suited_temperature(n_tokens: int, n_words: int, has_spans: bool) -> float:
    """Online training on words is too sure of itself, and the more so the less it has seen.

    With only a few different words it sees each often, and is as sure as it should be.
    """
    excess = np.clip(0.13 + 0.15 * np.log10(200_000 / n_tokens), 0.1, 0.5) + 0.2 * has_spans
    return round(1 + float(excess) * min(1, n_words / 300), 2)


def online_defaults(data: TrainingData, output: Output, profile: Profile, examples: Shards[Examples]) -> Defaults:
    def margin() -> tuple[int, float]:
        scheme = output.scheme if profile.drops_features else None
        return recall_margin(scheme, data.sequences.parts[0], examples.parts[0].targets.labels, output.classes)

    dropout = 0.0 if not profile.drops_features else SPAN_DROPOUT if output.scheme else None
    return Defaults(profile.epochs(data.sizes["tokens"]), profile.pace, dropout, margin)


def recall_margin(scheme: Scheme | None, sequences: list[Any], labels: Array, classes: list[Any]) -> tuple[int, float]:
    """The id of O, and the margin by which training should make the words of spans beat it.

    Where those words seldom come back, as with names in tweets, a model would call most new ones O.
    """
    if scheme is None or scheme.outside not in classes or not isinstance(words_of(list(sequences[0][:1]))[0], str):
        return 0, 0.0
    outside = classes.index(scheme.outside)
    inside = (labels >= 0) & (labels != outside)
    words = list(map(str.lower, compress(chain.from_iterable(map(words_of, sequences)), inside.tolist())))
    tenths = (np.flatnonzero(inside) * 10 // len(labels)).tolist()
    spread = Counter(word for word, _ in set(zip(words, tenths, strict=True)))
    novelty = sum(spread[word] == 1 for word in words) / max(1, len(words))
    return outside, float(np.clip(5 * (novelty - 0.25), 0, 1.5))
