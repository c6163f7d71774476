"""64-bit hashing, and a read-only hash table from hashes to ids.

The table keeps 32 bits of each hash and finds its slot by the others. About one look-up in ten billion confuses two.
"""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.native.kernel import helper, kernel, signed, unsigned
from seqlab.native.simd import prefetch

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SPARE = 64  # Slots at the end that are no key's home, for runs to spill into.
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


@helper
def extend(hashed: Any, value: Any) -> Any:
    """Add one non-negative integer to a hash of a few. It takes arrays as well as scalars."""
    return (hashed + np.uint64(value)) * _MULTIPLIER


@helper
def mix(hashed: Any, value: Any) -> Any:
    """The same for a hash of any length."""
    extended = extend(hashed, value)
    return extended ^ (extended >> _HALF)


@helper
def seed(salt: int) -> Any:
    return mix(_MULTIPLIER, salt)


def hash_rows(rows: Array, salt: int = 0) -> Array:
    with np.errstate(over="ignore"):
        keys = np.full(len(rows), seed(salt))
    for column in rows.T:
        keys = extend(keys, column)
    return keys


def make_table(keys: Array, ids: Array) -> Array:
    """One column of slots, filled by linear probing: the low half of a key, then its id, which is above 0."""
    table = np.zeros((4 * len(keys) + _SPARE + 1, 1), np.uint64)
    slots = home(table, keys).astype(np.int64)
    order = np.sort(slots << 32 | np.arange(len(keys))) & 0xFFFFFFFF
    # In order of home, each key takes its home or the slot after the key before it.
    rank = np.arange(len(keys))
    places = np.maximum.accumulate(slots[order] - rank) + rank
    table[:-1][places, 0] = keys[order] << _HALF | ids[order].astype(np.uint64)  # The last slot stays empty.
    return table


@helper
def home(table: Array, key: Any) -> Any:
    return (key >> _HALF) * np.uint64(len(table) - _SPARE) >> _HALF


@helper
def find(table: Array, key: Any) -> int:
    """The key's id, or 0."""
    slot = home(table, key)
    while min((table[slot, 0] ^ key << _HALF) >> _HALF, table[slot, 0]) != 0:  # One branch for a match and a gap.
        slot += unsigned(1)
    return signed(table[slot, 0] & _LOW)


@helper
def find_each(keys: Array, table: Array, ids: Array) -> None:
    for k in range(len(keys)):
        prefetch(table, home(table, keys[min(k + 16, len(keys) - 1)]), 0)
        ids[k] = find(table, keys[k])


_find_each = kernel(microseconds=5)(find_each)


def find_all(keys: Array, table: Array) -> Array:
    ids = np.empty(len(keys), np.int32)
    _find_each(np.ascontiguousarray(keys), table, ids)
    return ids


def first_of_new(keys: Array, known: Array | None, min_count: int = 1) -> Array:
    """Where each key first occurs, in order, leaving out known keys and those seen under `min_count` times."""
    ordered = np.sort(keys)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(keys)])
    new = ordered[starts[np.diff(starts, append=len(keys)) >= min_count]]
    new = new if known is None or not len(known) else new[~np.isin(new, known, assume_unique=True)]
    first = np.full(len(new) + 1, len(keys))
    np.minimum.at(first, _places(keys, new), np.arange(len(keys)))
    return np.sort(first[1:][first[1:] < len(keys)])


def numbered(keys: Array) -> tuple[Array, Array]:
    """Where each key first occurs, in order; and the place of every key among those."""
    firsts = first_of_new(keys, None)
    return firsts, _places(keys, keys[firsts]) - 1


def _places(keys: Array, among: Array) -> Array:
    """From 1; 0 for a key that is not there."""
    return find_all(keys, make_table(among, np.arange(1, len(among) + 1)))


def places_among(numbers: Array, among: Array) -> Array:
    """The index in `among` of each number, all of which are there and not negative."""
    return _places(mix(np.uint64(1), numbers), mix(np.uint64(1), among)) - 1
