"""Bayesian prediction: scores averaged over an approximate posterior of the weights.

The posterior is Laplace's approximation, with one variance for each attribute. Averaging over it is then close to
dividing a position's scores by sqrt(1 + pi / 8 * their variance) (MacKay, 1992). So a token is less sure of its label
the rarer its features were in training.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqlab.arrays import Array, owners
from seqlab.data.corpus import Label, Tokens
from seqlab.features.attributes import Attributes
from seqlab.lattice.chain import Chain, Lattice
from seqlab.lattice.inference import marginals
from seqlab.scorers.base import FeatureScorer
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.state import State, require, stored_array

PRIOR_VARIANCE = 0.04


@dataclass(frozen=True)
class AveragedScorer(FeatureScorer):
    """Its scores are to be divided by `typical`, as the moves are."""

    mean: LinearScorer
    variances: Array
    typical: float = 1.0  # the mean divisor in the training data

    @classmethod
    def of(cls, mean: LinearScorer, chain: Chain, batches: Iterable[Sequence[Tokens]]) -> Self:
        """From the training sequences. An attribute's precision is the prior's plus the curvature of the loss."""
        precisions, attributes = np.full(mean.features.size, 1 / PRIOR_VARIANCE), None
        for attributes in map(mean.features.extract, batches):
            chances = marginals(Lattice(mean.parameters.scores(attributes), attributes.bounds, chain))
            curvatures = (1 - (chances**2).sum(axis=1)).clip(0)[owners(attributes.offsets)]
            precisions[1:] += np.bincount(attributes.ids, curvatures * _squares(attributes), len(precisions))[1:]
        assert attributes
        scorer = cls(mean, (1 / precisions).astype(np.float32))
        return replace(scorer, typical=float(scorer._divisors(attributes).mean()))

    @property
    def linear(self) -> LinearScorer:
        return self.mean

    def _divisors(self, attributes: Attributes) -> Array:
        """A template that matched nothing stands for an attribute that training never saw."""
        counts, each = np.diff(attributes.offsets), self.variances[attributes.ids] * _squares(attributes)
        unseen = np.maximum(len(self.mean.templates) - counts, 0)
        return np.sqrt(
            1 + np.pi / 8 * (np.bincount(owners(attributes.offsets), each, len(counts)) + PRIOR_VARIANCE * unseen)
        )

    def scores(self, sequences: Sequence[Tokens], exact: bool = False) -> tuple[Array, Array]:
        attributes = self.mean.features.extract(sequences)
        scales = (self.typical / self._divisors(attributes)).astype(np.float32)
        return self.mean.parameters.scores(attributes) * scales[:, None], attributes.bounds

    def strongest(self, n: int, classes: list[Label]) -> list[list[tuple[str, float]]]:
        return self.mean.strongest(n, classes)

    def evidence(self, tokens: Tokens, classes: list[Label]) -> list[list[tuple[str, Array]]]:
        scales = self.typical / self._divisors(self.mean.features.extract([tokens]))
        pairs = zip(self.mean.evidence(tokens, classes), scales, strict=True)
        return [[(name, row * scale) for name, row in own] for own, scale in pairs]

    def with_linear(self, linear: LinearScorer) -> LinearScorer:
        """The variances belong to the present attributes."""
        return linear

    def state(self) -> State:
        return self.mean.state() | {"variances": self.variances, "typical": self.typical}

    @classmethod
    def restore(cls, state: State, n_labels: int) -> Self:
        mean = LinearScorer.restore(state, n_labels)
        variances = stored_array(state, "variances", np.float32, mean.features.size)
        require((variances >= 0).all() and 0 < state["typical"] < np.inf, "variances")
        return cls(mean, variances, state["typical"])


def _squares(attributes: Attributes) -> Array | float:
    return attributes.values.astype(np.float64) ** 2 if len(attributes.values) else 1.0
