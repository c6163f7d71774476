"""Losses of one labelled sequence, with their gradients. See `Loss` for the interface."""

import math

import numpy as np

from seqlab.arrays import Array
from seqlab.lattice.forward_backward import add_flows, backward, backward_in_beam, forward
from seqlab.native.kernel import helper
from seqlab.native.rows import add_row, fill_row, row_maximum
from seqlab.native.simd import LANES, exp, load, splat, store, total
from seqlab.training.problem import Targets, Workspace


@helper
def _subtract_path(work: Workspace, labels: Array, first: int, length: int, weight: float) -> float:
    """Take the path's features from the gradients, and return its score."""
    previous, score = len(work.moves) - 2, 0.0
    for t in range(length):
        label = labels[first + t]
        score += work.scores[t, label] + work.moves[previous, label]
        work.gradient[t, label] -= 1
        if t:
            work.move_gradient[previous, label] -= weight
        previous = label
    return score


@helper
def _restrict(work: Workspace, targets: Targets, first: int, length: int) -> None:
    """Forbid the labels that the targets rule out."""
    for t in range(length):
        label = targets.labels[first + t]
        if label < 0:
            add_row(work.scores, t, targets.allowed, -1 - label, 1.0)
        else:
            score = work.scores[t, label]
            fill_row(work.scores, t, -np.inf)
            work.scores[t, label] = score


@helper
def crf_loss(work: Workspace, targets: Targets, first: int, length: int, weight: float, beam: float | None) -> float:
    """-log p(labels | x) = log Z - score(labels). Its gradient is expected features less observed ones.

    Where labels are missing, a second sum over the paths that fit the others takes the place of the one path.
    """
    partial = False
    for t in range(length):
        partial |= targets.labels[first + t] < 0
    loss, sign, marginals = 0.0, 1, work.gradient[:length]
    while True:
        loss += sign * forward(work.scores, work.factors, beam, work.scratch, marginals)
        if beam is None:
            backward(marginals, work.scratch)
            add_flows(work.move_gradient, work.factors, work.scratch, sign * weight)
        else:
            backward_in_beam(marginals, work.factors, beam, work.scratch, work.move_gradient, sign * weight)
        if not partial:
            return loss - _subtract_path(work, targets.labels, first, length, weight)
        if sign < 0:
            break
        _restrict(work, targets, first, length)
        sign, marginals = -1, work.spare[:length]
    for t in range(length):
        add_row(work.gradient, t, marginals, t, -1.0)
    return loss


@helper
def memm_loss(work: Workspace, targets: Targets, first: int, length: int, weight: float, beam: float | None) -> float:
    """The sum of -log softmax(scores[t] + moves[label before])[label], over tokens where both labels are known."""
    loss, before, gradient = 0.0, len(work.moves) - 2, work.gradient
    for t in range(length):
        label = targets.labels[first + t]
        if label < 0 or before < 0:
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
