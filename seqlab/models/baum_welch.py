"""Estimating an HMM: counting where labels are known, and Baum-Welch where they are not."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, bounds_of, chunks, ranges
from seqlab.errors import NoPathError
from seqlab.lattice.chain import Lattice
from seqlab.lattice.forward_backward import Posterior
from seqlab.lattice.inference import posterior
from seqlab.models.emissions import Emissions
from seqlab.models.transitions import Transitions
from seqlab.native.simd import padded
from seqlab.native.threads import ordered_map
from seqlab.training.problem import Targets

BATCH = 100_000  # Scores in a batch: few enough to stay in the processor's cache.
HINT = 1e-6  # What an unlabelled token counts for at the start, beside labelled ones.


class Estimate(NamedTuple):
    transitions: Transitions
    emissions: Emissions

    @property
    def counts(self) -> list[Array]:
        return [self.transitions.rows, *self.emissions.counts]

    def with_counts(self, counts: list[Array]) -> "Estimate":
        return Estimate(self.transitions.from_rows(counts[0]), self.emissions.with_counts(counts[1:]))


class Statistics(NamedTuple):
    log_total: float
    counts: list[Array]  # as an estimate has them


class Batch(NamedTuple):
    """Sequences of one weight."""

    observations: Any
    bounds: Array
    labels: Array  # rows of `masks`
    weight: float
    numbers: Array  # of the sequences, in the training data


class Evidence:
    """The training data, encoded once."""

    def __init__(self, sequences: list[Any], targets: Targets, emissions: Emissions, n_states: int) -> None:
        self.targets, self.bounds, self.n_states = targets, bounds_of(sequences), n_states
        # Row k allows state k alone. Counted from the end, the rows are the targets' sets of states.
        self.masks = np.concatenate([np.where(np.eye(n_states, padded(n_states)), 0, -np.inf), targets.allowed[::-1]])
        self.batches, lengths = [], np.diff(self.bounds)
        order = np.argsort(targets.weights, kind="stable")
        for alike in np.split(order, np.flatnonzero(np.diff(targets.weights[order])) + 1):
            for chunk in chunks(bounds_from(lengths[alike]), max(1000, BATCH // padded(n_states))):
                numbers = alike[chunk]
                labels = targets.labels[ranges(self.bounds[numbers], lengths[numbers])]
                observations, weight = (
                    emissions.encode([sequences[s] for s in numbers]),
                    float(targets.weights[numbers[0]]),
                )
                self.batches.append(Batch(observations, bounds_from(lengths[numbers]), labels, weight, numbers))
        self.restricted = [bool((batch.labels != -1).any()) for batch in self.batches]

    @property
    def observations(self) -> list[Any]:
        return [batch.observations for batch in self.batches]

    def counted(self, start: Estimate) -> Estimate:
        """Adds the labelled tokens to the counts, and a trace of the others, spread over the states they allow."""
        transitions, emissions = start
        labelled = self.targets.labels >= 0
        shares = np.exp(self.masks)
        shares[self.n_states :] *= (HINT if labelled.any() else 1) / shares[self.n_states :].sum(axis=1, keepdims=True)
        counts = [each.copy() for each in emissions.counts]
        for batch in self.batches:
            emissions.count(counts, batch.observations, shares.take(batch.labels, axis=0) * batch.weight)
        transitions = transitions.plus_paths(self.targets.labels, self.bounds, self.targets.weights)
        if not labelled.all() and transitions.prior == 0:  # No move is ruled out before Baum-Welch has looked.
            trace = transitions.from_rows(np.full(transitions.probabilities.shape, 0.01))
            transitions = transitions.plus(trace.moves, trace.counts)
        return Estimate(transitions, emissions.with_counts(counts))

    def expected(self, estimate: Estimate, threads: int | None, margin: float | None = None) -> Statistics:
        """Over the paths that fit the labels; or with a `margin` over all, each wrong label scoring that much more."""
        transitions, emissions = estimate
        chain, masks = transitions.chain, self.masks if margin is None else np.where(self.masks < 0, margin, 0)

        def expect(k: int) -> Posterior:
            batch = self.batches[k]
            scores = emissions.scores(batch.observations, True)
            if self.restricted[k]:
                scores += masks.take(batch.labels, axis=0)
            result = posterior(Lattice(scores, batch.bounds, chain), count_moves=True)
            if result.log_totals.min() == -np.inf:
                raise NoPathError(int(batch.numbers[result.log_totals.argmin()]))
            return result

        log_total = 0.0
        counts, moves = [np.zeros(each.shape) for each in emissions.counts], np.zeros_like(transitions.probabilities)
        for batch, result in zip(self.batches, ordered_map(expect, range(len(self.batches)), threads), strict=True):
            log_total += batch.weight * float(result.log_totals.sum())
            moves += batch.weight * result.move_counts
            shares = result.marginals if batch.weight == 1 else result.marginals * batch.weight
            emissions.count(counts, batch.observations, shares)
        return Statistics(log_total, [moves, *counts])

    def improved(self, estimate: Estimate, threads: int | None) -> tuple[float, Estimate]:
        """One iteration: the objective of this estimate, and the next one."""
        log_total, counts = self.expected(estimate, threads)
        return log_total + estimate.transitions.log_prior + estimate.emissions.log_prior, estimate.with_counts(counts)


def baum_welch(
    evidence: Evidence, estimate: Estimate, max_iter: int, tol: float, threads: int | None
) -> Iterator[tuple[Estimate, float, bool]]:
    """After each iteration: the new estimate, the objective of the one before, and whether that has settled."""
    earlier = -np.inf
    for _ in range(max_iter):
        objective, estimate = evidence.improved(estimate, threads)
        converged = tol > 0 and abs(objective - earlier) <= tol * abs(objective)
        yield estimate, objective, converged
        if converged:
            return
        earlier = objective
