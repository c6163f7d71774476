"""Operations on vectors of LANES floats, as the interpreter runs them. `llvm.py` has their machine code.

Vectors come from rows of C-contiguous 2-D arrays. They take + - * / with each other, and with a number on the right.
"""

import numpy as np

from seqlab.arrays import Array

LANES = 8


def padded(count: int) -> int:
    """The width of a row that holds `count` numbers in whole vectors."""
    return -(-count // LANES) * LANES


def aligned_zeros(size: int) -> Array:
    """float32 zeros that start on a cache line, so that no vector straddles two."""
    buffer = np.zeros(size + 16, np.float32)
    skip = -buffer.ctypes.data % 64 // 4
    return buffer[skip : skip + size]


def load(rows: Array, row: int, column: int) -> Array:
    return rows[row, column : column + LANES].copy()


def store(rows: Array, row: int, column: int, vector: Array) -> None:
    rows[row, column : column + LANES] = vector


def splat(like: Array, value: float) -> Array:
    """A vector of the array's type with `value` in every lane."""
    return np.full(LANES, value, like.dtype)


def maximum(left: Array, right: Array | float) -> Array:
    return np.maximum(left, right)


def exp(vector: Array) -> Array:
    """Compiled, it gives zero under 1e-30 (float32) or 1e-260 (float64), where subnormals would soon slow things."""
    return np.exp(vector)


def where_above(test: Array, bound: float, vector: Array) -> Array:
    """The lanes of `vector` where `test` exceeds `bound`, and zero elsewhere."""
    return np.where(test > bound, vector, 0)


def largest(vector: Array) -> float:
    return vector.max()


def total(vector: Array) -> float:
    return vector.sum()


def lanes_above(vector: Array, bound: float) -> int:
    """A bit for each lane that exceeds `bound`."""
    return int(np.packbits(vector > bound, bitorder="little")[0])


def lanes_at_least(vector: Array, bound: float) -> int:
    return int(np.packbits(vector >= bound, bitorder="little")[0])


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def prefetch(rows: Array, row: int, column: int) -> None:
    """Ask the processor to start fetching an element. It changes no result."""
