"""What an optimiser is given, and what it reports."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, ranges
from seqlab.features.attributes import Attributes
from seqlab.lattice.chain import by_arrival
from seqlab.lattice.forward_backward import Scratch
from seqlab.lattice.viterbi import Search
from seqlab.native.kernel import helper, kernel
from seqlab.native.simd import LANES, exp, load, store
from seqlab.training.weights import Parameters

SEGMENT = 200  # Tokens. Online training cuts up longer sequences, which would make few and stale updates.
PORTION = 50_000  # Tokens between its chances to report progress or be interrupted.


class Targets(NamedTuple):
    labels: Array  # int32, one a position; -1 - k where it is only known to be one that row k of `allowed` permits
    weights: Array  # float32, one a sequence
    allowed: Array  # float32 rows of 0 and -inf

    @property
    def sizes(self) -> dict[str, int]:
        return {"sequences": len(self.weights), "tokens": len(self.labels)}

    @classmethod
    def complete(cls, labels: Array, n_sequences: int) -> "Targets":
        return cls(labels, np.ones(n_sequences, np.float32), np.zeros((0, 0), np.float32))


class Workspace(NamedTuple):
    """Room for one sequence. A loss reads `scores` and the moves, and writes the two gradients."""

    scores: Array
    gradient: Array  # of the loss, by each position score
    restricted: Array  # scores and marginals under partial labels
    spare: Array
    moves: Array  # with the grammar added
    factors: Array  # exp(moves)
    move_gradient: Array  # added to, never cleared
    scratch: Scratch
    search: Search
    paths: Array  # two rows of labels


# (workspace, targets, first position, length, sample weight, beam or None) -> the sequence's loss, unweighted
Loss = Callable[[Workspace, Targets, int, int, float, float | None], float]


class Problem(NamedTuple):
    loss: Loss
    attributes: Attributes
    targets: Targets
    grammar: Array  # added to the moves: 0 where one is allowed, -inf where not
    parameters: Parameters
    chained: bool = True  # whether the moves are learned

    def attribute_totals(self) -> tuple[Array, Array]:
        """How often each attribute has a value other than zero, and the sum of its squared values."""
        counts, squares = np.zeros((2, self.parameters.layout.n_attributes))
        _add_totals(self.attributes.ids, self.attributes.values, counts, squares)
        return counts, squares

    def in_segments(self) -> "Problem":
        """For online training, which also needs the sequences' weights to average 1."""
        bounds, lengths = self.attributes.bounds, np.diff(self.attributes.bounds)
        counts = -(-lengths // SEGMENT)
        origins, places = np.repeat(np.arange(len(counts)), counts), ranges(np.zeros_like(counts), counts)
        starts = bounds[origins] + lengths[origins] * places // counts[origins]
        grammar, weights = self.grammar.copy(), self.targets.weights[origins]
        if len(starts) > len(lengths):  # A segment can start and stop anywhere.
            grammar[-2:, : len(grammar) - 2] = 0
        return self._replace(
            attributes=self.attributes._replace(bounds=np.append(starts, bounds[-1])),
            targets=self.targets._replace(weights=weights / weights.mean()),
            grammar=grammar,
        )

    def workspace(self) -> Workspace:
        longest, width = int(np.diff(self.attributes.bounds).max()), self.grammar.shape[1]
        rows = np.zeros((4, longest, width), np.float32)
        moves = self.parameters.weights.moves + self.grammar
        factors = np.exp(np.minimum(moves, 40))
        return Workspace(
            rows[0],
            rows[1],
            rows[2],
            rows[3],
            moves,
            factors,
            np.zeros_like(moves),
            Scratch.make(longest, factors, by_arrival(factors)),
            Search.make(longest, moves),
            np.zeros((2, longest), np.int32),
        )


@helper
def take_moves(work: Workspace, moves: Array, grammar: Array, i: int) -> None:
    """After the moves from label i have changed."""
    for j in range(0, moves.shape[1], LANES):
        store(work.moves, i, j, load(moves, i, j) + load(grammar, i, j))
        store(work.factors, i, j, exp(load(work.moves, i, j)))
    work.search.stale[i] = True


@kernel()
def _add_totals(ids: Array, values: Array, counts: Array, squares: Array) -> None:
    for k in range(len(ids)):
        value = np.float64(values[k]) if len(values) else 1.0
        counts[ids[k]] += value != 0
        squares[ids[k]] += value * value


class Step(NamedTuple):
    """Progress. The weights are usable after every step."""

    done: float  # the share of the work, from 0 to 1
    objective: float | None = None  # given when a pass over the data ends
    converged: bool = False
