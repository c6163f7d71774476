"""The loss of a whole corpus and its gradient, summed over chunks and shards in one order, on any number of threads."""

import functools
from collections.abc import Iterator

import numpy as np

from seqlab.arrays import Array, bounds_from, chunks
from seqlab.features.attributes import Attributes
from seqlab.native.kernel import Kernel, kernel, unsigned
from seqlab.native.rows import scatter_row
from seqlab.native.simd import aligned_zeros
from seqlab.native.threads import ordered_map
from seqlab.training.examples import Examples, Targets
from seqlab.training.problem import Loss, Problem, Workspace
from seqlab.training.weights import Layout, Weights, score_positions

MOST_CHUNKS = 64


class Objective:
    def __init__(self, problem: Problem, threads: int | None) -> None:
        self.problem, self.threads = problem, problem.examples.threads(threads)
        self.shards = problem.examples.apply(_Shard, problem.loss, problem.grammar, problem.parameters.layout)

    def __call__(self) -> tuple[float, Array]:
        """At the problem's present weights."""
        return _summed(self.shards.gather(_Shard.at, self.problem.parameters.flat, self.threads))


def _summed(results: Iterator[tuple[float, Array]]) -> tuple[float, Array]:
    loss, gradient = next(results)
    gradient = np.require(gradient, requirements="W")
    for more_loss, more_gradient in results:
        loss += more_loss
        gradient += more_gradient
    return loss, gradient


class _Shard:
    def __init__(self, examples: Examples, loss: Loss, grammar: Array, layout: Layout) -> None:
        self.examples, self.loss, self.grammar, self.layout = examples, loss, grammar, layout
        bounds, (sample, _) = examples.attributes.bounds, next(examples.pieces())
        self.kept = _sorted_out(sample, layout.places) if sample is examples.attributes else None
        # Each chunk has a gradient of its own to clear and add up, so it needs enough work to pay for that.
        wanted = min(len(sample.ids) / sample.bounds[-1] * bounds[-1] / layout.size, bounds[-1] / 4000, MOST_CHUNKS)
        count = 2 ** round(np.log2(max(wanted, 2 if bounds[-1] > 4000 else 1)))
        self.chunks = chunks(bounds, -(-bounds[-1] // count))

    def at(self, weights: Array, threads: int | None) -> tuple[float, Array]:
        view = self.layout.view(np.require(weights, requirements="W"))
        return _summed(ordered_map(functools.partial(self.of_chunk, view), self.chunks, threads))

    def of_chunk(self, weights: Weights, chunk: slice) -> tuple[float, Array]:
        flat, lengths = aligned_zeros(self.layout.size), self.examples.lengths[chunk]
        work, gradient = Workspace.make(lengths.max(), weights.moves + self.grammar), self.layout.view(flat)
        loss, dense_only = 0.0, weights._replace(places=weights.places[:0])
        for part in chunks(bounds_from(lengths), self.examples.portion):
            (attributes, targets), picks = self.examples.holding(chunk.start + np.arange(part.start, part.stop))
            data = self.kept or _sorted_out(attributes, self.layout.places)
            loss += _kernel_for(self.loss)(picks[0], picks[-1] + 1, *data, targets, dense_only, work, gradient)
        gradient.moves[:] = work.move_gradient
        return loss, flat


def _sorted_out(attributes: Attributes, places: Array) -> list[Attributes]:
    """Each position's dense rows, and its sparse weights. Listed apart, they are visited without a branch."""
    if not len(places):
        return [attributes, attributes._replace(offsets=np.zeros_like(attributes.offsets))]
    starts, ends = places[:, 0], places[:, 1]
    lists = []
    for lengths in (ends < 0).astype(np.int32), np.maximum(ends - starts, 0):
        size = int(lengths[attributes.ids].sum())
        values = np.empty(size if len(attributes.values) else 0, np.float32)
        lists.append(Attributes(np.empty(size, np.int32), values, np.zeros_like(attributes.offsets), attributes.bounds))
        _expand(attributes, starts.copy(), lengths, lists[-1])
    return lists


@kernel()
def _expand(attributes: Attributes, starts: Array, lengths: Array, expanded: Attributes) -> None:
    count = 0
    for t in range(len(attributes.offsets) - 1):
        for k in range(attributes.offsets[t], attributes.offsets[t + 1]):
            for step in range(lengths[attributes.ids[k]]):
                expanded.ids[count] = starts[attributes.ids[k]] + step
                if len(attributes.values):
                    expanded.values[count] = attributes.values[k]
                count += 1
        expanded.offsets[t + 1] = count


@functools.cache
def _kernel_for(loss: Loss) -> Kernel:
    @kernel()
    def _accumulate(
        start: int,
        stop: int,
        dense: Attributes,
        sparse: Attributes,
        targets: Targets,
        weights: Weights,
        work: Workspace,
        gradient: Weights,
    ) -> float:
        summed, one = 0.0, np.float32(1)
        for s in range(start, stop):
            first, length, weight = dense.bounds[s], dense.bounds[s + 1] - dense.bounds[s], targets.weights[s]
            score_positions(weights, dense.ids, dense.values, dense.offsets, first, first + length, work.scores)
            for t in range(length):
                for k in range(sparse.offsets[first + t], sparse.offsets[first + t + 1]):
                    w, value = unsigned(sparse.ids[unsigned(k)]), sparse.values[k] if len(sparse.values) else one
                    work.scores[t, unsigned(weights.labels[w])] += value * weights.sparse[w]
            summed += weight * loss(work, targets, first, length, weight, None)
            for t in range(length):
                span = dense.offsets[first + t], dense.offsets[first + t + 1]
                scatter_row(gradient.dense, dense.ids, dense.values, span[0], span[1], work.gradient, t, weight)
                for k in range(sparse.offsets[first + t], sparse.offsets[first + t + 1]):
                    w, value = unsigned(sparse.ids[unsigned(k)]), sparse.values[k] if len(sparse.values) else one
                    gradient.sparse[w] += weight * value * work.gradient[t, unsigned(weights.labels[w])]
        return summed

    return _accumulate
