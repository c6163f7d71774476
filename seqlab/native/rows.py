"""Helpers over whole padded rows."""

from seqlab.arrays import Array
from seqlab.native.kernel import helper, unsigned
from seqlab.native.simd import LANES, largest, load, maximum, splat, store, total


@helper
def row_maximum(rows: Array, row: int) -> float:
    top = load(rows, row, 0)
    for j in range(LANES, rows.shape[1], LANES):
        top = maximum(top, load(rows, row, j))
    return largest(top)


@helper
def row_product(left: Array, left_row: int, right: Array, right_row: int) -> float:
    sums = splat(left, 0)
    for j in range(0, left.shape[1], LANES):
        sums = sums + load(left, left_row, j) * load(right, right_row, j)
    return total(sums)


@helper
def add_row(target: Array, row: int, source: Array, source_row: int, scale: float) -> None:
    """target[row] += scale * source[source_row]"""
    for j in range(0, target.shape[1], LANES):
        store(target, row, j, load(target, row, j) + load(source, source_row, j) * scale)


@helper
def fill_row(target: Array, row: int, value: float) -> None:
    for j in range(0, target.shape[1], LANES):
        store(target, row, j, splat(target, value))


@helper
def combine_rows(
    target: Array, row: int, source: Array, picks: Array | None, scales: Array | None, first: int, last: int
) -> None:
    """target[row] = sum of scales[k] * source[picks[k]] for k from first to last. None picks k, or scales by 1."""
    width = target.shape[1]
    j = 0
    while j + 3 * LANES <= width:  # Three sums at once hide the latency of an addition.
        a = b = c = splat(target, 0)
        for k in range(first, last):
            pick = k if picks is None else picks[unsigned(k)]
            scale = splat(target, 1) if scales is None else splat(target, scales[unsigned(k)])
            a = a + load(source, pick, j) * scale
            b = b + load(source, pick, j + LANES) * scale
            c = c + load(source, pick, j + 2 * LANES) * scale
        store(target, row, j, a)
        store(target, row, j + LANES, b)
        store(target, row, j + 2 * LANES, c)
        j += 3 * LANES
    while j < width:
        a = splat(target, 0)
        for k in range(first, last):
            vector = load(source, k if picks is None else picks[unsigned(k)], j)
            a = a + (vector if scales is None else vector * scales[unsigned(k)])
        store(target, row, j, a)
        j += LANES


@helper
def add_outer(target: Array, scales: Array, source: Array, row: int) -> None:
    """target[i] += scales[i] * source[row], for every row i"""
    for j in range(0, target.shape[1], LANES):
        vector = load(source, row, j)
        for i in range(len(target)):
            store(target, i, j, load(target, i, j) + vector * scales[i])


@helper
def scatter_row(
    target: Array, picks: Array, scales: Array, first: int, last: int, source: Array, row: int, weight: float
) -> None:
    """target[picks[k]] += weight * scales[k] * source[row] for k from first to last. Empty `scales` are all 1."""
    for j in range(0, target.shape[1], LANES):
        vector = load(source, row, j) * weight
        for k in range(first, last):
            pick = picks[unsigned(k)]
            store(target, pick, j, load(target, pick, j) + (vector * scales[unsigned(k)] if len(scales) else vector))
