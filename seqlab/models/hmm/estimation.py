"""The steps from an HMM's training data to an estimate."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, Protocol

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.data.corpus import Label
from seqlab.data.shards import Shards
from seqlab.data.spans import Scheme
from seqlab.errors import DataError
from seqlab.features.residues import in_capitals
from seqlab.models.hmm.evidence import Estimate, Evidence
from seqlab.models.hmm.windows import lasting_start
from seqlab.models.inputs import Labelled
from seqlab.scorers.emissions import WordEmissions
from seqlab.scorers.emissions.base import Sample
from seqlab.training.examples import Targets
from seqlab.training.passes import Record, run_passes
from seqlab.training.problem import Step

WINDOWS, TRIAL = (10, 40, 200), 5  # The widths that starts are made from, and the iterations that each is tried for.

Steps = Iterator[tuple[Estimate, Step]]  # Each with the estimate that it has reached.
Install = Callable[[Estimate, list[Record]], None]


class SearchOptions(Protocol):
    max_iter: int | None
    tol: float
    restarts: int
    seed: int
    threads: int | None
    verbose: bool | None


def search(
    options: SearchOptions, evidence: Evidence, start: Estimate, sample: Sample | None, install: Install
) -> None:
    """Baum-Welch from each random start, keeping the best result. Without a sample of the data, from this start."""
    # More iterations would draw a tagger away from its labels.
    max_iter = options.max_iter or (3 if isinstance(start.emissions, WordEmissions) else 100)
    restarts = options.restarts if sample and (evidence.has_hidden_parts or not evidence.has_labels) else 1
    random, best = np.random.default_rng(options.seed), -np.inf
    for restart in range(restarts):
        alike = not evidence.has_labels and (restart > 0 or not evidence.is_restricted)
        emissions = start.emissions.scattered(sample, random, alike) if sample else start.emissions
        begun = start._replace(emissions=emissions)
        if sample and alike and not evidence.is_restricted and start.transitions.order == 1:
            begun = _most_promising(evidence, begun, sample(), random, options.threads)
        steps = baum_welch(evidence, begun, max_iter, options.tol, options.threads)
        # The first start is kept however it ends, and a later one only once it has proved better.
        reached = run(steps, options.verbose, None if restart else install, restart, restarts)
        if reached and restarts > 1:
            objective = improved(evidence, reached[0], options.threads)[0]
            if objective > best:
                best = objective
                install(*reached)


def _most_promising(
    evidence: Evidence, start: Estimate, sequences: list[Any], random: np.random.Generator, threads: int | None
) -> Estimate:
    """This start, or one whose states last: whichever is ahead after a few iterations."""
    rivals = [start, *filter(None, (lasting_start(start, sequences, width, random) for width in WINDOWS))]
    if len(rivals) == 1:
        return start
    return max(rivals, key=lambda each: list(baum_welch(evidence, each, TRIAL, 0, threads))[-1][1].objective or 0)


def run(
    steps: Steps, verbose: bool | None, install: Install | None, restart: int = 0, restarts: int = 1
) -> tuple[Estimate, list[Record]] | None:
    """Any `install` gets the latest estimate however the passes end, as at Ctrl-C. Progress is of all `restarts`."""
    latest: list[Estimate] = []
    history: list[Record] = []

    def noted() -> Iterator[Step]:
        for estimate, step in steps:
            latest[:] = [estimate]
            yield step._replace(done=(restart + step.done) / restarts)

    try:
        run_passes(noted(), history, verbose)
    finally:
        if latest and install:
            install(latest[0], history)
    return (latest[0], history) if latest else None  # Refining may find no step to take.


def baum_welch(evidence: Evidence, estimate: Estimate, max_iter: int, tol: float, threads: int | None) -> Steps:
    """The objective of a step is that of the estimate before it."""
    earlier = -float("inf")
    for iteration in range(1, max_iter + 1):
        objective, estimate = improved(evidence, estimate, threads)
        converged = tol > 0 and abs(objective - earlier) <= tol * abs(objective)
        yield estimate, Step(iteration / max_iter, objective, converged)
        if converged:
            return
        earlier = objective


def improved(evidence: Evidence, estimate: Estimate, threads: int | None) -> tuple[float, Estimate]:
    """One iteration: the objective of this estimate, and the next one."""
    log_total, counts = evidence.expected(estimate, threads)
    priors = (-part.divergence if evidence.variational else part.log_prior for part in estimate)
    return log_total + sum(priors), estimate.with_counts(counts)


def relabelled(estimate: Estimate, own: list[Label], classes: list[Label]) -> Estimate:
    """With its `own` states at their places among `classes`."""
    transitions, emissions = estimate
    places = np.array([classes.index(label) for label in own])
    counts = [np.zeros((*each.shape[:-1], len(classes))) for each in emissions.counts]
    for old, new in zip(emissions.counts, counts, strict=True):
        new[..., places] = old
    return Estimate(transitions.relabelled(places, len(classes)), emissions.with_counts(counts))


def weighted(targets: Shards[Targets], lengths: list[Array], weight: float | None) -> Shards[Targets]:
    """By default the sequences with no label weigh at most half as much as the others, which they would drown."""
    labelled, unlabelled = np.sum(list(targets.gather(_masses, each=[lengths])), axis=0)
    if not (labelled and unlabelled):
        return targets
    return targets.apply(_reweighted, min(1, 0.5 * labelled / unlabelled) if weight is None else weight, each=[lengths])


def widened(scheme: Scheme, labels: list[Any]) -> Scheme:
    """The scheme for earlier data together with this. Small batches may not have shown all of it."""
    shown = Scheme.of(labels)
    if shown is None or all(
        map(scheme.spells, {label for label in chain.from_iterable(labels) if isinstance(label, str)})
    ):
        return scheme
    if scheme.name == "IO" and shown.name in ("IOB1", "IOB2"):  # Spans that start with I- are IOB1.
        return replace(scheme, name="IOB1")
    raise DataError(
        f"These labels are {shown.name}, but earlier ones looked like {scheme.name}. Start again with scheme=."
    )


def capitalised(part: Labelled) -> Labelled:
    return part._replace(sequences=in_capitals(part.sequences))


def _lack_labels(targets: Targets, lengths: Array) -> Array:
    return np.maximum.reduceat(targets.labels, bounds_from(lengths)[:-1]) < 0


def _masses(targets: Targets, lengths: Array) -> Array:
    """The weighted tokens in sequences with a label, and in those without."""
    return np.bincount(_lack_labels(targets, lengths), lengths * targets.weights, 2)


def _reweighted(targets: Targets, lengths: Array, weight: float) -> Targets:
    return targets._replace(weights=targets.weights * np.where(_lack_labels(targets, lengths), weight, 1))
