"""A sparse lattice in log space: only the labels that are possible at each position. It cannot underflow."""

import math
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.lattice.chain import Lattice
from seqlab.native.kernel import helper, kernel


class Trellis(NamedTuple):
    bounds: Array
    offsets: Array  # position t has the candidates offsets[t] to offsets[t + 1]
    labels: Array
    scores: Array
    moves: Array

    @classmethod
    def of(cls, lattice: Lattice) -> "Trellis":
        possible = lattice.scores > -np.inf
        labels = np.nonzero(possible)[1].astype(np.int32)
        scores, moves = lattice.scores[possible].astype(np.float64), lattice.chain.moves.astype(np.float64)
        return cls(lattice.bounds, bounds_from(possible.sum(axis=1)), labels, scores, moves)

    def posterior(self) -> tuple[Array, Array, Array]:
        """Log totals, marginals and expected move counts."""
        log_totals, ahead = np.zeros(len(self.bounds) - 1), np.empty(len(self.labels))
        marginals, counts = np.zeros((len(self.offsets) - 1, self.moves.shape[1])), np.zeros_like(self.moves)
        _posterior(self, ahead, log_totals, marginals, counts)
        return log_totals, marginals, counts


@helper
def _log_sum(trellis: Trellis, ahead: Array, source: int, t: int) -> float:
    top, relative = -np.inf, 0.0
    for c in range(trellis.offsets[t], trellis.offsets[t + 1]):
        top = max(top, trellis.moves[source, trellis.labels[c]] + trellis.scores[c] + ahead[c])
    if top == -np.inf:
        return top
    for c in range(trellis.offsets[t], trellis.offsets[t + 1]):
        relative += math.exp(trellis.moves[source, trellis.labels[c]] + trellis.scores[c] + ahead[c] - top)
    return top + math.log(relative)


@kernel()
def _posterior(trellis: Trellis, ahead: Array, log_totals: Array, marginals: Array, counts: Array) -> None:
    offsets, labels, moves = trellis.offsets, trellis.labels, trellis.moves
    start, stop = len(moves) - 2, len(moves) - 1
    for s in range(len(log_totals)):
        first, last = trellis.bounds[s], trellis.bounds[s + 1]
        if first == last:
            continue
        for t in range(last - 1, first - 1, -1):
            for c in range(offsets[t], offsets[t + 1]):
                ahead[c] = moves[stop, labels[c]] if t == last - 1 else _log_sum(trellis, ahead, labels[c], t + 1)
        log_totals[s] = _log_sum(trellis, ahead, start, first)
        if log_totals[s] == -np.inf:
            continue
        for c in range(offsets[first], offsets[first + 1]):
            marginals[first, labels[c]] = math.exp(
                moves[start, labels[c]] + trellis.scores[c] + ahead[c] - log_totals[s]
            )
        for t in range(first + 1, last):
            for b in range(offsets[t - 1], offsets[t]):
                if marginals[t - 1, labels[b]] > 0:
                    for c in range(offsets[t], offsets[t + 1]):
                        step = moves[labels[b], labels[c]] + trellis.scores[c] + ahead[c] - ahead[b]
                        flow = marginals[t - 1, labels[b]] * math.exp(step)
                        marginals[t, labels[c]] += flow
                        counts[labels[b], labels[c]] += flow
