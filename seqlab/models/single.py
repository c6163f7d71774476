"""Tags one short sentence in one kernel call, with reused arrays.

It chains the same steps as a batch does. Called apart, they would spend most of a sentence's time in Python.
"""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.features.attributes import ALL_ONE
from seqlab.features.combinations import TILE, list_attributes
from seqlab.features.lexicon import describe_tokens
from seqlab.features.templated import TemplateFeatures
from seqlab.features.views import OUTSIDE
from seqlab.features.words import encode_joined, split_at_nul
from seqlab.lattice.chain import Chain
from seqlab.lattice.viterbi import find_best_paths
from seqlab.native.kernel import Kernel, kernel
from seqlab.training.weights import Parameters, Weights, score_positions

LONGEST = 100  # Tokens. Longer sentences gain little.


class Reusing:
    """Calls a kernel with the path to fill, the encoded tokens, the model's arrays, and working space."""

    def __init__(self, fused: Kernel, model: tuple[Any, ...], chain: Chain) -> None:
        self._kernel, self._model, self._width = fused, model, chain.moves.shape[1]
        self._idle: list[tuple[Any, ...]] = []  # One set of arrays for each thread that has been here at once.

    def best_path(self, tokens: list[Any]) -> Array | None:
        """None for tokens that need the batch's way, which also says what is wrong with bad ones."""
        if not 0 < len(tokens) <= LONGEST or (encoded := self._encoded(tokens)) is None:
            return None
        try:
            arrays = self._idle.pop()
        except IndexError:
            arrays = self._new_arrays()
        path = np.empty(len(tokens), np.int32)
        found = self._kernel(path, *encoded, *self._model, *arrays)
        self._idle.append(arrays)
        return path if found else None

    def _encoded(self, tokens: list[Any]) -> tuple[Array, ...] | None:
        raise NotImplementedError

    def _new_arrays(self) -> tuple[Array, ...]:
        raise NotImplementedError

    def _lattice_arrays(self) -> tuple[Array, Array]:
        return np.empty((2 * LONGEST, self._width), np.float32), np.empty(1)


class SingleTagger(Reusing):
    def __init__(self, features: TemplateFeatures, parameters: Parameters, chain: Chain) -> None:
        self._features, combinations = features, (*features.combinations.tables, features.groups)
        model = features.gap, features.lexicons[0].tables, combinations, (*parameters.weights, ALL_ONE), chain.tables
        super().__init__(_best_path, model, chain)

    def _encoded(self, tokens: list[Any]) -> tuple[Array, ...] | None:
        try:
            return (encode_joined(tokens),)
        except TypeError:
            return None

    def _new_arrays(self) -> tuple[Array, ...]:
        features = self._features
        values = np.full((LONGEST + 2 * features.gap, len(features.lexicons[0].fields)), OUTSIDE, np.int32)
        return (
            np.zeros((LONGEST + 1, 2), np.int64),
            np.empty(LONGEST + values.shape[1], np.uint64),
            values,
            values.ravel(),
            np.empty((TILE, features.n_spanning), np.uint64),
            np.empty(max(LONGEST * len(features.templates), self._width), np.int32),
            np.empty(LONGEST + 1, np.int64),
            *self._lattice_arrays(),
        )


@kernel()
def _best_path(
    path: Array,
    codes: Array,
    gap: int,
    lexicon: tuple[Any, ...],
    combinations: tuple[Array, Array, Array],
    weights: tuple[Array, ...],
    chain: tuple[Array, Array, Array],
    spans: Array,
    rows: Array,
    values: Array,
    flat_values: Array,
    keys: Array,
    ids: Array,
    offsets: Array,
    scores: Array,
    total: Array,
) -> bool:
    n, width = len(path), values.shape[1]
    if not split_at_nul(codes, spans[:n]):
        return False
    bounds = spans[LONGEST]
    bounds[1] = n
    describe_tokens(rows[:n], codes, spans[:n], bounds, gap, lexicon, values, 0, rows[LONGEST:])
    for k in range((gap + n) * width, (2 * gap + n) * width):
        flat_values[k] = OUTSIDE
    plan, table, groups = combinations
    list_attributes(rows[:n], flat_values, width, plan, table, groups, keys, ids, offsets)
    score_positions(Weights(*weights[:5]), ids, weights[5], offsets[: n + 1], 0, n, scores)
    return find_best_paths(scores[:n], bounds, chain, scores[LONGEST:], ids, path, total) < 0
