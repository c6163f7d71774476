"""Online training: AdaGrad with one accumulator an attribute, regularised by feature dropout."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.features.attributes import Attributes
from seqlab.features.table import mix
from seqlab.lattice.chain import pad
from seqlab.native.kernel import Kernel, helper, kernel, single
from seqlab.native.rows import add_row, fill_row, row_product
from seqlab.native.simd import prefetch
from seqlab.training.examples import Examples, Targets
from seqlab.training.problem import Loss, Problem, Step, Workspace, take_moves
from seqlab.training.sharing import SharedRoom, gradient_by_parts, sum_parts
from seqlab.training.weights import Weights, add_to_attribute, score_positions

RATE, DROPOUT, RICH = 0.22, 0.2, 50  # The first two suit tokens with at least RICH attributes.
BEAM = 1e-4  # Labels with less of a position's forward mass are not followed.
SETTLED = 1e-4  # A smaller squared gradient updates nothing.
SQUARES, KEEP, UNIT = range(3)  # Of each attribute: summed squared gradients; chance to be kept; 1 / typical value.


class Schedule(NamedTuple):
    rate: float
    growth: float
    seed: int
    beam: float
    outside: int
    margin: float
    chained: bool


class _Model(NamedTuple):
    weights: Weights
    moves: Array
    grammar: Array
    records: Array


def adagrad(
    problem: Problem,
    epochs: int,
    dropout: float | None,
    seed: int,
    outside: int = 0,
    margin: float = 0.0,
    pace: float = 1,
    l1: float = 0.0,
) -> Iterator[Step]:
    """Every other label must beat the label `outside` by `margin`, which trades precision for recall.

    `l1` weighs a penalty on the sizes of the weights, which is taken as one step at the end of each pass.
    """
    examples, grammar, work = problem.for_online_training()
    # The fewer attributes a token has, the more each must move, and the less it can spare one.
    sample = next(examples.pieces())
    richness = min(1.0, max(1.0, len(sample.attributes.ids) / len(sample.targets.labels)) / RICH)
    rate, dropout = pace * RATE / richness**0.8, DROPOUT * richness if dropout is None else dropout
    shared = problem.sharing and SharedRoom.make(problem.sharing, len(work.scores))
    model = _Model(problem.parameters.weights, problem.moves, grammar, _records(problem, dropout))
    count = len(examples.lengths)
    # Under a grammar, a pruned label can cut off the only way to a later one, whose weights would then run away.
    beam = BEAM if np.isfinite(grammar[:, : len(grammar) - 2]).all() else 0.0
    train, random = _kernel_for(problem.loss), np.random.default_rng(seed)
    for epoch in range(epochs):
        portions, loss, slowing = examples.shuffled(random), 0.0, min(1, 1.5 * (1 - epoch / epochs))
        pacing = rate * slowing, 1 / (1 - dropout), int(random.integers(2**62))
        schedule = Schedule(*pacing, beam, outside, margin, problem.chained)
        for piece, order, steps in portions:
            kept = _room(piece.attributes, order, len(work.scores))
            loss += train(order, *piece, schedule, model, kept, work, shared)
            if l1 and steps.stop == count:
                _shrink(model, l1 * schedule.rate)
            yield Step((epoch + steps.stop / count) / epochs, loss if steps.stop == count else None)


def _shrink(model: _Model, amount: float) -> None:
    """The proximal step of AdaGrad (Duchi, Hazan and Singer, 2011): towards zero, and no further."""
    weights, records = model.weights, model.records[: -len(model.moves)]
    steps = amount * records[:, UNIT] / np.sqrt(records[:, SQUARES])
    if len(weights.places):
        limits = steps.repeat(np.maximum(weights.places[:, 1] - weights.places[:, 0], 0))
        weights.sparse[:] -= weights.sparse.clip(-limits, limits)
        steps = steps[weights.places[:, 1] < 0]
    weights.dense[:] -= weights.dense.clip(-steps[:, None], steps[:, None])


class FeatureSteps:
    """The same updates for a model that has a further scorer, and so works out the loss itself."""

    def __init__(self, problem: Problem, examples: Examples, dropout: float) -> None:
        self._parameters, self._attributes, self._dropout = problem.parameters, examples.attributes, dropout
        self._records = _records(problem, dropout)

    def scores(self, picks: Array, seed: int) -> Array:
        """(positions, labels) for these sequences, with dropout."""
        bounds = self._attributes.bounds
        every = self._attributes.take(bounds[picks], bounds[picks + 1] - bounds[picks])
        ids, values = np.zeros(len(every.ids) + 1, np.int32), np.zeros(len(every.ids) + 1, np.float32)
        self._kept = Attributes(ids, values, np.zeros_like(every.offsets), every.bounds)
        schedule = Schedule(0.0, 1 / (1 - self._dropout), seed, 0.0, 0, 0.0, False)
        _drop_out_now(every, 0, every.bounds[-1], schedule, self._records, self._kept)
        return self._parameters.scores(self._kept)[:, : self._parameters.layout.n_labels]

    def learn(self, gradient: Array, pace: float) -> None:
        """From the loss's gradient by the latest scores."""
        rows, rate = np.nan_to_num(pad(gradient), neginf=0), np.float32(pace * RATE)
        _update_now(self._kept, len(rows), rows, np.float32(1), rate, self._parameters.weights, self._records)


def _room(attributes: Attributes, order: Array, longest: int) -> Attributes:
    """For the attributes of any one of these sequences."""
    offsets, bounds = attributes.offsets, attributes.bounds
    most = int((offsets[bounds[order + 1]] - offsets[bounds[order]]).max()) + 1
    return Attributes(np.zeros(most, np.int32), np.zeros(most, np.float32), np.zeros(longest + 1, int), bounds)


def _records(problem: Problem, dropout: float) -> Array:
    """A row for each attribute, then one for each row of moves."""
    n_attributes = problem.parameters.layout.n_attributes
    counts, squares = problem.attribute_totals
    records = np.ones((n_attributes + len(problem.grammar), 4), np.float32)
    records[:, SQUARES] = 3  # Damps the first steps.
    # Rare attributes are dropped more, as new text will often lack them.
    records[:n_attributes, KEEP] = (1 - dropout) * (counts + 1e-9) / (counts + 1e-9 + dropout / DROPOUT)
    records[:n_attributes, UNIT] = np.sqrt(np.divide(counts, squares, out=np.ones(n_attributes), where=squares > 1e-30))
    records[0, KEEP] = 0
    return records


@functools.cache
def _kernel_for(loss: Loss) -> Kernel:
    @kernel()
    def _train(
        order: Array,
        attributes: Attributes,
        targets: Targets,
        schedule: Schedule,
        model: _Model,
        kept: Attributes,
        work: Workspace,
        shared: SharedRoom | None,
    ) -> float:
        summed, (weights, moves, grammar, records) = 0.0, model
        for s in order:
            first, length = attributes.bounds[s], attributes.bounds[s + 1] - attributes.bounds[s]
            weight = targets.weights[s]
            _drop_out(attributes, first, length, schedule, records, kept)
            scores = work.scores if shared is None else shared.rows
            score_positions(weights, kept.ids, kept.values, kept.offsets, 0, length, scores)
            if shared is not None:
                sum_parts(scores[:length], shared.sharing, shared.sums, work.scores)
            for t in range(length if schedule.margin else 0):
                if 0 <= targets.labels[first + t] != schedule.outside:
                    work.scores[t, schedule.outside] += schedule.margin
            summed += weight * loss(work, targets, first, length, weight, schedule.beam)
            gradient = work.gradient if shared is None else shared.rows
            if shared is not None:
                gradient_by_parts(work.gradient, shared.sharing, gradient[:length])
            _update_attributes(kept, length, gradient, weight, single(schedule.rate), weights, records)
            if schedule.chained:
                _update_moves(work, grammar, schedule.rate, moves, records)
        return summed

    return _train


@helper
def _drop_out(
    attributes: Attributes, first: int, length: int, schedule: Schedule, records: Array, kept: Attributes
) -> None:
    """Copy a sequence's attributes, less a random share of the indicators. The rest grow to make up for them."""
    for k in range(attributes.offsets[first], attributes.offsets[first + length]):
        prefetch(records, attributes.ids[k], 0)
    state = mix(np.uint64(schedule.seed), first)
    count = 0
    for t in range(length):
        for k in range(attributes.offsets[first + t], attributes.offsets[first + t + 1]):
            attribute = np.uint32(attributes.ids[k])
            value = attributes.values[k] if len(attributes.values) else np.float32(1)
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's generator
            chance = np.float32(np.int32(state >> np.uint64(40))) * np.float32(2.0**-24)
            kept.ids[count], kept.values[count] = attribute, np.float32(schedule.growth) if value == 1 else value
            count += (chance < records[attribute, KEEP]) | (value != 1)
        kept.offsets[t + 1] = count


@helper
def _update_attributes(
    kept: Attributes, length: int, gradient: Array, weight: float, rate: float, weights: Weights, records: Array
) -> None:
    # squares[a] += |g|^2;  w[a] -= rate * g / sqrt(squares[a]), in units of the attribute's typical value
    for t in range(length):
        square = row_product(gradient, t, gradient, t)
        if square > SETTLED:
            for k in range(kept.offsets[t], kept.offsets[t + 1]):
                attribute = np.uint32(kept.ids[k])
                scale = kept.values[k] * weight * records[attribute, UNIT]
                records[attribute, SQUARES] += scale * scale * square
                step = -rate * scale * records[attribute, UNIT] / np.sqrt(records[attribute, SQUARES])
                add_to_attribute(weights, kept.ids[k], gradient, t, step)


_drop_out_now, _update_now = kernel()(_drop_out), kernel()(_update_attributes)


@helper
def _update_moves(work: Workspace, grammar: Array, rate: float, moves: Array, records: Array) -> None:
    for i in range(len(moves) - 2):
        square = row_product(work.move_gradient, i, work.move_gradient, i)
        if square > SETTLED:  # Smaller gradients wait and add up.
            record = len(records) - len(moves) + i
            records[record, SQUARES] += square
            add_row(moves, i, work.move_gradient, i, -rate / np.sqrt(records[record, SQUARES]))
            fill_row(work.move_gradient, i, 0.0)
            take_moves(work, moves, grammar, i)
