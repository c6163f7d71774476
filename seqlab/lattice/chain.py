"""The scores of moves between labels, and the lattice that joins them with position scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.native.simd import padded
lazy from seqlab.lattice.timed import TimedChain

MOST_PAIRS = 50_000_000  # Of labels, summed over the positions of one sequence: 400 MB.


def pad(scores: Array, dtype: type | None = None) -> Array:
    """Rows widened to whole vectors. The padding scores -inf, so no path uses it."""
    rows = np.empty((len(scores), padded(scores.shape[1])), dtype or scores.dtype)
    rows.fill(-np.inf)
    rows[:, : scores.shape[1]] = scores
    return rows


def by_arrival(factors: Array) -> Array:
    """Row j holds the factors of the moves into label j."""
    return np.maximum(pad(factors[:-2, : len(factors) - 2].T), 0)


class Histories(NamedTuple):
    """Moves of any order, in float64. Index n_labels in `contexts` stands for the start of a sequence."""

    moves: Array  # (rows, labels)
    stops: Array  # (rows,)
    contexts: Array  # the row for each (label before last, last label)
    prior: Array  # one padded row: how likely each label is in general, for ranking candidates


def _possible(scores: Array) -> Array:
    return np.where(scores > -np.inf, 0.0, -np.inf)


class Chain:
    """Log scores: `moves[i, j]` from label i to label j. Its last two rows start and stop a sequence.

    A forbidden move scores -inf. The tables that kernels derive from the moves are kept here, made on first use.
    """

    order = 1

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
        return float(self.moves.max(initial=0))

    @cached_property
    def factors(self) -> Array:
        """exp(moves - shift), which is at most 1."""
        return np.exp(self.moves.astype(np.float64) - self.shift)

    @cached_property
    def arriving_factors(self) -> Array:
        return by_arrival(self.factors)

    @cached_property
    def smallest_factor(self) -> float:
        return float(self.factors[np.isfinite(self.moves)].min(initial=1))

    @cached_property
    def histories(self) -> Histories:
        n, moves = self.n_labels, self.moves[:, : self.n_labels].astype(np.float64)
        contexts = np.tile(np.arange(n + 1, dtype=np.int32), (n + 1, 1))
        return Histories(moves[:-1], np.append(moves[-1], 0), contexts, pad(np.zeros((1, n))))

    @cached_property
    def grammar(self) -> Chain:
        """The same moves possible, all scoring 0."""
        return Chain(_possible(self.moves))

    def unpruned(self, bounds: Array) -> Chain:
        return self

    def scaled(self, factor: float) -> Chain:
        return Chain(self.moves * self.moves.dtype.type(factor))

    def without(self, banned: Array) -> Chain:
        """`banned[i, j]` forbids a move. Its last row and column are the start and the stop."""
        forbidden = np.vstack([banned[:, :-1], banned[:-1, -1]])
        return Chain(np.where(forbidden, -np.inf, self.moves[:, : self.n_labels]))


@dataclass(frozen=True, eq=False)
class PairChain:
    """Moves that depend on the last two labels. Inference keeps `most` labels a position, within `beam` of the best."""

    histories: Histories
    beam: float = np.inf
    most: int | None = None
    order = 2

    @property
    def n_labels(self) -> int:
        return self.histories.moves.shape[1]

    @cached_property
    def grammar(self) -> PairChain:
        moves, stops, contexts, prior = self.histories
        return PairChain(Histories(_possible(moves), _possible(stops), contexts, _possible(prior)))

    @cached_property
    def _whole(self) -> PairChain:
        return PairChain(self.histories)

    def unpruned(self, bounds: Array) -> PairChain:
        """For exact answers about these sequences, unless one is too long to keep all its pairs of labels."""
        return self._whole if np.diff(bounds).max(initial=0) * self.n_labels**2 <= MOST_PAIRS else self

    def without(self, banned: Array) -> PairChain:
        moves, stops, contexts, _ = self.histories
        last = np.zeros(len(moves), np.int64)
        last[contexts] = np.arange(len(contexts))
        moves, stops = np.where(banned[last, :-1], -np.inf, moves), np.where(banned[last, -1], -np.inf, stops)
        return replace(self, histories=self.histories._replace(moves=moves, stops=stops))


type AnyChain = Chain | PairChain | TimedChain


class Lattice(NamedTuple):
    """A batch of sequences. A path scores the sum of its position scores and its moves."""

    scores: Array  # (positions, padded labels), of the same type as the chain's moves
    bounds: Array
    chain: AnyChain
