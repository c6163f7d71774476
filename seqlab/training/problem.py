"""What an optimiser is given, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.lattice.chain import by_arrival
from seqlab.lattice.forward_backward import Scratch
from seqlab.lattice.viterbi import Search
from seqlab.native.kernel import helper, kernel, unsigned
from seqlab.native.simd import LANES, exp, load, store
from seqlab.training.examples import Examples, Targets
from seqlab.training.sharing import Sharing
from seqlab.training.weights import Parameters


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

    @classmethod
    def make(cls, longest: int, moves: Array) -> Workspace:
        scores, gradient, restricted, spare = np.zeros((4, longest, moves.shape[1]), np.float32)
        factors = np.exp(np.minimum(moves, 40))
        scratch, search = Scratch.make(longest, factors, by_arrival(factors)), Search.make(longest, moves)
        paths = np.zeros((2, longest), np.int32)
        return cls(scores, gradient, restricted, spare, moves, factors, np.zeros_like(moves), scratch, search, paths)


# (workspace, targets, first position, length, sample weight, beam or None) -> the sequence's loss, unweighted
Loss = Callable[[Workspace, Targets, int, int, float, float | None], float]


@dataclass(frozen=True)
class Problem:
    loss: Loss
    examples: Shards[Examples]
    grammar: Array  # added to the moves: 0 where one is allowed, -inf where not
    parameters: Parameters
    moves: Array  # those of the parameters, unless they are for the parts of labels
    chained: bool = True  # whether the moves are learned
    sharing: Sharing | None = None  # Only AdaGrad can train with this.
    threads: int | None = 1

    @cached_property
    def attribute_totals(self) -> Array:
        """How often each attribute has a value other than zero, and the sum of its squared values."""
        return attribute_totals(
            self.examples.whole("Online training"), self.parameters.layout.n_attributes, self.threads
        )

    def cut_at(self, starts: Array) -> tuple[Examples, Array]:
        """The examples in segments that start at these positions, and their grammar."""
        whole, grammar = self.examples.whole("Online training"), self.grammar.copy()
        if len(starts) > len(whole.lengths):  # A segment can start and stop anywhere.
            grammar[-2:, : len(grammar) - 2] = 0
        return whole.cut_at(starts), grammar

    def for_online_training(self) -> tuple[Examples, Array, Workspace]:
        """The examples in short segments, their grammar, and room for one."""
        segments, grammar = self.cut_at(self.examples.whole("Online training").segment_starts())
        return segments, grammar, Workspace.make(segments.lengths.max(), self.moves + grammar)


def attribute_totals(examples: Examples, n_attributes: int, threads: int | None = 1) -> Array:
    totals, shift = np.zeros((2, n_attributes)), getattr(examples.attributes, "n_attributes", 0)
    for attributes, _ in examples.without_vectors().pieces(threads):
        _add_totals(attributes.ids, attributes.values, totals[0, shift:], totals[1, shift:])
    totals[:, 1 : 1 + shift] = len(examples.targets.labels)  # Every position has a vector's dimensions.
    return totals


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
        attribute, value = unsigned(ids[k]), np.float64(values[k]) if len(values) else 1.0
        counts[attribute] += value != 0
        squares[attribute] += value * value


class Step(NamedTuple):
    """Progress. The weights are usable after every step."""

    done: float  # the share of the work, from 0 to 1
    objective: float | None = None  # given when a pass over the data ends
    converged: bool = False
