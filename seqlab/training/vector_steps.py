"""Scores from word vectors, and AdaGrad's steps for their weights, with no attribute listed for each dimension."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.features.word_vectors import OFFSETS, WithVectors
from seqlab.native.kernel import helper, single, unsigned
from seqlab.native.simd import LANES, load, prefetch, splat, store
from seqlab.training.weights import Weights


class VectorRoom(NamedTuple):
    """For the words of the training data."""

    rows: Array  # each position's row of `values`
    values: Array  # float32
    directions: Array  # the values, each over its dimension's mean square
    sizes: Array  # of each row: its mean square, in units of each dimension's typical value
    weights: Array  # a view of the model's: a row for each dimension, for each offset in turn
    squares: Array  # for each offset, its summed squared gradients
    projected: Array  # for the words of one sequence, as `add_neighbours` takes them
    counting: Array  # 0, 1, 2 and so on

    @classmethod
    def make(cls, data: WithVectors, weights: Weights, longest: int) -> VectorRoom:
        used, rows, counts = np.unique(data.rows, return_inverse=True, return_counts=True)
        values, seen = data.values[used].astype(np.float32), (counts * (used > 0)).astype(np.float32)
        typical = np.maximum(seen @ values**2 / max(1, seen.sum()), 1e-12)
        directions, first = values / typical, weights.places[1, 0] if len(weights.places) else 1
        own, squares = weights.dense[first : first + data.n_attributes], np.full(len(OFFSETS), 3, np.float32)
        projected = np.zeros((longest + 1, len(OFFSETS) * own.shape[1]), np.float32)
        sizes = (directions * values).mean(axis=1)
        return cls(rows, values, directions, sizes, own, squares, projected, np.arange(longest + 1))


@helper
def add_neighbours(scores: Array, rows: Array, bounds: Array, folded: Array) -> None:
    """A word's row of `folded` has what it adds to the next position, to its own, and to the one before."""
    width = scores.shape[1]
    for t in range(bounds[-1]):
        for j in range(0, 3 * width, 2 * LANES):
            prefetch(folded, rows[t], j)
    for s in range(len(bounds) - 1):
        for t in range(bounds[s], bounds[s + 1]):
            for j in range(0, width, LANES):
                total = load(scores, t, j) + load(folded, rows[t], width + j)
                if t > bounds[s]:
                    total = total + load(folded, rows[t - 1], j)
                if t + 1 < bounds[s + 1]:
                    total = total + load(folded, rows[t + 1], 2 * width + j)
                store(scores, t, j, total)


@helper
def add_vector_scores(room: VectorRoom, first: int, length: int, scores: Array) -> None:
    size, width, weights = room.values.shape[1], scores.shape[1], room.weights
    for t in range(0, length, 2):  # Six sums at once hide the latency of an addition.
        one, other = room.values[room.rows[first + t]], room.values[room.rows[first + min(t + 1, length - 1)]]
        for j in range(0, width, LANES):
            a = b = c = d = e = f = splat(weights, 0)
            for k in range(size):
                x, y = splat(weights, one[unsigned(k)]), splat(weights, other[unsigned(k)])
                before, own, after = load(weights, k, j), load(weights, size + k, j), load(weights, 2 * size + k, j)
                a, b, c = a + before * x, b + own * x, c + after * x
                d, e, f = d + before * y, e + own * y, f + after * y
            for offset, (here, there) in enumerate(((a, d), (b, e), (c, f))):
                store(room.projected, t, offset * width + j, here)
                store(room.projected, t + 1, offset * width + j, there)
    add_neighbours(scores, room.counting, room.counting[: length + 1 : length], room.projected)


@helper
def update_vector_weights(
    room: VectorRoom, first: int, length: int, t: int, gradient: Array, square: float, weight: float, rate: float
) -> None:
    """From the gradient at position t, whose squared length is `square`. Each offset has one accumulator."""
    size = room.values.shape[1]
    for offset in range(max(0, 1 - t), min(3, length + 1 - t)):
        row = room.rows[first + t + offset - 1]
        if room.sizes[row] > 0:
            room.squares[offset] += weight * weight * square * room.sizes[row]
            step, direction = single(-rate * weight / np.sqrt(room.squares[offset])), room.directions[row]
            for j in range(0, gradient.shape[1], LANES):
                change = load(gradient, t, j) * step
                for k in range(size):
                    place = offset * size + k
                    store(room.weights, place, j, load(room.weights, place, j) + change * direction[unsigned(k)])
