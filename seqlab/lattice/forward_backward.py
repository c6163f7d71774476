"""Sums over all paths, on scaled probabilities: the normaliser, marginals and expected move counts.

A mass that is possible but too small to hold is raised to a floor, never lost. The way back measures how much
of the posterior rests on floored masses, and where that is not negligible the sequence must be redone in log space.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.lattice.chain import Chain, Lattice
from seqlab.native.kernel import helper, kernel
from seqlab.native.rows import add_outer, add_row, combine_rows, fill_row, row_maximum, row_product
from seqlab.native.simd import LANES, exp, lanes_above, load, lowest_bit, maximum, splat, store, total, where_above

NEGLIGIBLE = 1e-12
MOST_SURVIVORS = 24
# A floor times a factor is still a number.
_FLOORS: dict[type, Any] = {dtype: dtype(float(np.finfo(dtype).tiny) ** (1 / 3)) for dtype in (np.float32, np.float64)}


class Posterior(NamedTuple):
    log_totals: Array  # log of the sum of exp(score) over each sequence's paths; -inf where there is none
    marginals: Array  # (positions, padded labels); zero in a sequence without a path
    move_counts: Array  # on request, the batch's expected moves: (rows of the chain's histories, labels and then stop)


class Scratch(NamedTuple):
    """Working space for one sequence at a time."""

    arriving: Array  # the mass that reaches each position, before its own scores
    totals: Array  # each position's forward mass
    flows: Array  # the sequence's expected moves, each over its factor
    arrivals: Array  # the factors, by the label that they lead to
    live: Array
    masses: Array
    floor: float

    @classmethod
    def make(cls, longest: int, factors: Array, arrivals: Array, count_moves: bool = True) -> Scratch:
        dtype, width = factors.dtype.type, factors.shape[1]
        flows = np.zeros((len(arrivals) * count_moves, width), dtype)
        rows = np.empty((longest + 1, width), dtype), np.empty(longest, dtype), flows, arrivals
        return cls(*rows, np.empty(width, np.int32), np.empty(width, dtype), _FLOORS[dtype])


def forward_backward(lattice: Lattice, count_moves: bool) -> tuple[Posterior, Array]:
    """Also flags the sequences whose results cannot be trusted. They add nothing to the counts."""
    scores, bounds, chain = lattice
    assert isinstance(chain, Chain)
    lengths, n = bounds[1:] - bounds[:-1], chain.n_labels
    scores = scores.astype(np.float64, copy=False)
    log_totals, marginals, doubtful = np.empty(len(lengths)), np.empty_like(scores), np.empty(len(lengths), np.bool_)
    moves, counts = np.zeros(((n + 2) * count_moves, scores.shape[1])), np.zeros(((n + 1) * count_moves, n + 1))
    scratch = Scratch.make(lengths.max(initial=0), chain.factors, chain.arriving_factors, count_moves)
    if chain.smallest_factor > scratch.floor**2:
        _forward_backward(scores, bounds, chain.factors, tuple(scratch), log_totals, marginals, moves, doubtful)
        if chain.shift:
            log_totals += chain.shift * (lengths + (lengths > 0))
    else:
        doubtful[:] = True
    if count_moves:
        counts[:, :n], counts[:n, n] = moves[:-1, :n], moves[-1, :n]
    return Posterior(log_totals, marginals, counts), doubtful


@kernel()
def _forward_backward(
    scores: Array,
    bounds: Array,
    factors: Array,
    scratch_fields: tuple[Any, ...],  # Numba is slower to recognise a named tuple.
    log_totals: Array,
    marginals: Array,
    move_counts: Array,
    doubtful: Array,
) -> None:
    scratch = Scratch(*scratch_fields)
    for s in range(len(bounds) - 1):
        mass = marginals[bounds[s] : bounds[s + 1]]
        log_totals[s] = forward(scores[bounds[s] : bounds[s + 1]], factors, None, scratch, mass) if len(mass) else 0.0
        doubtful[s] = False
        if len(mass) and log_totals[s] > -np.inf:
            doubtful[s] = backward(mass, scratch) > NEGLIGIBLE
            add_flows(move_counts, factors, scratch, 0.0 if doubtful[s] else 1.0)
            if len(move_counts) and not doubtful[s]:  # Its last two rows are the start and the stop.
                add_row(move_counts, len(factors) - 2, mass, 0, 1.0)
                add_row(move_counts, len(factors) - 1, mass, len(mass) - 1, 1.0)
        else:
            for t in range(len(mass)):
                fill_row(mass, t, 0.0)


@helper
def forward(scores: Array, factors: Array, beam: float | None, scratch: Scratch, mass: Array) -> float:
    """Fill `mass` for one sequence, and return its log total. Labels under `beam` of a position's mass end there."""
    start, stop = len(factors) - 2, len(factors) - 1
    log_total, product, scale = 0.0, 1.0, splat(mass, 1)
    for j in range(0, mass.shape[1], LANES):
        store(scratch.arriving, 0, j, load(factors, start, j))
    for t in range(len(mass)):
        # mass[t, j] = exp(scores[t, j] - top) / total[t - 1] * sum over i of (mass[t - 1, i] * factors[i, j])
        top = row_maximum(scores, t)
        sums = splat(mass, 0)
        for j in range(0, mass.shape[1], LANES):
            arriving, score = load(scratch.arriving, t, j), load(scores, t, j)
            here = arriving * (exp(score - top) * scale)
            if t == len(mass) - 1:
                here = here * load(factors, stop, j)
                arriving = where_above(load(factors, stop, j), 0, arriving)
            here = where_above(arriving, 0, where_above(score, -np.inf, maximum(here, scratch.floor)))
            store(mass, t, j, here)
            sums = sums + here
        scratch.totals[t] = position_total = total(sums)
        if position_total == 0:
            return -np.inf
        scale = splat(mass, 1) / position_total
        if beam is None:
            combine_rows(scratch.arriving, t + 1, factors, None, mass[t], 0, start)
        else:
            count = _survivors(mass, t, beam, scratch)
            combine_rows(scratch.arriving, t + 1, factors, scratch.live, scratch.masses, 0, count)
        log_total += top
        product *= position_total
        if not 1e-150 < product < 1e150:  # Saves a logarithm at most positions.
            log_total += math.log(product)
            product = 1.0
    return log_total + math.log(product)


@helper
def _normalise(mass: Array, t: int, row_total: float, scratch: Scratch) -> None:
    """Finish a row of marginals, and replace the mass that arrived there by their ratio to it."""
    scale, tiny = splat(mass, 1) / row_total, scratch.floor * scratch.floor * scratch.floor
    for j in range(0, mass.shape[1], LANES):
        marginal = load(mass, t, j) * scale
        store(scratch.arriving, t, j, marginal / maximum(load(scratch.arriving, t, j), tiny))
        store(mass, t, j, marginal)


@helper
def backward(mass: Array, scratch: Scratch) -> float:
    """Turn forward masses into marginals and flows. Returns the posterior mass that passed through floored ones."""
    n_labels, behind, last = len(scratch.arrivals), scratch.arriving, len(mass)
    doubts = splat(mass, 0)
    fill_row(behind, last, 1 / scratch.totals[last - 1])
    tiny = scratch.floor * scratch.floor * scratch.floor
    for t in range(last - 1, -1, -1):
        if t % 8 == 0:  # The marginals sum to 1 by themselves, but for rounding. Waiting for their sum would be slow.
            scale = splat(mass, 1) / row_product(mass, t, behind, last)
            for j in range(0, mass.shape[1], LANES):
                store(behind, last, j, load(behind, last, j) * scale)
        for j in range(0, mass.shape[1], LANES):
            here, onward = load(mass, t, j), load(behind, last, j)
            marginal = here * onward
            doubts = doubts + (marginal - where_above(here, scratch.floor, marginal))
            store(scratch.arriving, t, j, here / maximum(load(scratch.arriving, t, j), tiny) * onward)
            store(mass, t, j, marginal)
        if t:  # p(i at t - 1, j at t) = mass[t - 1, i] * factors[i, j] * ratio[t, j]
            combine_rows(behind, last, scratch.arrivals, None, scratch.arriving[t], 0, n_labels)
            add_outer(scratch.flows, mass[t - 1], scratch.arriving, t)
    return total(doubts)


@helper
def add_flows(counts: Array, factors: Array, scratch: Scratch, weight: float) -> None:
    """Add `weight` times the expected moves that `backward` found, and clear them."""
    for i in range(len(scratch.flows)):
        for j in range(0, counts.shape[1], LANES):
            if weight:
                store(counts, i, j, load(counts, i, j) + load(scratch.flows, i, j) * load(factors, i, j) * weight)
            store(scratch.flows, i, j, splat(counts, 0))


@helper
def backward_in_beam(mass: Array, factors: Array, beam: float, scratch: Scratch, counts: Array, weight: float) -> None:
    """`backward` and `add_flows` over the few labels that `forward` kept."""
    row_total = scratch.totals[len(mass) - 1]
    for t in range(len(mass) - 1, -1, -1):
        _normalise(mass, t, row_total, scratch)
        if t == 0:
            break
        count = _survivors(mass, t - 1, beam, scratch)
        row_total = followed = row_total - row_total
        for k in range(count):
            i, sums, share = scratch.live[k], splat(mass, 0), splat(mass, scratch.masses[k]) * weight
            for j in range(0, mass.shape[1], LANES):
                onward = load(factors, i, j) * load(scratch.arriving, t, j)
                store(counts, i, j, load(counts, i, j) + onward * share)
                sums = sums + onward
            followed += scratch.masses[k]
            scratch.masses[k] *= total(sums)
            row_total += scratch.masses[k]
        # Where the beam narrowed, the labels that it cut are taken to lead on as well as the others do. With no
        # marginal they would get no gradient, and training would never push them down.
        average, sums = splat(mass, row_total) / followed, splat(mass, 0)
        for j in range(0, mass.shape[1], LANES):
            here = where_above(load(mass, t - 1, j), beam * scratch.totals[t - 1], load(mass, t - 1, j) * average)
            store(mass, t - 1, j, here)
            sums = sums + here
        row_total = total(sums)
        for k in range(count):
            mass[t - 1, scratch.live[k]] = scratch.masses[k]


@helper
def _survivors(mass: Array, t: int, beam: float, scratch: Scratch) -> int:
    """List the labels with more than `beam` of the position's mass, and their masses. If many do, the beam narrows."""
    least, count = beam * scratch.totals[t], 0
    while True:
        count = 0
        for j in range(0, mass.shape[1], LANES):
            lanes = lanes_above(load(mass, t, j), least)
            while lanes:
                label = j + lowest_bit(lanes)
                scratch.live[count], scratch.masses[count] = label, mass[t, label]
                count += 1
                lanes &= lanes - 1
        if count <= MOST_SURVIVORS or beam == 0:
            return count
        top = row_maximum(mass, t)
        if least >= 0.99 * top:  # They are level, as before any training.
            return MOST_SURVIVORS
        least = min(least * 3, (least + top) / 2)
