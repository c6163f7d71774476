"""Online training by steps of one size, whose result is the average of the weights over all steps (Collins, 2002)."""

from collections.abc import Iterator

import numpy as np

from seqlab.arrays import Array
from seqlab.features.attributes import Attributes
from seqlab.native.kernel import kernel, single
from seqlab.native.rows import add_row, fill_row, row_product
from seqlab.training.examples import Targets
from seqlab.training.losses import perceptron_loss
from seqlab.training.problem import Problem, Step, Workspace, take_moves
from seqlab.training.weights import Parameters, Weights, add_to_attribute, score_positions

RATE = 0.25  # It only sets the scale of the weights.


def averaged_perceptron(problem: Problem, epochs: int, seed: int) -> Iterator[Step]:
    """A step counts in the average for the share of the run that is left, so that is complete only at the end."""
    examples, grammar, work = problem.for_online_training()
    average, present = problem.parameters, Parameters(problem.parameters.layout)
    present.flat[:] = average.flat
    count, random = len(examples.lengths), np.random.default_rng(seed)
    for epoch in range(epochs):
        loss, left = 0.0, 1 - (epoch + np.arange(count) / count) / epochs
        for piece, order, _, steps in examples.shuffled(random):
            loss += _train(order, left[steps], *piece, grammar, present.weights, average.weights, work)
            yield Step((epoch + steps.stop / count) / epochs, loss if steps.stop == count else None)


@kernel()
def _train(
    order: Array,
    left: Array,
    attributes: Attributes,
    targets: Targets,
    grammar: Array,
    present: Weights,
    average: Weights,
    work: Workspace,
) -> float:
    summed, (ids, values, offsets, bounds) = 0.0, attributes
    for step in range(len(order)):
        first, last, weight = bounds[order[step]], bounds[order[step] + 1], targets.weights[order[step]]
        score_positions(present, ids, values, offsets, first, last, work.scores)
        summed += weight * perceptron_loss(work, targets, first, last - first, weight, None)
        for t in range(last - first):
            if row_product(work.gradient, t, work.gradient, t) > 0:
                for k in range(offsets[first + t], offsets[first + t + 1]):
                    size = -RATE * weight * (values[k] if len(values) else single(1))
                    add_to_attribute(present, ids[k], work.gradient, t, size)
                    add_to_attribute(average, ids[k], work.gradient, t, size * left[step])
        for i in range(len(grammar) - 2):
            if row_product(work.move_gradient, i, work.move_gradient, i) > 0:
                add_row(present.moves, i, work.move_gradient, i, -RATE)
                add_row(average.moves, i, work.move_gradient, i, -RATE * left[step])
                fill_row(work.move_gradient, i, 0.0)
                take_moves(work, present.moves, grammar, i)
    return summed
