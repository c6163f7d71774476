"""A chain in which labels have durations. It unfolds into a plain chain of states, which the usual kernels take.

A state is a label with the age of its run, and perhaps the label before that run. Each path of labels has exactly one
path of states, so every answer carries over.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.lattice.chain import Chain, Histories, Lattice, pad

CUT_SHORT = -200.0  # For a sequence to end in a run under its least length, which only a very short one should.
IMPLAUSIBLE = -7.0


class RunScores(NamedTuple):
    """Of one label. Each array has an entry for each age from 0; the last holds for all later ages."""

    staying: Array
    leaving: Array  # added to the move out
    ending: Array  # added to the stop
    after: dict[int, Array]  # by the label before the run: added to the move to each next label

    def changed(self, change: Callable[[Array], Array]) -> RunScores:
        after = {label: change(scores) for label, scores in self.after.items()}
        return RunScores(change(self.staying), change(self.leaving), change(self.ending), after)


class TimedChain:
    order = 1

    def __init__(self, plain: Chain, runs: dict[int, RunScores]) -> None:
        self.plain, self.runs, self.n_labels = plain, runs, plain.n_labels
        # A block of states is a label after another label, or after any other (-1).
        self._blocks = [
            (k, before) for k in range(self.n_labels) for before in [-1, *(runs[k].after if k in runs else ())]
        ]
        self._firsts = bounds_from(np.array([len(runs[k].staying) if k in runs else 1 for k, _ in self._blocks]))
        self.labels = np.repeat([k for k, _ in self._blocks], np.diff(self._firsts)).astype(np.int32)

    @property
    def histories(self) -> Histories:
        """Of the moves alone."""
        return self.plain.histories

    @cached_property
    def _next(self) -> Array:
        """[state, or last the start; label]: the state that follows."""
        firsts = dict(zip(self._blocks, self._firsts.tolist(), strict=False))
        labels = range(self.n_labels)
        table = np.array([[firsts.get((k, before), firsts[k, -1]) for k in labels] for before in [*labels, -1]])
        table, states = table[np.append(self.labels, -1)], np.arange(len(self.labels))
        table[states, self.labels] = np.minimum(states + 1, np.repeat(self._firsts[1:] - 1, np.diff(self._firsts)))
        return table

    @cached_property
    def states(self) -> Chain:
        plain, n = self.plain.moves[:, : self.n_labels].astype(np.float64), len(self.labels)
        by_label, stops = plain[np.append(self.labels, -2)], plain[-1, self.labels]
        for (label, before), first in zip(self._blocks, self._firsts, strict=False):
            if run := self.runs.get(label):
                own = slice(first, first + len(run.staying))
                by_label[own] += run.leaving[:, None] + run.after.get(before, 0)
                by_label[own, label] = np.where(plain[label, label] > -np.inf, run.staying, -np.inf)
                stops[own] += np.maximum(run.ending, CUT_SHORT)
        moves = np.full((n + 1, n), -np.inf)
        np.put_along_axis(moves, self._next, by_label, axis=1)
        return Chain(np.vstack([moves, stops]))

    @cached_property
    def grammar(self) -> TimedChain:
        """The same moves possible, all scoring 0. Runs that are all but impossible come last."""

        def flat(scores: Array) -> Array:
            return np.where(scores > IMPLAUSIBLE, 0, np.where(scores > -np.inf, CUT_SHORT, -np.inf))

        return TimedChain(self.plain.grammar, {label: run.changed(flat) for label, run in self.runs.items()})

    def scaled(self, factor: float) -> TimedChain:
        runs = {label: run.changed(lambda scores: scores * factor) for label, run in self.runs.items()}
        return TimedChain(self.plain.scaled(factor), runs)

    def unpruned(self, bounds: Array) -> TimedChain:
        return self

    def without(self, banned: Array) -> TimedChain:
        return TimedChain(self.plain.without(banned), self.runs)

    def unfolded(self, lattice: Lattice) -> Lattice:
        return Lattice(pad(lattice.scores.take(self.labels, axis=1), np.float64), lattice.bounds, self.states)

    def folded(self, by_state: Array, axis: int) -> Array:
        """Sums over each label's states. One further entry, for the start or the stop, is kept."""
        firsts = self.labels.searchsorted(np.arange(self.n_labels + (by_state.shape[axis] > len(self.labels))))
        return np.add.reduceat(by_state, firsts, axis=axis)

    def walked(self, labels: Array, bounds: Array, firsts: Array | None = None) -> Array:
        """The states that spell these runs of labels, from the start or from a given first state each."""
        states, table, spelled = list[int](), self._next.tolist(), labels.tolist()
        for k, (start, end) in enumerate(zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True)):
            for t in range(start, end):
                is_given = firsts is not None and t == start
                states.append(firsts[k] if is_given else table[states[-1] if t > start else -1][spelled[t]])  # type: ignore[index]
        return np.array(states, np.int32)
