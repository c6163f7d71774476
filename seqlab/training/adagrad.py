"""Online training: AdaGrad with one accumulator an attribute, regularised by feature dropout."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.features.attributes import Attributes
from seqlab.features.table import extend, mix
from seqlab.features.word_vectors import WithVectors
from seqlab.lattice.chain import pad
from seqlab.native.kernel import Kernel, helper, kernel, single, unsigned
from seqlab.native.rows import add_row, fill_row, row_product
from seqlab.native.simd import LANES, lanes_above, load, lowest_bit, prefetch, splat, store
from seqlab.training.examples import Examples, Targets
from seqlab.training.problem import Loss, Problem, Step, Workspace, take_moves
from seqlab.training.sharing import SharedRoom, gradient_by_parts, sum_parts
from seqlab.training.vector_steps import VectorRoom, add_vector_scores, update_vector_weights
from seqlab.training.weights import Weights, add_to_attribute, add_to_labels, score_positions

RATE, DROPOUT, RICH = 0.22, 0.2, 50  # The first two suit tokens with at least RICH attributes.
BEAM = 1e-4  # Labels with less of a position's forward mass are not followed.
SETTLED = 1e-4  # A smaller squared gradient updates nothing.
SQUARES, UNIT = range(2)  # Of each attribute: its summed squared gradients, and 1 / its typical value.
RESTING = 0.5  # A sequence with a lower loss sits out every other pass, and counts twice in the rest.
MANY_LABELS = 64  # With more, only those with some gradient are updated.
TRACE = 1e-3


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
    keeps: Array  # each attribute's chance to survive dropout, out of 256


class _Room(NamedTuple):
    """For one sequence."""

    kept: Attributes
    moved: Array  # the labels that have some gradient
    sums: Array  # one row: each label's squared gradients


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
    segments, grammar, work = problem.for_online_training()
    examples, weights = segments.without_vectors(), problem.parameters.weights
    vectors = segments.attributes if isinstance(segments.attributes, WithVectors) else None
    # The fewer attributes a token has, the more each must move, and the less it can spare one.
    sample = next(examples.pieces())
    richness = min(1.0, max(1.0, len(sample.attributes.ids) / len(sample.targets.labels)) / RICH)
    rate, dropout = pace * RATE / richness**0.8, DROPOUT * richness if dropout is None else dropout
    shared = problem.sharing and SharedRoom.make(problem.sharing, len(work.scores))
    dense = vectors and VectorRoom.make(vectors, weights, len(work.scores))
    whole = _Model(weights, problem.moves, grammar, *_records(problem, dropout))
    model = _past_vectors(whole, vectors.n_attributes) if vectors else whole
    count, bounds = len(examples.lengths), examples.attributes.bounds
    # Under a grammar, a pruned label can cut off the only way to a later one, whose weights would then run away.
    beam = BEAM if np.isfinite(grammar[:, : len(grammar) - 2]).all() else 0.0
    train, random, losses = _kernel_for(problem.loss), np.random.default_rng(seed), np.full(count, np.inf)
    turns = np.random.default_rng([seed, count]).permutation(count) % 2  # At random, as the data may alternate too.
    for epoch in range(epochs):
        portions, slowing = examples.shuffled(random, problem.threads), min(1, 1.5 * (1 - epoch / epochs))
        pacing = rate * slowing, 1 / (1 - dropout), int(random.integers(2**62))
        schedule = Schedule(*pacing, beam, outside, margin, problem.chained)
        rests = (losses < RESTING) & (turns == epoch % 2)
        for piece, order, picks, steps in portions:
            room, due = _room(piece.attributes, order, work), ~rests[picks]
            found = 1.0 + (losses[picks[due]] < RESTING)
            train(found, order[due], bounds[picks[due]], *piece, schedule, model, room, work, shared, dense)
            losses[picks[due]] = found
            if l1 and steps.stop == count:
                _shrink(whole, l1 * schedule.rate)
            loss = float(losses @ examples.targets.weights) if steps.stop == count else None
            yield Step((epoch + steps.stop / count) / epochs, loss)


def _past_vectors(model: _Model, shift: int) -> _Model:
    """For attributes whose ids have not been shifted to make room for those of the vectors."""
    weights, keeps = model.weights, np.append(np.uint16(0), model.keeps[shift + 1 :])
    moved = {"places": weights.places[shift:]} if len(weights.places) else {"dense": weights.dense[shift:]}
    return model._replace(weights=weights._replace(**moved), records=model.records[shift:], keeps=keeps)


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
        self._records, self._keeps = _records(problem, dropout)

    def scores(self, picks: Array, seed: int) -> Array:
        """(positions, labels) for these sequences, with dropout."""
        bounds = self._attributes.bounds
        every = self._attributes.take(bounds[picks], bounds[picks + 1] - bounds[picks])
        ids, values = np.zeros(len(every.ids) + 1, np.int32), np.zeros(len(every.ids) + 1, np.float32)
        self._kept = Attributes(ids, values, np.zeros_like(every.offsets), every.bounds)
        schedule = Schedule(0.0, 1 / (1 - self._dropout), seed, 0.0, 0, 0.0, False)
        _drop_out_now(every, 0, every.bounds[-1], schedule, self._keeps, self._kept)
        return self._parameters.scores(self._kept)[:, : self._parameters.layout.n_labels]

    def learn(self, gradient: Array, pace: float) -> None:
        """From the loss's gradient by the latest scores."""
        rows, rate = np.nan_to_num(pad(gradient), neginf=0), np.float32(pace * RATE)
        moved = np.empty(rows.shape[1], np.int32)
        _update_now(self._kept, rows, np.float32(1), rate, self._parameters.weights, self._records, moved, None, 0)


def _room(attributes: Attributes, order: Array, work: Workspace) -> _Room:
    """For any one of these sequences."""
    offsets, bounds, (longest, width) = attributes.offsets, attributes.bounds, work.scores.shape
    most = int((offsets[bounds[order + 1]] - offsets[bounds[order]]).max()) + 1
    kept = Attributes(np.zeros(most, np.int32), np.zeros(most, np.float32), np.zeros(longest + 1, int), bounds)
    return _Room(kept, np.empty(width, np.int32), np.zeros((1, width), np.float32))


def _records(problem: Problem, dropout: float) -> tuple[Array, Array]:
    """A row for each attribute, then one for each row of moves; and the chances to survive dropout."""
    n_attributes = problem.parameters.layout.n_attributes
    counts, squares = problem.attribute_totals
    records = np.ones((n_attributes + len(problem.grammar), 2), np.float32)
    records[:, SQUARES] = 3  # Damps the first steps.
    records[:n_attributes, UNIT] = np.sqrt(np.divide(counts, squares, out=np.ones(n_attributes), where=squares > 1e-30))
    # Rare attributes are dropped more, as new text will often lack them.
    keeps = np.rint(256 * (1 - dropout) * (counts + 1e-9) / (counts + 1e-9 + dropout / DROPOUT)).astype(np.uint16)
    keeps[0] = 0
    return records, keeps


@functools.cache
def _kernel_for(loss: Loss) -> Kernel:
    @kernel()
    def _train(
        losses: Array,  # on the way in, the passes that each sequence stands for
        order: Array,
        origins: Array,  # where each sequence starts in all the data
        attributes: Attributes,
        targets: Targets,
        schedule: Schedule,
        model: _Model,
        room: _Room,
        work: Workspace,
        shared: SharedRoom | None,
        vectors: VectorRoom | None,
    ) -> None:
        (weights, moves, grammar, records, keeps), kept = model, room.kept
        for step, s in enumerate(order):
            first, length = attributes.bounds[s], attributes.bounds[s + 1] - attributes.bounds[s]
            weight, origin = single(targets.weights[s] * losses[step]), origins[step]
            _drop_out(attributes, first, length, schedule, keeps, kept)
            scores = work.scores if shared is None else shared.rows
            score_positions(weights, kept.ids, kept.values, kept.offsets[: length + 1], 0, length, scores)
            if vectors is not None:
                add_vector_scores(vectors, origin, length, scores)
            if shared is not None:
                sum_parts(scores[:length], shared.sharing, shared.sums, work.scores)
            for t in range(length if schedule.margin else 0):
                if 0 <= targets.labels[first + t] != schedule.outside:
                    work.scores[t, schedule.outside] += schedule.margin
            losses[step] = loss(work, targets, first, length, weight, schedule.beam)
            gradient = work.gradient if shared is None else shared.rows
            if shared is not None:
                gradient_by_parts(work.gradient, shared.sharing, gradient[:length])
            rate = single(schedule.rate)
            _update_attributes(kept, gradient[:length], weight, rate, weights, records, room.moved, vectors, origin)
            if schedule.chained:
                _update_moves(work, length, room.sums, grammar, schedule.rate, moves, records)

    return _train


@helper
def _drop_out(
    attributes: Attributes, first: int, length: int, schedule: Schedule, keeps: Array, kept: Attributes
) -> None:
    """Copy a sequence's attributes, less a random share of the indicators. The rest grow to make up for them."""
    state, growth, count = mix(np.uint64(schedule.seed), first), single(schedule.growth), unsigned(0)
    for t in range(length):
        for k in range(attributes.offsets[first + t], attributes.offsets[first + t + 1]):
            attribute = attributes.ids[unsigned(k)]
            value = attributes.values[unsigned(k)] if len(attributes.values) else single(1)
            chance = extend(mix(state, k), 0) >> unsigned(56)  # No draw waits for the one before.
            kept.ids[count], kept.values[count] = attribute, growth if value == 1 else value
            count += unsigned((chance < keeps[unsigned(attribute)]) | (value != 1))
        kept.offsets[t + 1] = count


@helper
def _update_attributes(
    kept: Attributes,
    gradient: Array,
    weight: float,
    rate: float,
    weights: Weights,
    records: Array,
    moved: Array,
    vectors: VectorRoom | None,
    origin: int,
) -> None:
    # squares[a] += |g|^2;  w[a] -= rate * g / sqrt(squares[a]), in units of the attribute's typical value
    for t in range(len(gradient)):
        square = row_product(gradient, t, gradient, t)
        if square <= SETTLED:
            continue
        for k in range(kept.offsets[t], kept.offsets[t + 1]):
            prefetch(records, kept.ids[unsigned(k)], 0)
        n_moved = _with_gradient(gradient, t, moved) if gradient.shape[1] > MANY_LABELS else len(moved)
        for k in range(kept.offsets[t], kept.offsets[t + 1]):
            attribute = np.uint32(kept.ids[unsigned(k)])
            scale = kept.values[unsigned(k)] * weight * records[attribute, UNIT]
            records[attribute, SQUARES] += scale * scale * square
            step = -rate * scale * records[attribute, UNIT] / np.sqrt(records[attribute, SQUARES])
            if LANES * n_moved < gradient.shape[1]:
                add_to_labels(weights, kept.ids[k], gradient, t, step, moved[:n_moved])
            else:
                add_to_attribute(weights, kept.ids[unsigned(k)], gradient, t, step)
        if vectors is not None:
            update_vector_weights(vectors, origin, len(gradient), t, gradient, square, weight, rate)


@helper
def _with_gradient(gradient: Array, t: int, labels: Array) -> int:
    """List the labels whose gradient is more than a trace."""
    count = 0
    for j in range(0, gradient.shape[1], LANES):
        lanes = lanes_above(load(gradient, t, j) * load(gradient, t, j), TRACE**2)
        while lanes:
            labels[count], count, lanes = j + lowest_bit(lanes), count + 1, lanes & lanes - 1
    return count


_drop_out_now, _update_now = kernel()(_drop_out), kernel()(_update_attributes)


@helper
def _update_moves(
    work: Workspace, length: int, sums: Array, grammar: Array, rate: float, moves: Array, records: Array
) -> None:
    for j in range(0, sums.shape[1], LANES):
        squares = splat(sums, 0)
        for t in range(length):
            squares = squares + load(work.gradient, t, j) * load(work.gradient, t, j)
        store(sums, 0, j, squares)
    for i in range(len(moves) - 2):
        if sums[0, i] == 0 and len(moves) > MANY_LABELS:  # The label took no part in this sequence.
            continue
        square = row_product(work.move_gradient, i, work.move_gradient, i)
        if square > SETTLED:  # Smaller gradients wait and add up.
            record = len(records) - len(moves) + i
            records[record, SQUARES] += square
            add_row(moves, i, work.move_gradient, i, -rate / np.sqrt(records[record, SQUARES]))
            fill_row(work.move_gradient, i, 0.0)
            take_moves(work, moves, grammar, i)
