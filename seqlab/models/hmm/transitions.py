"""An HMM's moves between states, of order 0, 1 or 2, as counts and the probabilities that follow from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from seqlab.arrays import Array, distinct
from seqlab.decoding.durations import Durations
from seqlab.features.table import places_among
from seqlab.lattice.chain import AnyChain, Chain, Histories, PairChain, pad
from seqlab.lattice.timed import TimedChain
from seqlab.scorers.emissions import dirichlet
from seqlab.scorers.emissions.base import log, normalised
from seqlab.state import State, require, stored_array

OUTSIDE = -1  # The start or the stop. As an index it is the last row or column, where those are kept.
ANY = -2  # In place of the state before last.
ALL_PAIRS = 64  # With more states than this, only pairs seen in training get a row of their own.
MOST_FOR_PAIRS = 1500  # States. With more, second order is no default: its table would take gigabytes.
EXACT = 10  # With no more states than this, second-order inference prunes nothing.
MOST_CANDIDATES = 20
NEW_MOVE_WEIGHT = 5.0  # Witten-Bell smoothing: how much each different successor adds to the shorter history's say.


@dataclass(frozen=True, eq=False)
class Transitions:
    n_states: int
    order: int
    prior: float | None  # a count added to every move; None interpolates shorter histories
    stops: bool  # whether ending is a move too
    beam: float
    moves: Array = field(default_factory=lambda: np.zeros((0, 3), np.int32))  # rows of (before last, last, next)
    counts: Array = field(default_factory=lambda: np.zeros(0))
    banned: Array | None = None  # (last, next), with the start and the stop last
    durations: Durations | None = None

    def plus(self, moves: Array, counts: Array) -> Self:
        keys = self._key(*np.concatenate([self.moves, moves]).T)
        moves, counts = self._summed(keys, np.concatenate([self.counts, counts]))
        return replace(self, moves=moves, counts=counts)

    def _key(self, before: Array, last: Array, following: Array) -> Array:
        size = self.n_states + 2
        return ((before.astype(np.int64) - ANY) * size + last - ANY) * size + following - ANY

    def _summed(self, keys: Array, counts: Array) -> tuple[Array, Array]:
        found = distinct(keys)
        moves = np.column_stack(np.unravel_index(found, (self.n_states + 2,) * 3)) + ANY
        places = places_among(keys, found)
        return moves.astype(np.int32), np.bincount(places, counts, len(found)).astype(np.float64)

    def moves_in(self, labels: Array, bounds: Array, weights: Array) -> tuple[Array, Array]:
        """The moves between known labels, and their counts. No sequence is empty."""
        lengths = np.diff(bounds)
        path = np.insert(np.where(labels < 0, ANY, labels), np.repeat(bounds, 2), OUTSIDE)
        before, last, following = path[:-2], path[1:-1], path[2:]
        known = (last != ANY) & (following != ANY) & ((last != OUTSIDE) | (following != OUTSIDE))
        return self._summed(self._key(before, last, following)[known], np.repeat(weights, lengths + 2)[known])

    def from_rows(self, counts: Array) -> Self:
        """With these counts, which are laid out as the chain's rows are."""
        rows, following = np.nonzero(counts)
        following = np.where(following == self.n_states, OUTSIDE, following)
        moves = np.column_stack([self._pairs[rows], following]).astype(np.int32)
        return replace(self, moves=moves, counts=counts[counts != 0])

    def relabelled(self, places: Array, n_states: int) -> Self:
        return replace(
            self, n_states=n_states, banned=None, moves=np.append(places, [ANY, OUTSIDE]).astype(np.int32)[self.moves]
        )

    @cached_property
    def _pairs(self) -> Array:
        """The (before last, last) of each row of moves. First come those for one state, then the start's."""
        states = np.append(np.arange(self.n_states), OUTSIDE)
        singles = np.column_stack([np.full(len(states), ANY), states])
        if self.order < 2:
            return singles
        if self.n_states <= ALL_PAIRS:
            return np.concatenate([singles, np.stack(np.meshgrid(states, states[:-1]), axis=-1).reshape(-1, 2)])
        seen = self.moves[(self.moves[:, 0] != ANY) & (self.moves[:, 1] != OUTSIDE), :2]
        return np.concatenate([singles, np.unique(seen, axis=0)])

    @cached_property
    def contexts(self) -> Array:
        size = self.n_states + 1
        contexts = np.tile(np.arange(size, dtype=np.int32), (size, 1))
        contexts[tuple(self._pairs[size:].T)] = np.arange(size, len(self._pairs))
        return contexts

    @property
    def rows(self) -> Array:
        """The counts, as `from_rows` takes them."""
        before, last, following = self.moves.T
        counts = np.zeros((len(self._pairs), self.n_states + 1))
        np.add.at(
            counts,
            (np.where(before == ANY, last % (self.n_states + 1), self.contexts[before, last]), following),
            self.counts,
        )
        return counts

    @property
    def _possible_counts(self) -> tuple[Array, Array]:
        """The counts that bear on each row, and which moves are possible."""
        size, counts = self.n_states + 1, self.rows
        np.add.at(counts, self._pairs[size:, 1], counts[size:].copy())  # A pair's moves are also its last state's.
        if self.order == 0:
            counts[:] = counts.sum(axis=0)
        possible = np.ones(counts.shape, bool)
        possible[slice(size - 1, size) if self.stops else slice(None), OUTSIDE] = False
        if self.banned is not None:
            possible &= ~self.banned[self._pairs[:, 1]]
        return np.multiply(counts, possible, out=counts), possible

    @cached_property
    def probabilities(self) -> Array:
        """(rows, states and then the stop)"""
        size, (counts, possible) = self.n_states + 1, self._possible_counts
        if self.prior is not None:
            counts = counts + self.prior * possible
            table = normalised(np.where(counts.any(axis=1, keepdims=True), counts, possible), 1)
            return np.where(table < 1e-150, 0, table)  # Smaller ones would only force the slow way of summing.
        _interpolate(counts[:size], normalised((counts[:size].sum(axis=0) + 1) * possible[:size], 1))
        for first in range(size, len(counts), 500):  # With many states, the table is too large to copy.
            _interpolate(counts[first : first + 500], counts[self._pairs[first : first + 500, 1]])
        return counts

    @cached_property
    def chain(self) -> AnyChain:
        return self._chain_of(log(self.probabilities))

    @property
    def averaged_chain(self) -> AnyChain:
        """For variational Bayes: E[log p] under the posterior. The least would only force the slow way of summing."""
        counts, possible = self._possible_counts
        logs = dirichlet.expected_logs(counts + (self.prior or 0) * possible, 1)
        return self._chain_of(np.where(logs < -300, -np.inf, logs))

    @property
    def _free_rows(self) -> slice:
        """The others follow from these."""
        return slice(1) if self.order == 0 else slice(0 if self.order == 1 else self.n_states, None)

    @property
    def divergence(self) -> float:
        counts, possible = self._possible_counts
        return dirichlet.divergence(counts[self._free_rows], (self.prior or 0) * possible[self._free_rows], 1)

    @property
    def n_parameters(self) -> int:
        lengths = sum(np.count_nonzero(each.hazards) - 1 for each in (self.durations or {}).values())
        return int(np.maximum(self._possible_counts[1][self._free_rows].sum(axis=1) - 1, 0).sum() + lengths)

    def _chain_of(self, logs: Array) -> AnyChain:
        moves, stops = logs[:, :-1], logs[:, -1].copy() if self.stops else np.zeros(len(logs))
        if self.banned is not None:
            stops[self.banned[self._pairs[:, 1], -1]] = -np.inf
        if self.order < 2:
            return (self.durations or Durations()).over(Chain(np.vstack([moves, stops[:-1]])), self.stops)
        frequencies = np.bincount(self.moves[:, 2] % (self.n_states + 1), self.counts, self.n_states + 1)[:-1] + 1
        histories = Histories(moves.copy(), stops, self.contexts, pad(np.log(frequencies)[None]))
        if self.n_states <= EXACT or not self.beam:
            return PairChain(histories)
        return PairChain(histories, -float(np.log(self.beam)), MOST_CANDIDATES)

    @cached_property
    def quick_chain(self) -> AnyChain:
        """For float32 scores."""
        return Chain(self.chain.moves.astype(np.float32)) if isinstance(self.chain, Chain) else self.chain

    @property
    def log_prior(self) -> float:
        table = self.probabilities[0 if self.order == 1 else self.n_states :]
        return self.prior * float(np.log(table[table > 0]).sum()) if self.prior else 0.0

    def sample(self, limits: list[int], stopping: bool, random: np.random.Generator) -> list[Array]:
        """Paths of these lengths; if `stopping`, they may end sooner."""
        if isinstance(chain := self.chain, TimedChain):
            moves = np.exp(chain.states.moves[:, : len(chain.labels)])
            rows = np.column_stack([moves[:-1], np.append(moves[-1], 0) * self.stops])
            unfolded = Transitions(len(chain.labels), 1, 0.0, self.stops, 0).from_rows(rows)
            return [chain.labels[path].astype(np.int64) for path in unfolded.sample(limits, stopping, random)]
        cumulative = self.probabilities[:, : None if stopping else -1].cumsum(axis=1)
        paths = []
        for limit in limits:
            path = [OUTSIDE, OUTSIDE]
            while len(path) < limit + 2 and (row := cumulative[self.contexts[path[-2], path[-1]]])[-1] > 0:
                if (state := int(row.searchsorted(random.random() * row[-1], "right"))) == self.n_states:
                    break
                path.append(state)
            paths.append(np.array(path[2:], np.int64))
        return paths

    def state(self) -> State:
        settings = {"order": self.order, "prior": self.prior, "stops": self.stops, "beam": self.beam}
        return settings | {
            "moves": self.moves - ANY,
            "counts": self.counts,
            "durations": (self.durations or Durations()).state(),
        }

    @classmethod
    def restore(cls, state: State, n_states: int) -> Transitions:
        moves = stored_array(state, "moves", np.int32, None, 3, below=n_states - ANY) + ANY
        counts, prior = stored_array(state, "counts", np.float64, len(moves)), state["prior"]
        require(
            state["order"] in (0, 1, 2) and 0 <= state["beam"] < 1 and (prior is None or 0 <= prior < np.inf),
            "settings",
        )
        require((counts >= 0).all() and (moves[:, 1:] != ANY).all(), "transitions")
        durations = Durations.restore(state.get("durations", []), n_states)
        return cls(
            n_states, int(state["order"]), prior, bool(state["stops"]), state["beam"], moves, counts, None, durations
        )


def _interpolate(counts: Array, shorter: Array) -> None:
    """Turn counts into probabilities: (counts + say * shorter) / (total + say). It spoils `shorter`."""
    say = NEW_MOVE_WEIGHT * np.minimum(counts, 1).sum(axis=1, keepdims=True) + 0.001
    totals = counts.sum(axis=1, keepdims=True) + say
    counts += np.multiply(shorter, say, out=shorter)
    counts /= totals
