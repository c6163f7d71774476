"""Scores for span labels."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.matches import Matches
from seqlab.spans import Scheme, Span, span_matches

Paths = Sequence[Sequence[Any]]


def span_scores(gold: Paths, predicted: Paths, scheme: Scheme) -> dict[str, Any]:
    """By conlleval's rule, where a label that cannot continue a span starts one; and by the strict rule, where only
    spans that are well formed in the scheme count.
    """
    sides = gold, _counted(gold, predicted)
    wanted, found = (list(map(scheme.spans, paths)) for paths in sides)
    lenient = span_matches(wanted, found).scores()
    strict = span_matches(*([_well_formed(path, scheme) for path in paths] for paths in sides))
    right = [set(first).intersection(second) for first, second in zip(wanted, found, strict=True)]
    counts = [Counter(span.label for span in chain.from_iterable(each)) for each in (right, wanted, found)]
    return {
        **{name: lenient[name] for name in ("f1", "precision", "recall")},
        "f1_rule": "conlleval",
        "strict_f1": strict.f1,
        "scheme": scheme.name,
        "span_types": {
            kind: Matches(*(each[kind] for each in counts)).scores()
            for kind, _ in (counts[1] | counts[2]).most_common()
        },
    }


def span_units(gold: Paths, predicted: Paths, scheme: Scheme) -> Array:
    """The `Matches` of each sentence."""
    wanted, found = (map(set, map(scheme.spans, paths)) for paths in (gold, _counted(gold, predicted)))
    return np.array(list(map(Matches.of, wanted, found)))


def _counted(gold: Paths, predicted: Paths) -> Paths:
    """Tokens without a gold label count as outside on both sides."""
    return [
        ["O" if label is None else guess for label, guess in zip(labels, path, strict=True)] if None in labels else path
        for labels, path in zip(gold, predicted, strict=True)
    ]


def _well_formed(path: Sequence[Any], scheme: Scheme) -> list[Span]:
    spans = scheme.spans(path)
    proper = scheme.labels(spans, len(path))
    return [span for span in spans if list(path[span.first : span.last]) == proper[span.first : span.last]]
