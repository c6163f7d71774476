"""The linear scorer for templates with word lists and vectors. Each vector is folded into a row of scores once."""

from functools import cached_property
from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.features.characters import TABLE
from seqlab.features.enriched import EnrichedFeatures
from seqlab.features.word_vectors import OFFSETS
from seqlab.lattice.chain import AnyChain, Chain
from seqlab.native.kernel import interpreting, kernel
from seqlab.scorers.linear.fused import Fused, FusedWords
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.training.sharing import Sharing
from seqlab.training.vector_steps import add_neighbours

MOST_FOLDED = 2**26  # Scores: 256 MB. With more, those of each batch's words are worked out as they are needed.


class EnrichedScorer(LinearScorer):
    features: EnrichedFeatures

    @cached_property
    def _plain(self) -> LinearScorer:
        """Without the vectors."""
        kept = np.ones(self.features.size, np.bool_)
        kept[1 : 1 + self.features.vectors.n_attributes] = False
        return LinearScorer(self.features.templated, self.parameters.only(kept))

    @cached_property
    def _vector_weights(self) -> Array:
        """(dimensions, the padded labels for each offset in turn)"""
        size = self.features.vectors.values.shape[1]
        rows = np.maximum(self.parameters.rows(np.arange(1, 1 + len(OFFSETS) * size)), -1e30)
        rows[:, self.parameters.layout.n_labels :] = 0
        return np.hstack(np.split(rows, len(OFFSETS)))

    @cached_property
    def _folded_vectors(self) -> Array | None:
        values = self.features.vectors.values
        if not self.features.vectors.words or len(values) * self._vector_weights.shape[1] > MOST_FOLDED:
            return None
        return np.concatenate([self._projected(values[k : k + 10_000]) for k in range(0, len(values), 10_000)])

    def _projected(self, values: Array) -> Array:
        return values.astype(np.float32) @ self._vector_weights

    def scores(self, sequences: Any, exact: bool = False) -> tuple[Array, Array]:
        words = self.features.words(sequences)
        scores, bounds = self._plain.scores(words)
        if self.features.vectors.words:
            rows, folded = self.features.vectors.rows(words.columns[0]), self._folded_vectors
            if folded is None:
                used, rows = np.unique(rows, return_inverse=True)
                folded = self._projected(self.features.vectors.values[used])
            _add_neighbours(scores, rows, bounds, folded)
        return scores, bounds

    def fused(self, chain: AnyChain, sharing: Sharing | None = None) -> Fused | None:
        if (
            chain not in self._fused
            and isinstance(chain, Chain)
            and not (interpreting() or sharing or self.features.lists)
        ):
            folded = self._plain.fold()
            if folded and len(folded[0].lexicons) == 1 and self._folded_vectors is not None:
                vectors = self.features.vectors.table, TABLE, self._folded_vectors
                self._fused[chain] = FusedWords(*folded, chain, None, vectors)
        return self._fused.get(chain)


_add_neighbours = kernel(microseconds=2)(add_neighbours)
