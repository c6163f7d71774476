"""The semi-Markov CRF's weights: a small network that scores a candidate, and the scores of gaps between genes."""

import math

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.prokaryote.candidate_features import CandidateFeatures, FrameFeatures, StartFeatures
from seqlab.lattice.segments import Joins

N_HIDDEN = 32
OVERLAP, FAR = 150, 200
# A join's score is linear between these gaps, and 0 from FAR on. Overlaps of 1 and 4 bases are the commonest.
_KNOTS = [-OVERLAP, -90, -60, -35, -20, -10, -5, -4, -3, -2, -1, 0, 3, 8, 14, 20, 30, 45, 70, 110, FAR]
_BETWEEN_KNOTS = np.array([np.interp(np.arange(-OVERLAP, FAR), _KNOTS, row) for row in np.eye(len(_KNOTS))[:-1]])
_ORIENTATIONS = np.array([[0, 1], [2, 0]])  # By the two strands: in line, tail to tail, head to head.
_SHAPES = (N_HIDDEN, len(FrameFeatures._fields)), (N_HIDDEN,), (len(StartFeatures._fields),), (3, len(_BETWEEN_KNOTS))
_SIZES = list(map(math.prod, _SHAPES))
SIZE = sum(_SIZES)
_BLOCK = 4096  # Reading frames at a time, to stay in the processor's cache.


class FinderWeights:
    """Views of one flat array. A candidate scores outer . max(0, inner by_frame) + starts . by_start."""

    def __init__(self, flat: Array) -> None:
        self.flat = flat
        self.inner, self.outer, self.starts, self.gaps = map(np.reshape, np.split(flat, np.cumsum(_SIZES)), _SHAPES)

    @classmethod
    def random(cls, random: np.random.Generator) -> FinderWeights:
        weights = cls(np.zeros(SIZE, np.float32))
        weights.inner[:], weights.outer[:] = random.normal(0, 0.15, _SHAPES[0]), random.normal(-0.1, 0.2, N_HIDDEN)
        return weights

    @property
    def joins(self) -> Joins:
        near, no_decay = self.gaps @ _BETWEEN_KNOTS, np.zeros(1)
        return Joins(_ORIENTATIONS, near, np.zeros((len(near), 1)), no_decay, OVERLAP, np.zeros(2), np.zeros(2))

    def scores(self, features: CandidateFeatures) -> Array:
        blocks = np.split(features.by_frame, range(_BLOCK, features.by_frame.shape[1], _BLOCK), axis=1)
        of_frames = np.concatenate([self.outer @ self._hidden(block) for block in blocks])
        return of_frames[features.frames] + self.starts @ features.by_start

    def _hidden(self, by_frame: Array) -> Array:
        hidden = self.inner @ by_frame
        return np.maximum(hidden, 0, out=hidden)

    def gradient(self, features: CandidateFeatures, by_score: Array, by_join: Array) -> Array:
        """Of a loss, from its gradients by the candidates' scores and by the joins."""
        gradient, hidden = FinderWeights(np.zeros_like(self.flat)), self._hidden(features.by_frame)
        pooled = np.bincount(features.frames, by_score, hidden.shape[1]).astype(hidden.dtype)
        gradient.starts[:], gradient.outer[:] = features.by_start @ by_score, hidden @ pooled
        gradient.inner[:] = ((hidden > 0) * pooled) @ features.by_frame.T * self.outer[:, None]
        gradient.gaps[:] = by_join @ _BETWEEN_KNOTS.T
        return gradient.flat


def from_first_layout(flat: Array) -> Array:
    """Earlier model files have only the first 27 features of a frame. The others get no weight."""
    weights, (inner, rest) = FinderWeights(np.zeros(SIZE, np.float32)), np.split(flat, [N_HIDDEN * 27])
    weights.inner[:, :27], weights.flat[weights.inner.size :] = inner.reshape(N_HIDDEN, 27), rest
    return weights.flat
