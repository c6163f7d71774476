"""Gives a fitted HMM its durations."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from seqlab.arrays import Array, bounds_of, chunks
from seqlab.decoding.durations import Asked, Durations, Runs
from seqlab.errors import OptionError
from seqlab.lattice.chain import Lattice
from seqlab.lattice.inference import best_paths
from seqlab.models.hmm.estimation import baum_welch
from seqlab.models.hmm.evidence import Estimate, Evidence

ROUNDS, ITERATIONS = 3, 5


def timed(estimate: Estimate, asked: Asked, classes: list[Any], runs: Runs | None) -> Estimate:
    transitions = estimate.transitions
    if transitions.order != 1:
        raise OptionError("Durations need an HMM of order 1.")
    durations = Durations.fit(asked, classes, runs, 1 - transitions.probabilities.diagonal())
    return estimate._replace(transitions=replace(transitions, durations=durations))


def timed_without_labels(
    estimate: Estimate, asked: Asked, classes: list[Any], sequences: list[Any], evidence: Evidence, threads: int | None
) -> Estimate:
    """In turns, durations are learned from the best paths, and Baum-Welch fits the rest to them."""
    bounds = bounds_of(sequences)
    for _ in range(ROUNDS):
        path = np.concatenate([_best_paths(estimate, sequences[part]) for part in chunks(bounds, 10_000)])
        estimate = timed(estimate, asked, classes, Runs.of(path, bounds))
        [(estimate, _)] = deque(baum_welch(evidence, estimate, ITERATIONS, 1e-6, threads), maxlen=1)
    return estimate


def _best_paths(estimate: Estimate, sequences: list[Any]) -> Array:
    scores = estimate.emissions.quick_scores(sequences)
    return best_paths(Lattice(scores, bounds_of(sequences), estimate.transitions.quick_chain))
