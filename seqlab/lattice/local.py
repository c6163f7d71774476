"""Local normalisation. The normaliser at a position depends only on the label before, so it joins that one's score."""

import math

import numpy as np

from seqlab.arrays import Array
from seqlab.lattice.chain import Chain, Lattice
from seqlab.native.kernel import helper, kernel
from seqlab.native.rows import combine_rows, row_maximum
from seqlab.native.simd import LANES, exp, load, store


def normalise_locally(lattice: Lattice) -> Lattice:
    """A lattice in which a path's score is the sum of log softmax(scores[t] + moves[label before]) along it."""
    scores, bounds, chain = lattice
    assert isinstance(chain, Chain)
    moves, _, _, _ = chain.histories
    # totals[t, i] = the sum over j of exp(moves[i, j] + scores[t + 1, j])
    totals, weights = np.ones_like(scores), np.empty_like(scores[:1])
    _totals(scores, bounds, moves, np.exp(np.minimum(chain.tables[1], 80)), weights, totals)
    scores -= np.log(totals, out=totals)
    return lattice


@kernel(microseconds=8)
def _totals(scores: Array, bounds: Array, moves: Array, arrivals: Array, weights: Array, totals: Array) -> None:
    n_labels, start = moves.shape[1], 0.0
    for s in range(len(bounds) - 1):
        for t in range(bounds[s], bounds[s + 1]):
            top = row_maximum(scores, t)
            for j in range(0, scores.shape[1], LANES):
                store(scores, t, j, load(scores, t, j) - top)
                store(weights, 0, j, exp(load(scores, t, j)))
            if t == bounds[s]:
                start = _log_total(scores, t, moves, n_labels)
                continue
            combine_rows(totals, t - 1, arrivals, None, weights[0], 0, n_labels)
            for i in range(scores.shape[1]):
                if i >= n_labels:
                    totals[t - 1, i] = 1
                elif not 1e-20 < totals[t - 1, i] < 1e20:  # Out of float32's range.
                    scores[t - 1, i] -= _log_total(scores, t, moves, i)
                    totals[t - 1, i] = 1
        for i in range(n_labels if bounds[s + 1] > bounds[s] else 0):
            scores[bounds[s], i] -= start


@helper
def _log_total(scores: Array, t: int, moves: Array, row: int) -> float:
    top, relative = -np.inf, 0.0
    for j in range(moves.shape[1]):
        top = max(top, scores[t, j] + moves[row, j])
    for j in range(moves.shape[1]):
        relative += math.exp(scores[t, j] + moves[row, j] - top)
    return top + math.log(relative)
