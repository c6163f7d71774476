"""As `fused.py`, for a sentence of flat feature dicts."""

from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.features.dicts import DictFeatures
from seqlab.features.flat_dicts import hash_names, serialised
from seqlab.features.table import find_each
from seqlab.lattice.chain import Chain
from seqlab.lattice.viterbi import find_best_paths
from seqlab.native.held import Held, contents
from seqlab.native.kernel import kernel
from seqlab.scorers.linear.fused import ROWS, Fused
from seqlab.training.weights import Parameters, score_positions

MOST_ATTRIBUTES = 10_000


class _Scratch(NamedTuple):
    keys: Array  # the hash of each attribute's name
    values: Array
    ids: Array  # of the attributes; then Viterbi's own space
    bounds: Array  # of the one sentence
    scores: Array  # (token, label); from ROWS on, Viterbi's own space
    total: Array  # the best path's score


class FusedDicts(Fused):
    def __init__(self, features: DictFeatures, parameters: Parameters, chain: Chain) -> None:
        self._has_table = features.table is not None
        super().__init__(_best_path, (features.table, parameters.weights, chain.tables), chain)

    def of_one(self, tokens: Any, wants_scores: bool = False) -> Array | None:
        if not self._has_table or type(tokens) is not list or len(tokens) > ROWS:
            return None
        written = serialised(tokens)
        return self._run(len(tokens), written, wants_scores) if written and written[1][-1] <= MOST_ATTRIBUTES else None

    def _new_scratch(self) -> _Scratch:
        return _Scratch(
            keys=np.empty(MOST_ATTRIBUTES, np.uint64),
            values=np.empty(MOST_ATTRIBUTES, np.float32),
            ids=np.empty(MOST_ATTRIBUTES, np.int32),
            bounds=np.zeros(2, np.int64),
            scores=np.empty((2 * ROWS, self._width), np.float32),
            total=np.empty(1),
        )


@kernel()
def _best_path(path: Array, written: tuple[Array, Array], held: Held) -> bool:
    data, offsets = written
    (table, weights, chain), scratch = contents(held)
    n = scratch.bounds[1] = len(path)
    keys, ids, scores = scratch.keys[: offsets[n]], scratch.ids, scratch.scores
    if not hash_names(data, keys, scratch.values, offsets):
        return False
    find_each(keys, table, ids)
    score_positions(weights, ids, scratch.values, offsets, 0, n, scores)
    return find_best_paths(scores[:n], scratch.bounds, chain, scores[ROWS:], ids, path, scratch.total) < 0
