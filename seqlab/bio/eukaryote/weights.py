"""The semi-Markov CRF's weights, which correct the generalised HMM's scores of exons and of joins."""

import math

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote.exon_features import N_FEATURES
from seqlab.bio.eukaryote.grammar import DECAYS, REACH
from seqlab.lattice.segments import JoinCounts, Joins
from seqlab.native.kernel import kernel
from seqlab.native.rows import combine_rows, row_product
from seqlab.native.simd import LANES, load, maximum, store

N_HIDDEN = 48
SHARE = 0.5  # Of the HMM's scores, which overrate their evidence.
_KNOTS = [0, 20, 35, 45, 55, 65, 80, 100, 140, REACH - 1]
_BETWEEN_KNOTS = np.array([np.interp(np.arange(REACH), _KNOTS, row) for row in np.eye(len(_KNOTS))])
_SHAPES = (N_FEATURES, N_HIDDEN), (N_HIDDEN,), (N_FEATURES,), (4, len(_KNOTS)), (4, len(DECAYS) - 1), (1,)
_SIZES = list(map(math.prod, _SHAPES))
SIZE = sum(_SIZES)


class ExonWeights:
    """Views of one flat array. An exon with features x gains linear . x + outer . max(0, x inner)."""

    def __init__(self, flat: Array) -> None:
        self.flat = flat
        parts = map(np.reshape, np.split(flat, np.cumsum(_SIZES)), _SHAPES)
        self.inner, self.outer, self.linear, self.near, self.tails, self.outside = parts

    @classmethod
    def random(cls, random: np.random.Generator) -> ExonWeights:
        weights = cls(np.zeros(SIZE, np.float32))
        weights.inner[:], weights.outer[:] = random.normal(0, 0.15, _SHAPES[0]), random.normal(0, 0.05, N_HIDDEN)
        return weights

    def scores(self, features: Array, generative: Array) -> Array:
        scores = SHARE * generative
        _add_gains(features, self.linear, self.inner, self.outer[None], np.empty((1, N_HIDDEN), np.float32), scores)
        return scores

    def joins(self, generative: Joins) -> Joins:
        near, tails = SHARE * generative.near, generative.tails.copy()
        near[:4] += self.near @ _BETWEEN_KNOTS
        tails[:4, :-1] = SHARE * tails[:4, :-1] + self.tails
        return generative._replace(near=near, tails=tails)

    def gradient(self, features: Array, by_score: Array, by_outside: float, by_join: JoinCounts) -> Array:
        """Of a loss, from its gradients by the scores of the exons, the outsides and the joins."""
        gradient, moved = ExonWeights(np.zeros_like(self.flat)), np.abs(by_score) > 1e-6
        features, by_score = features[moved], by_score[moved].astype(np.float32)
        hidden = np.maximum(features @ self.inner, 0)
        gradient.linear[:], gradient.outer[:] = by_score @ features, by_score @ hidden
        gradient.inner[:] = features.T @ ((hidden > 0) * by_score[:, None]) * self.outer
        gradient.near[:], gradient.tails[:] = by_join.near[:4] @ _BETWEEN_KNOTS.T, by_join.tails[:4, :-1]
        gradient.outside[:] = by_outside
        return gradient.flat


@kernel()
def _add_gains(features: Array, linear: Array, inner: Array, outer: Array, hidden: Array, scores: Array) -> None:
    """Unlike BLAS, it gives an exon the same score wherever it stands, and starts no threads."""
    for exon in range(len(features)):
        combine_rows(hidden, 0, inner, None, features[exon], 0, len(inner))
        for j in range(0, N_HIDDEN, LANES):
            store(hidden, 0, j, maximum(load(hidden, 0, j), 0))
        gain = row_product(hidden, 0, outer, 0)
        for k in range(len(linear)):
            gain += linear[k] * features[exon, k]
        scores[exon] += gain
