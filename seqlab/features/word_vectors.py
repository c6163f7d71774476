"""A vector for each word. A position has the dimensions of its own and its neighbours' as attributes, from id 1 on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, ranges
from seqlab.errors import OptionError
from seqlab.features.attributes import Attributes
from seqlab.features.characters import TABLE
from seqlab.features.table import find, home, make_table
from seqlab.features.template_learning import Deferred
from seqlab.features.views import FOLDED, hash_span, hash_view, hash_words
from seqlab.features.words import Slices
from seqlab.native.kernel import helper, kernel, signed
from seqlab.native.simd import prefetch

OFFSETS = (-1, 0, 1)  # The tokens whose vectors a position sees.


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    values: Array  # float16: row 0 is zero, for words without one; the others have mean 0 and length 1 on average

    @classmethod
    def of(cls, given: Any) -> WordVectors:
        if not given:
            return cls([], np.zeros((1, 0), np.float16))
        try:
            vectors = np.array(list(given.values()), np.float32)
        except TypeError, ValueError:
            vectors = np.zeros(0, np.float32)
        if vectors.ndim != 2 or not np.isfinite(vectors).all() or not all(isinstance(word, str) for word in given):
            raise OptionError("Word vectors must be for strings, all have the same length, and hold finite numbers.")
        vectors -= vectors.mean(axis=0)
        vectors /= max(float(np.sqrt(np.einsum("wd,wd->w", vectors, vectors).mean())), 1e-30)
        values = np.zeros((len(vectors) + 1, vectors.shape[1]), np.float16)
        values[1:] = vectors
        return cls(list(given), values)

    @property
    def n_attributes(self) -> int:
        return len(OFFSETS) * self.values.shape[1]

    @cached_property
    def table(self) -> Array:
        return make_table(hash_words(Slices.of(self.words)), np.arange(1, len(self.words) + 1))

    def rows(self, tokens: Slices) -> Array:
        rows = np.empty(len(tokens.spans), np.uint64)
        _find_rows(rows, *tokens, self.table, TABLE, len(self.values))
        return rows.astype(np.int32)


@helper
def find_rows(rows: Array, codes: Array, spans: Array, table: Array, characters: Array, n_rows: int) -> None:
    """Of each word as it is written, or else in lower case."""
    for t in range(len(rows)):
        rows[t] = hash_span(codes, spans[t, 0], spans[t, 1], 0)
        prefetch(table, home(table, rows[t]), 0)
    for t in range(len(rows)):
        row = find(table, rows[t])
        if row == 0:
            row = find(table, hash_view(codes, spans[t, 0], spans[t, 1], FOLDED, 0, 0, characters, None))
        rows[t] = min(signed(row), n_rows - 1)


_find_rows = kernel(microseconds=20)(find_rows)


class WithVectors(NamedTuple):
    """Training data in which a vector is only a row number. Its attributes are made when they are needed."""

    others: Attributes | Deferred  # without the shift that makes room for the vectors' ids
    rows: Array  # of `values`, for each position
    values: Array
    sequences: Array  # their bounds
    bounds: Array  # the same, or those of segments

    @property
    def n_attributes(self) -> int:
        return len(OFFSETS) * self.values.shape[1]

    def take(self, starts: Array, lengths: Array) -> Attributes:
        others, positions, shift = self.others.take(starts, lengths), ranges(starts, lengths), self.n_attributes
        near, sequences = np.add.outer(positions, OFFSETS), self.sequences.searchsorted(positions, "right")[:, None]
        is_inside = (self.sequences[sequences - 1] <= near) & (near < self.sequences[sequences])
        offsets = others.offsets + shift * np.arange(len(positions) + 1)
        is_other = np.zeros(offsets[-1], np.bool_)
        is_other[ranges(offsets[:-1] + shift, np.diff(others.offsets))] = True
        ids, values = np.empty(len(is_other), np.int32), np.ones(len(is_other), np.float32)
        ids[is_other], ids[~is_other] = (
            others.ids + shift,
            np.tile(np.arange(1, shift + 1, dtype=np.int32), len(positions)),
        )
        values[~is_other] = self.values[np.where(is_inside, self.rows.take(near, mode="clip"), 0)].ravel()
        return Attributes(ids, values, offsets, bounds_from(lengths))

    def whole(self) -> WithVectors:
        """Only the other attributes are small enough to keep."""
        return self._replace(others=self.others.whole())
