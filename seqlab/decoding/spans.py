"""The spans of paths, and the probability of each as a whole."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, ranges, split
from seqlab.data.spans import Span, SpanLabels
from seqlab.lattice.chain import Lattice
from seqlab.lattice.inference import span_probabilities


class FoundSpans(NamedTuple):
    """Of a batch of sequences. Positions count through all of them."""

    labels: SpanLabels
    path: Array
    bounds: Array
    firsts: Array
    lasts: Array  # the position after each

    @classmethod
    def of(cls, labels: SpanLabels, path: Array, bounds: Array) -> FoundSpans:
        return cls(labels, path, bounds, *labels.edges(path, bounds))

    def listed(self, confidences: Sequence[float] | None = None) -> list[list[Span]]:
        """For each sequence."""
        if not len(self.firsts):
            return [[] for _ in self.bounds[1:]]
        origins = self.bounds[self.bounds.searchsorted(self.firsts, "right") - 1]
        kinds = self.labels.kinds.take(self.path[self.firsts]).tolist()
        places = (self.firsts - origins).tolist(), (self.lasts - origins).tolist()
        fields = zip(kinds, *places, confidences or repeat(None), repeat(None), repeat(None), strict=False)
        return split(list(map(tuple.__new__, repeat(Span), fields)), self.firsts.searchsorted(self.bounds))

    def probabilities(self, lattice: Lattice) -> Array:
        """That of a span's own labels, less the cases where a label before or after would make it longer."""
        labels, path, bounds, firsts, lasts = self
        if not len(firsts):
            return np.zeros(0)
        ends, alone = bounds.searchsorted(firsts, "right"), np.ones((len(firsts), 1), bool)
        # Each term takes one column of each of these: 0 for no further label, or else a label + 1.
        befores = np.concatenate([alone, labels.joins.T[path[firsts]] & (firsts > bounds[ends - 1])[:, None]], axis=1)
        afters = np.concatenate([alone, labels.joins[path[lasts - 1]] & (lasts < bounds[ends])[:, None]], axis=1)
        spans, before = befores.nonzero()
        picks, after = afters[spans].nonzero()
        spans, before = spans[picks], before[picks]
        starts = firsts[spans] - (before > 0)
        lengths = lasts[spans] + (after > 0) - starts
        runs, offsets = path[ranges(starts, lengths)], bounds_from(lengths)
        runs[offsets[:-1][before > 0]] = before[before > 0] - 1
        runs[offsets[1:][after > 0] - 1] = after[after > 0] - 1
        signs = np.where((before > 0) == (after > 0), 1, -1)
        return np.maximum(np.bincount(spans, signs * span_probabilities(lattice, starts, offsets, runs)), 0)
