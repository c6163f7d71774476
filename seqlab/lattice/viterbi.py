"""The best path through each sequence of a lattice."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import NoPathError
from seqlab.lattice.chain import Chain, Lattice
from seqlab.native.kernel import helper, kernel, unsigned
from seqlab.native.rows import row_maximum
from seqlab.native.simd import (
    LANES,
    lanes_above,
    lanes_at_least,
    largest,
    load,
    lowest_bit,
    maximum,
    splat,
    store,
    where_above,
)


class BestPaths(NamedTuple):
    labels: Array  # one a position
    scores: Array  # one a sequence


class Search(NamedTuple):
    """Working space for one sequence at a time, under moves that keep changing."""

    stale: Array  # the labels whose moves have changed
    arrivals: Array  # as in `Chain.tables`
    extremes: Array
    best: Array
    live: Array
    bounds: Array
    total: Array

    @classmethod
    def make(cls, longest: int, moves: Array) -> Search:
        n = len(moves) - 2
        arrivals, extremes, best = (np.full((rows, moves.shape[1]), -np.inf, moves.dtype) for rows in (n, 2, longest))
        return cls(np.ones(n, bool), arrivals, extremes, best, np.empty(n, np.int32), np.zeros(2, int), np.empty(1))


def viterbi(lattice: Lattice) -> BestPaths:
    scores, bounds, chain = lattice
    assert isinstance(chain, Chain)
    paths = BestPaths(np.empty(len(scores), np.int32), np.empty(len(bounds) - 1))
    best, live = np.empty_like(scores), np.empty(chain.n_labels, np.int32)
    impossible = _viterbi(scores, bounds, chain.tables, best, live, *paths)
    if impossible >= 0:
        raise NoPathError(impossible)
    return paths


@helper
def find_best_paths(
    scores: Array,
    bounds: Array,
    chain: tuple[Array, Array, Array],
    best: Array,
    live: Array,
    path: Array,
    totals: Array,
) -> int:
    """Returns the first sequence that has no path, or -1."""
    moves, arrivals, extremes = chain
    start, stop = len(moves) - 2, len(moves) - 1
    for s in range(len(bounds) - 1):
        first, last = bounds[s], bounds[s + 1]
        totals[s] = 0.0
        if first == last:
            continue
        for j in range(0, scores.shape[1], LANES):
            store(best, first, j, load(scores, first, j) + load(moves, start, j))
        if scores.shape[1] == LANES:
            totals[s] = _follow_few(scores, first, last, moves, best, path)
            if totals[s] == -np.inf:
                return s
            continue
        for t in range(first + 1, last):
            # Each row is taken relative to its maximum, so that float32 does not drift on long sequences.
            top = row_maximum(best, t - 1)
            if top == -np.inf:
                return s
            totals[s] += top
            if scores.shape[1] <= 3 * LANES:  # Trying so few labels is faster than choosing among them.
                _advance(scores, t, moves, top, best, None, start)
            else:
                _advance(scores, t, moves, top, best, live, _contenders(best, t - 1, top, extremes, live))
        label = _best_sum(best, last - 1, moves, stop)
        totals[s] += best[last - 1, label] + moves[stop, label]
        if totals[s] == -np.inf:
            return s
        # The way back recomputes one argmax a position, which is cheaper than storing them all.
        path[last - 1] = label
        for t in range(last - 2, first - 1, -1):
            label = _best_sum(best, t, arrivals, label)
            path[t] = label
    return -1


_viterbi = kernel(microseconds=4)(find_best_paths)


@helper
def _follow_few(scores: Array, first: int, last: int, moves: Array, best: Array, path: Array) -> float:
    """For labels that fit one vector, where each step waits for the one before. Returns the best path's score.

    Row `first` of `best` holds the latest scores, and the later rows back-pointers, which cost no waiting.
    """
    total, n_labels = 0.0, len(moves) - 2
    for t in range(first + 1, last):
        tops, pointers = load(moves, 0, 0) + best[unsigned(first), 0], splat(best, 0)
        for i in range(1, n_labels):
            rivals = load(moves, i, 0) + best[unsigned(first), unsigned(i)]
            pointers, tops = maximum(pointers, where_above(rivals - tops, 0, splat(best, i))), maximum(tops, rivals)
        own = row_maximum(scores, t)  # Taking it out waits for nothing, and keeps the digits of float32.
        if own == -np.inf:
            return own
        total, tops = total + own, tops + (load(scores, t, 0) - own)
        if t == first + 1 or (t - first) % 8 == 0:
            top = largest(tops)
            if top == -np.inf:
                return top
            total, tops = total + top, tops - top
        store(best, t, 0, pointers)
        store(best, first, 0, tops)
    label = _best_sum(best, first, moves, n_labels + 1)
    total += best[first, label] + moves[n_labels + 1, label]
    for t in range(last - 1, first, -1):
        path[unsigned(t)], label = label, int(best[unsigned(t), unsigned(label)])
    path[first] = label
    return total


@helper
def search_path(scores: Array, moves: Array, search: Search, path: Array) -> bool:
    """Whether the sequence has a path."""
    for i in range(len(search.stale)):
        if search.stale[i]:
            low, high, search.stale[i] = np.inf, -np.inf, False
            for j in range(len(search.stale)):
                search.arrivals[j, i] = moves[i, j]
                low, high = min(low, moves[i, j]), max(high, moves[i, j])
            search.extremes[0, i], search.extremes[1, i] = low, high + 1  # The 1 is more than any rounding error.
    search.bounds[1], tables = len(scores), (moves, search.arrivals, search.extremes)
    return find_best_paths(scores, search.bounds, tables, search.best, search.live, path, search.total) < 0


@helper
def _contenders(best: Array, t: int, top: float, extremes: Array, live: Array) -> int:
    """List the labels that can be on a best path: their best move beats every other label's worst."""
    assured = splat(best, -np.inf)
    for j in range(0, best.shape[1], LANES):
        assured = maximum(assured, load(best, t, j) - top + load(extremes, 0, j))
    bound = largest(assured)
    count = 0
    for j in range(0, best.shape[1], LANES):
        lanes = lanes_above(load(best, t, j) - top + load(extremes, 1, j), bound)
        while lanes:
            live[count] = j + lowest_bit(lanes)
            count += 1
            lanes &= lanes - 1
    return count


@helper
def _advance(scores: Array, t: int, moves: Array, top: float, best: Array, live: Array | None, count: int) -> None:
    # best[t, j] = scores[t, j] - top + max over i of (best[t - 1, i] + moves[i, j])
    before, j = best[t - 1], 0
    while j + 3 * LANES <= scores.shape[1]:
        a = b = c = splat(best, -np.inf)
        for k in range(count):
            i = unsigned(k if live is None else live[k])
            score = splat(best, before[i] - top)
            a = maximum(a, load(moves, i, j) + score)
            b = maximum(b, load(moves, i, j + LANES) + score)
            c = maximum(c, load(moves, i, j + 2 * LANES) + score)
        store(best, t, j, a + load(scores, t, j))
        store(best, t, j + LANES, b + load(scores, t, j + LANES))
        store(best, t, j + 2 * LANES, c + load(scores, t, j + 2 * LANES))
        j += 3 * LANES
    while j < scores.shape[1]:
        a = splat(best, -np.inf)
        for k in range(count):
            i = unsigned(k if live is None else live[k])
            a = maximum(a, load(moves, i, j) + (before[i] - top))
        store(best, t, j, a + load(scores, t, j))
        j += LANES


@helper
def _best_sum(left: Array, left_row: int, right: Array, right_row: int) -> int:
    """The first column where the two rows have their greatest sum."""
    tops = splat(left, -np.inf)
    for j in range(0, left.shape[1], LANES):
        tops = maximum(load(left, left_row, j) + load(right, right_row, j), tops)
    top = largest(tops)
    column = 0
    for j in range(left.shape[1] - LANES, -1, -LANES):
        lanes = lanes_at_least(load(left, left_row, j) + load(right, right_row, j), top)
        found = j + lowest_bit(lanes | 1 << LANES)
        column = found if lanes else column
    return column
