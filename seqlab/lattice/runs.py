"""The probability of a run of labels in a first-order chain, from its forward masses.

P(run) = P(its last label) * the product of P(label | next label), and each of those is the share of the mass that
arrives at the next label which comes from this one.
"""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.lattice.chain import Chain, Lattice
from seqlab.lattice.forward_backward import NEGLIGIBLE, Scratch, backward, forward
from seqlab.native.kernel import kernel


def run_probabilities(lattice: Lattice, starts: Array, offsets: Array, labels: Array) -> Array | None:
    """As `span_probabilities`. None if a sequence has no path, or needs log space."""
    scores, bounds, chain = lattice
    assert isinstance(chain, Chain)
    longest, chances = (bounds[1:] - bounds[:-1]).max(initial=0), np.ones(len(starts))
    scratch = Scratch.make(longest, chain.factors, chain.arriving_factors, False)
    if chain.smallest_factor <= scratch.floor**2:
        return None
    runs = starts.argsort(), starts, offsets, labels.astype(np.int32, copy=False)
    scores, mass = scores.astype(np.float64, copy=False), np.empty((longest, scores.shape[1]))
    return chances if _runs(scores, bounds, chain.factors, tuple(scratch), mass, runs, chances) else None


@kernel()
def _runs(
    scores: Array,
    bounds: Array,
    factors: Array,
    scratch_fields: tuple[Any, ...],
    room: Array,
    runs: tuple[Array, Array, Array, Array],
    chances: Array,
) -> bool:
    scratch, (order, starts, offsets, labels), done = Scratch(*scratch_fields), runs, 0
    for s in range(len(bounds) - 1):
        first, last, begun = bounds[s], bounds[s + 1], done
        mass = room[: last - first]
        if last > first and forward(scores[first:last], factors, None, scratch, mass) == -np.inf:
            return False
        while done < len(order) and starts[order[done]] < last:
            run, done = order[done], done + 1
            for k in range(offsets[run] + 1, offsets[run + 1]):
                t, before, label = starts[run] - first + k - offsets[run], labels[k - 1], labels[k]
                flow = mass[t - 1, before] * factors[before, label]
                chances[run] *= flow / scratch.arriving[t, label] if flow > 0 else 0.0
        if done > begun and backward(mass, scratch) > NEGLIGIBLE:
            return False
        for run in order[begun:done]:
            end = offsets[run + 1] - 1
            chances[run] *= mass[starts[run] - first + end - offsets[run], labels[end]]
    return True
