"""Losses of one labelled sequence, with their gradients. See `Loss` for the interface."""

import math

import numpy as np

from seqlab.arrays import Array
from seqlab.lattice.forward_backward import add_flows, backward, backward_in_beam, forward
from seqlab.lattice.viterbi import search_path
from seqlab.native.kernel import helper
from seqlab.native.rows import add_row, fill_row, row_maximum
from seqlab.native.simd import LANES, exp, load, splat, store, total
from seqlab.training.examples import Targets
from seqlab.training.problem import Workspace

MARGIN = 4.0  # It only sets the scale of the weights, and suits the size of AdaGrad's steps.


@helper
def _add_path(work: Workspace, path: Array, sign: int, weight: float) -> float:
    """Add or take the path's features to or from the gradients, and return its score with that sign."""
    previous, score = len(work.moves) - 2, 0.0
    for t in range(len(path)):
        score += work.scores[t, path[t]] + work.moves[previous, path[t]]
        work.gradient[t, path[t]] += sign
        if t:
            work.move_gradient[previous, path[t]] += sign * weight
        previous = path[t]
    return sign * score


@helper
def _is_partial(labels: Array) -> bool:
    partial = False
    for label in labels:
        partial |= label < 0
    return partial


@helper
def _restrict(work: Workspace, targets: Targets, first: int, length: int) -> None:
    """Copy the scores of the labels that the targets allow."""
    for t in range(length):
        label = targets.labels[first + t]
        if label < 0:
            for j in range(0, work.scores.shape[1], LANES):
                store(work.restricted, t, j, load(work.scores, t, j) + load(targets.allowed, -1 - label, j))
        else:
            fill_row(work.restricted, t, -np.inf)
            work.restricted[t, label] = work.scores[t, label]


@helper
def crf_loss(work: Workspace, targets: Targets, first: int, length: int, weight: float, beam: float | None) -> float:
    """-log p(labels | x) = log Z - score(labels). Its gradient is expected features less observed ones.

    Where labels are missing, a second sum over the paths that fit the others takes the place of the one path.
    """
    given = targets.labels[first : first + length]
    partial = _is_partial(given)
    if partial:  # The restricted sum comes first, as only it can fail.
        _restrict(work, targets, first, length)
    loss, sign = 0.0, -1 if partial else 1
    while True:
        scores = work.restricted if sign < 0 else work.scores
        marginals = work.spare[:length] if sign < 0 else work.gradient[:length]
        log_total = forward(scores, work.factors, beam, work.scratch, marginals)
        if log_total == -np.inf:  # The grammar allows no path with these labels, so they teach nothing.
            for t in range(length):
                fill_row(work.gradient, t, 0.0)
            return 0.0
        loss += sign * log_total
        if beam is None:
            backward(marginals, work.scratch)
            add_flows(work.move_gradient, work.factors, work.scratch, sign * weight)
        else:
            backward_in_beam(marginals, work.factors, beam, work.scratch, work.move_gradient, sign * weight)
        if sign > 0:
            break
        sign = 1
    if not partial:
        return loss + _add_path(work, given, -1, weight)
    for t in range(length):
        add_row(work.gradient, t, work.spare, t, -1.0)
    return loss


@helper
def memm_loss(work: Workspace, targets: Targets, first: int, length: int, weight: float, beam: float | None) -> float:
    """The sum of -log softmax(scores[t] + moves[label before])[label], over tokens where both labels are known."""
    loss, before, gradient = 0.0, len(work.moves) - 2, work.gradient
    for t in range(length):
        label = targets.labels[first + t]
        if label < 0 or before < 0 or work.moves[before, label] == -np.inf:
            fill_row(gradient, t, 0.0)
        else:
            add_row(work.scores, t, work.moves, before, 1.0)
            top, sums = row_maximum(work.scores, t), splat(gradient, 0)
            for j in range(0, gradient.shape[1], LANES):
                store(gradient, t, j, exp(load(work.scores, t, j) - top))
                sums = sums + load(gradient, t, j)
            for j in range(0, gradient.shape[1], LANES):
                store(gradient, t, j, load(gradient, t, j) / total(sums))
            loss += top + math.log(total(sums)) - work.scores[t, label]
            gradient[t, label] -= 1
            if t:
                add_row(work.move_gradient, before, gradient, t, weight)
        before = label
    return loss


@helper
def hinge_loss(work: Workspace, targets: Targets, first: int, length: int, weight: float, beam: float | None) -> float:
    """max over paths of (score(path) + MARGIN * its mistakes) - score(labels)"""
    for t in range(length):
        if targets.labels[first + t] >= 0:
            work.scores[t, targets.labels[first + t]] -= MARGIN
    return perceptron_loss(work, targets, first, length, weight, beam)


@helper
def perceptron_loss(
    work: Workspace, targets: Targets, first: int, length: int, weight: float, beam: float | None
) -> float:
    """score(the best path) - score(labels). Where labels are missing, the best path that fits the others stands in."""
    wanted, possible, previous = work.paths[0, :length], True, len(work.moves) - 2
    for t in range(length):
        fill_row(work.gradient, t, 0.0)
        wanted[t] = label = targets.labels[first + t]
        possible &= min(previous, label) < 0 or work.moves[previous, label] > -np.inf
        previous = label
    partial = _is_partial(wanted)
    if partial:
        _restrict(work, targets, first, length)
    for k in range(1 - partial, 2):
        scores = work.scores if k else work.restricted
        if not (possible and search_path(scores[:length], work.moves, work.search, work.paths[k])):
            return 0.0
    return _add_path(work, work.paths[1, :length], 1, weight) + _add_path(work, wanted, -1, weight)
