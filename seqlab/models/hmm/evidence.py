"""An HMM's training data, encoded once, and the counts that it gives: summed over batches, and then over shards."""

from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, bounds_of, chunks, ranges
from seqlab.data.shards import Shards
from seqlab.errors import NoPathError
from seqlab.lattice.chain import Lattice
from seqlab.lattice.forward_backward import Posterior
from seqlab.lattice.inference import posterior
from seqlab.models.hmm.transitions import Transitions
from seqlab.native.simd import padded
from seqlab.native.threads import ordered_map
from seqlab.scorers.emissions import Emissions
from seqlab.training.examples import Targets

BATCH = 100_000  # Scores in a batch: few enough to stay in the processor's cache.
HINT = 1e-6  # What an unlabelled token counts for at the start, beside labelled ones.


class Estimate(NamedTuple):
    transitions: Transitions
    emissions: Emissions

    @property
    def counts(self) -> list[Array]:
        return [self.transitions.rows, *self.emissions.counts]

    def with_counts(self, counts: list[Array]) -> Estimate:
        return Estimate(self.transitions.from_rows(counts[0]), self.emissions.with_counts(counts[1:]))


class Statistics(NamedTuple):
    log_total: float
    counts: list[Array]  # as an estimate has them


class Evidence:
    def __init__(
        self, sequences: Shards[list[Any]], targets: Shards[Targets], start: Estimate, variational: bool = False
    ) -> None:
        self.variational = variational
        firsts = bounds_from(np.array(list(sequences.gather(len))))[:-1]
        self._shards = sequences.apply(_Shard, start, each=[targets, firsts])
        facts = map(any, zip(*self._shards.gather(_Shard.facts, start.emissions), strict=True))
        self.has_labels, self.has_unlabelled, self.is_restricted, self.has_hidden_parts = facts

    def counted(self, start: Estimate) -> Estimate:
        """Adds the labelled tokens to the counts, and a trace of the others, spread over the states they allow."""
        (transitions, emissions), counts = start, start.emissions.counts
        for moves, own in self._shards.gather(_Shard.counted, start, HINT if self.has_labels else 1):
            transitions, counts = transitions.plus(*moves), list(map(np.add, counts, own))
        if self.has_unlabelled and transitions.prior == 0:  # No move is ruled out before Baum-Welch has looked.
            trace = transitions.from_rows(np.full(transitions.probabilities.shape, 0.01))
            transitions = transitions.plus(trace.moves, trace.counts)
        return Estimate(transitions, emissions.with_counts(counts))

    def expected(self, estimate: Estimate, threads: int | None, margin: float | None = None) -> Statistics:
        """Over the paths that fit the labels; or with a `margin` over all, each wrong label scoring that much more."""
        parts = self._shards.gather(_Shard.expected, estimate, self._shards.threads(threads), margin, self.variational)
        log_total, counts = next(parts)
        for part in parts:
            log_total, counts = log_total + part.log_total, list(map(np.add, counts, part.counts))
        return Statistics(log_total, counts)


class _Batch(NamedTuple):
    """Sequences of one weight."""

    observations: Any
    bounds: Array
    labels: Array  # rows of `masks`
    weight: float
    numbers: Array  # of the sequences, in the training data
    is_restricted: bool


class _Shard:
    def __init__(self, sequences: list[Any], targets: Targets, first: int, start: Estimate) -> None:
        self.targets, self.bounds, n_states = targets, bounds_of(sequences), start.transitions.n_states
        # Row k allows state k alone. Counted from the end, the rows are the targets' sets of states.
        self.masks = np.concatenate([np.where(np.eye(n_states, padded(n_states)), 0, -np.inf), targets.allowed[::-1]])
        self.batches, lengths = [], np.diff(self.bounds)
        order = np.argsort(targets.weights, kind="stable")
        for alike in np.split(order, np.flatnonzero(np.diff(targets.weights[order])) + 1):
            for chunk in chunks(bounds_from(lengths[alike]), max(1000, BATCH // padded(n_states))):
                picks = alike[chunk]
                labels, weight = targets.labels[ranges(self.bounds[picks], lengths[picks])], targets.weights[picks[0]]
                encoded = start.emissions.encode([sequences[s] for s in picks.tolist()]), bounds_from(lengths[picks])
                self.batches.append(_Batch(*encoded, labels, float(weight), first + picks, bool((labels != -1).any())))

    def facts(self, emissions: Emissions) -> list[bool]:
        labelled, restricted = self.targets.labels >= 0, any(batch.is_restricted for batch in self.batches)
        hidden = emissions.has_hidden_parts([batch.observations for batch in self.batches])
        return [bool(labelled.any()), not labelled.all(), restricted, hidden]

    def counted(self, start: Estimate, hint: float) -> tuple[tuple[Array, Array], list[Array]]:
        shares, n_states = np.exp(self.masks), start.transitions.n_states
        shares[n_states:] *= hint / shares[n_states:].sum(axis=1, keepdims=True)
        counts = [np.zeros(each.shape) for each in start.emissions.counts]
        for batch in self.batches:
            start.emissions.count(
                counts, batch.observations, _weighted(shares.take(batch.labels, axis=0), batch.weight)
            )
        return start.transitions.moves_in(self.targets.labels, self.bounds, self.targets.weights), counts

    def expected(self, estimate: Estimate, threads: int | None, margin: float | None, variational: bool) -> Statistics:
        transitions, emissions = estimate
        chain = transitions.averaged_chain if variational else transitions.chain
        masks = self.masks if margin is None else np.where(self.masks < 0, margin, 0)

        def expect(batch: _Batch) -> Posterior:
            scores = (
                emissions.averaged_scores(batch.observations)
                if variational
                else emissions.scores(batch.observations, True)
            )
            if batch.is_restricted:
                scores += masks.take(batch.labels, axis=0)
            result = posterior(Lattice(scores, batch.bounds, chain), count_moves=True)
            if result.log_totals.min() == -np.inf:
                raise NoPathError(int(batch.numbers[result.log_totals.argmin()]))
            return result

        log_total = 0.0
        counts, moves = [np.zeros(each.shape) for each in emissions.counts], np.zeros_like(transitions.probabilities)
        for batch, result in zip(self.batches, ordered_map(expect, self.batches, threads), strict=True):
            log_total += batch.weight * float(result.log_totals.sum())
            moves += batch.weight * result.move_counts
            emissions.count(counts, batch.observations, _weighted(result.marginals, batch.weight))
        return Statistics(log_total, [moves, *counts])


def _weighted(shares: Array, weight: float) -> Array:
    return shares if weight == 1 else shares * weight
