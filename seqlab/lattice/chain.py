"""The scores of moves between labels, and the lattice that joins them with position scores."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.native.simd import padded


def pad(scores: Array, dtype: type | None = None) -> Array:
    """Rows widened to whole vectors. The padding scores -inf, so no path uses it."""
    rows = np.full((len(scores), padded(scores.shape[1])), -np.inf, dtype or scores.dtype)
    rows[:, : scores.shape[1]] = scores
    return rows


class Chain:
    """Log scores: `moves[i, j]` from label i to label j. Its last two rows start and stop a sequence.

    A forbidden move scores -inf. The tables that kernels derive from the moves are kept here, made on first use.
    """

    def __init__(self, moves: Array) -> None:
        self.n_labels = len(moves) - 2
        self.moves = pad(moves[:, : self.n_labels])

    @cached_property
    def tables(self) -> tuple[Array, Array, Array]:
        """The moves; the moves by the label they lead to; each label's worst and best move."""
        moves = self.moves[: self.n_labels, : self.n_labels]
        margin = 1e-4 * (1 + np.abs(moves[np.isfinite(moves)]).max(initial=0))  # More than any rounding error.
        extremes = np.stack([moves.min(axis=1), moves.max(axis=1) + margin])
        return self.moves, pad(moves.T), pad(extremes, self.moves.dtype.type)

    @cached_property
    def shift(self) -> float:
        return float(self.moves[np.isfinite(self.moves)].max(initial=0))

    @cached_property
    def factors(self) -> Array:
        """exp(moves - shift), which is at most 1."""
        return np.exp(self.moves.astype(np.float64) - self.shift)

    @cached_property
    def smallest_factor(self) -> float:
        return float(self.factors[np.isfinite(self.moves)].min(initial=1))


class Lattice(NamedTuple):
    """A batch of sequences. A path scores the sum of its position scores and its moves."""

    scores: Array  # (positions, padded labels), of the same type as the chain's moves
    bounds: Array
    chain: Chain
