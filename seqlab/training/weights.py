"""The weights of a linear model, and the two things done with them: scoring positions and adding gradients.

A common attribute has a dense row, with a weight for every label. To save memory, rare ones can be sparse, with
weights for only the labels that they were seen with.
"""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, owners
from seqlab.features.attributes import ALL_ONE, Attributes
from seqlab.native.kernel import helper, kernel, single, unsigned
from seqlab.native.rows import add_row, combine_rows, fill_row
from seqlab.native.simd import aligned_zeros, padded, prefetch
from seqlab.state import State, require, stored_array

_CACHE_LINE = 16  # Weights.
_NONE = np.zeros(0, np.int32)


class Layout(NamedTuple):
    """Where each weight lies in one flat array: the moves, the dense rows, then the sparse weights."""

    n_labels: int
    n_dense: int
    places: Array  # (attributes, 2): (dense row, -1), or the range of its sparse weights; empty if all are dense
    labels: Array  # the label of each sparse weight

    @classmethod
    def dense(cls, n_attributes: int, n_labels: int) -> Layout:
        return cls(n_labels, n_attributes, _NONE.reshape(0, 2), _NONE)

    @classmethod
    def mixed(cls, is_dense: Array, pairs: Array, n_labels: int) -> Layout:
        """`pairs` are the sorted numbers attribute * n_labels + label that need a weight."""
        attributes, labels = np.divmod(pairs[~is_dense[pairs // n_labels]], n_labels)
        ends = bounds_from(np.bincount(attributes, minlength=len(is_dense)))
        places = np.stack([ends[:-1], ends[1:]], axis=1).astype(np.int32)
        places[is_dense] = np.stack([np.arange(is_dense.sum()), np.full(is_dense.sum(), -1)], axis=1)
        return cls(n_labels, int(is_dense.sum()), places, labels.astype(np.int32))

    @property
    def n_attributes(self) -> int:
        return len(self.places) or self.n_dense

    @property
    def size(self) -> int:
        return (self.n_labels + 2 + self.n_dense) * padded(self.n_labels) + len(self.labels)

    def view(self, flat: Array) -> Weights:
        n_moves, width = self.n_labels + 2, padded(self.n_labels)
        rows = flat[: len(flat) - len(self.labels)].reshape(-1, width)
        return Weights(rows[:n_moves], rows[n_moves:], flat[rows.size :], self.places, self.labels)

    def pairs(self, positions: Array) -> Array:
        """attribute * n_labels + label, for positions of attribute weights in the flat array."""
        width = padded(self.n_labels)
        rows, labels = np.divmod(positions - (self.n_labels + 2) * width, width)
        if not len(self.places):
            return rows * self.n_labels + labels
        is_dense, sparse = self.places[:, 1] < 0, rows >= self.n_dense
        within = positions[sparse] - (self.size - len(self.labels))
        rows[~sparse] = np.flatnonzero(is_dense)[rows[~sparse]]
        rows[sparse], labels[sparse] = self.sparse_attributes()[within], self.labels[within]
        return rows * self.n_labels + labels

    def positions(self, pairs: Array) -> Array:
        """The inverse of `pairs`, for pairs that have a weight."""
        attributes, labels = np.divmod(pairs, self.n_labels)
        rows = self.places[attributes, 0].astype(np.int64) if len(self.places) else attributes
        positions = (self.n_labels + 2 + rows) * padded(self.n_labels) + labels
        if len(self.places):
            sparse = self.places[attributes, 1] >= 0
            within = np.searchsorted(self.sparse_attributes() * self.n_labels + self.labels, pairs[sparse])
            positions[sparse] = self.size - len(self.labels) + within
        return positions

    def sparse_attributes(self) -> Array:
        return owners(bounds_from(np.maximum(self.places[:, 1] - self.places[:, 0], 0)))


class Weights(NamedTuple):
    """Views of a flat array, as kernels take them."""

    moves: Array
    dense: Array
    sparse: Array
    places: Array
    labels: Array


class Parameters:
    """A layout and the numbers in it."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.flat = aligned_zeros(layout.size)
        self.weights = layout.view(self.flat)

    def scores(self, attributes: Attributes) -> Array:
        """(positions, padded labels): the summed weights of each position's attributes."""
        scores = np.empty((len(attributes.offsets) - 1, self.weights.dense.shape[1]), np.float32)
        _scores(*attributes[:3], *self.weights, scores)
        return scores

    def rows(self, attributes: Array) -> Array:
        """The weights of each of these, padded as scores are."""
        return self.scores(Attributes(attributes.astype(np.int32), ALL_ONE, np.arange(len(attributes) + 1), _NONE))

    def with_sums(self, sums: list[Attributes]) -> Parameters:
        """A copy with a further attribute for each position of `sums`, weighing what its attributes do together."""
        layout, added = self.layout, sum(len(each.offsets) - 1 for each in sums)
        places = np.stack([layout.n_dense + np.arange(added), np.full(added, -1)], axis=1).astype(np.int32)
        places = np.concatenate([layout.places, places]) if len(layout.places) else layout.places
        wider = Parameters(layout._replace(n_dense=layout.n_dense + added, places=places))
        wider.weights.moves[:], wider.weights.sparse[:] = self.weights.moves, self.weights.sparse
        np.concatenate([self.weights.dense, *map(self.scores, sums)], out=wider.weights.dense)
        return wider

    def round_off(self, rare: Array) -> None:
        """Round the weights of rare attributes to 1/32, and the least of them to zero; the rest to float16."""
        places = self.layout.places
        _round_off(self.weights.dense, rare[places[:, 1] < 0] if len(places) else rare)
        _round_off(self.weights.sparse[:, None], np.ones(len(self.weights.sparse), np.bool_))
        self.weights.moves[:] = self.weights.moves.astype(np.float16)

    def only(self, kept: Array) -> Parameters:
        """A copy with just these attributes."""
        layout, n_labels = self.layout, self.layout.n_labels
        is_dense = layout.places[:, 1] < 0 if len(layout.places) else np.ones_like(kept)
        attributes = layout.sparse_attributes()
        pairs = ((np.cumsum(kept) - 1)[attributes] * n_labels + layout.labels)[kept[attributes]]
        all_dense = is_dense[kept].all()
        fewer = Parameters(
            Layout.dense(int(kept.sum()), n_labels) if all_dense else Layout.mixed(is_dense[kept], pairs, n_labels)
        )
        fewer.weights.moves[:], fewer.weights.sparse[:] = self.weights.moves, self.weights.sparse[kept[attributes]]
        self.weights.dense.compress(kept[is_dense], axis=0, out=fewer.weights.dense)
        return fewer

    def compact(self) -> Parameters:
        """A copy in which an attribute with few weights other than zero is sparse."""
        (pairs, values), n_labels = self.nonzero(), self.layout.n_labels
        is_dense = np.bincount(pairs // n_labels, minlength=self.layout.n_attributes) * 10 >= padded(n_labels)
        smaller = Parameters(Layout.mixed(is_dense, np.sort(pairs), n_labels))
        smaller.weights.moves[:], smaller.flat[smaller.layout.positions(pairs)] = self.weights.moves, values
        return smaller

    def nonzero_positions(self) -> Array:
        """In the flat array, of the attributes' weights other than zero."""
        return np.flatnonzero(self.flat[self.weights.moves.size :]) + self.weights.moves.size

    def nonzero(self) -> tuple[Array, Array]:
        """The (attribute, label) pairs that have a weight other than zero, and those weights."""
        positions = self.nonzero_positions()
        return self.layout.pairs(positions), self.flat[positions]

    def state(self) -> State:
        present = self.flat != 0
        values = self.flat[present]
        is_small = max(values.max(initial=0), -values.min(initial=0)) < 2**15
        if is_small and np.array_equal(halved := values.astype(np.float16), values):
            values = halved
        state = {"present": np.packbits(present), "values": values}
        if len(self.layout.places):
            state |= {"is_dense": self.layout.places[:, 1] < 0}
            sparse = np.arange(len(self.flat) - len(self.layout.labels), len(self.flat))
            state |= {"sparse_steps": np.diff(self.layout.pairs(sparse), prepend=0)}  # Small numbers pack well.
        return state

    @classmethod
    def restore(cls, state: State, n_attributes: int, n_labels: int) -> Parameters:
        layout = Layout.dense(n_attributes, n_labels)
        if "is_dense" in state:
            steps = stored_array(state, "sparse_steps", np.int64, None, below=n_attributes * n_labels)
            pairs = steps.cumsum()
            require(steps[1:].all() and pairs.max(initial=0) < n_attributes * n_labels, "sparse weights")
            layout = Layout.mixed(stored_array(state, "is_dense", np.bool_, n_attributes), pairs, n_labels)
        require(layout.size < 2**31, "weights")  # The 8 GB that a model may have.
        present = np.unpackbits(stored_array(state, "present", np.uint8, -(-layout.size // 8)), count=layout.size)
        positions = np.flatnonzero(present.view(np.bool_))
        dtype = np.float16 if getattr(state["values"], "dtype", None) == np.float16 else np.float32
        values = stored_array(state, "values", dtype, len(positions)).astype(np.float32)
        require(np.isfinite(values).all(), "weights")
        parameters = cls(layout)
        parameters.flat[positions] = values
        return parameters

    def __reduce__(self) -> tuple[object, ...]:
        return Parameters.restore, (self.state(), self.layout.n_attributes, self.layout.n_labels)


def _round_off(rows: Array, rare: Array) -> None:
    common = rows[~rare].astype(np.float16)
    _round_to_steps(rows.reshape(-1))
    rows[~rare] = common


@kernel()
def _round_to_steps(weights: Array) -> None:
    for k in range(len(weights)):
        steps = np.rint(weights[k] * single(32))
        weights[k] = steps / single(32) if abs(steps) >= 2 else single(0)


@kernel(microseconds=6)
def _scores(
    ids: Array,
    values: Array,
    offsets: Array,
    moves: Array,
    dense: Array,
    sparse: Array,
    places: Array,
    labels: Array,
    scores: Array,
) -> None:
    score_positions(Weights(moves, dense, sparse, places, labels), ids, values, offsets, 0, len(scores), scores)


@helper
def score_positions(
    weights: Weights, ids: Array, values: Array, offsets: Array, first: int, last: int, scores: Array
) -> None:
    """Score positions first to last into the rows of `scores` from 0 on."""
    width = scores.shape[1]
    for t in range(first, last):
        row = t - first
        if len(weights.places) == 0:
            ahead = min(t + 2, len(offsets) - 2)
            for k in range(offsets[ahead], offsets[ahead + 1]):
                prefetch(weights.dense, ids[unsigned(k)], 0)
                prefetch(weights.dense, ids[unsigned(k)], width - 1)
            if len(values):
                combine_rows(scores, row, weights.dense, ids, values, offsets[t], offsets[t + 1])
            else:
                combine_rows(scores, row, weights.dense, ids, None, offsets[t], offsets[t + 1])
        else:
            _fetch_ahead(weights, ids, offsets, t)
            fill_row(scores, row, 0.0)
            for k in range(offsets[t], offsets[t + 1]):
                value = values[k] if len(values) else single(1)
                start, end = weights.places[ids[k], 0], weights.places[ids[k], 1]
                if end < 0:
                    add_row(scores, row, weights.dense, start, value)
                for w in range(start, end):
                    scores[unsigned(row), unsigned(weights.labels[unsigned(w)])] += value * weights.sparse[unsigned(w)]
        for label in range(len(weights.moves) - 2, width):
            scores[row, label] = -np.inf


@helper
def _fetch_ahead(weights: Weights, ids: Array, offsets: Array, t: int) -> None:
    """Where the weights of a later position lie, and the weights themselves of a nearer one."""
    near, far = min(t + 1, len(offsets) - 2), min(t + 3, len(offsets) - 2)
    for k in range(offsets[far], offsets[far + 1]):
        prefetch(weights.places, ids[unsigned(k)], 0)
    for k in range(offsets[near], offsets[near + 1]):
        start, end = weights.places[unsigned(ids[unsigned(k)]), 0], weights.places[unsigned(ids[unsigned(k)]), 1]
        if end < 0:
            for column in range(0, weights.dense.shape[1], _CACHE_LINE):
                prefetch(weights.dense, start, column)
        elif start < end:
            prefetch(weights.sparse[:, None], start, 0)
            prefetch(weights.labels[:, None], start, 0)


@helper
def add_to_attribute(weights: Weights, attribute: int, source: Array, row: int, scale: float) -> None:
    """Add `scale` times a row of `source` to the attribute's weights."""
    start, end = (
        (weights.places[attribute, 0], weights.places[attribute, 1])
        if len(weights.places)
        else (attribute, np.int32(-1))
    )
    if end < 0:
        add_row(weights.dense, start, source, row, scale)
    for w in range(start, end):
        weights.sparse[w] += scale * source[row, weights.labels[w]]


@helper
def add_to_labels(weights: Weights, attribute: int, source: Array, row: int, scale: float, labels: Array) -> None:
    """As `add_to_attribute`, for a row that is about 0 but for these few labels."""
    if len(weights.places) and weights.places[attribute, 1] >= 0:
        add_to_attribute(weights, attribute, source, row, scale)
        return
    own = weights.dense[weights.places[attribute, 0] if len(weights.places) else attribute]
    for label in labels:
        own[unsigned(label)] += scale * source[row, unsigned(label)]
