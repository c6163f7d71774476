"""The posterior of Gaussian states' means and precisions, for variational Bayes (Bishop, 2006, section 10.2)."""

from typing import NamedTuple, Self

import numpy as np
lazy from scipy import special

from seqlab.arrays import Array
from seqlab.scorers.emissions.components import Components

MEAN_PRIOR = 0.01  # Imagined observations of each state's mean, at the origin.


class NormalWishart(NamedTuple):
    """A state has one block of all dimensions; or, if diagonal, a block for each."""

    sizes: Array  # (states, 1)
    means: Array  # (states, blocks, dimensions)
    scatters: Array  # (states, blocks, dimensions, dimensions): the inverse of the Wishart's scale
    prior_scatter: Array
    prior_degrees: float

    @classmethod
    def of(cls, counts: list[Array], prior: float) -> Self:
        """From the counts of `Gaussian`. The prior expects the variances of all the data."""
        sizes, sums, squares = (each[..., 0, :].T for each in counts)
        sums, squares = (
            (sums[:, None], squares[:, None]) if squares.ndim == 3 else (sums[..., None], squares[..., None, None])
        )
        total, size = max(sizes.sum(), 1e-300), sums.shape[2]
        variances = squares.sum(axis=0).diagonal(axis1=1, axis2=2) / total - (sums.sum(axis=0) / total) ** 2
        degrees = prior + size - 1
        prior_scatter = degrees * np.where(variances > 0, variances, 1)[..., None] * np.eye(size)
        means = sums / (sizes + MEAN_PRIOR)[:, None, None]
        scatters = prior_scatter + squares - means[..., None] * sums[:, :, None]
        return cls(sizes[:, None], means, scatters, prior_scatter, degrees)

    @property
    def _halves(self) -> Array:
        """(degrees - i) / 2, for each dimension i of a block."""
        return (self.sizes + self.prior_degrees - np.arange(self.means.shape[2])) / 2

    def expected_logs(self, vectors: Array) -> Array:
        """E[log density]: that of the expected precision, less a term for each dimension that is present."""
        degrees, n_states = self.sizes + self.prior_degrees, len(self.sizes)
        covariances = self.scatters / degrees[..., None, None]
        covariances = covariances[:, 0] if covariances.shape[1] == 1 else covariances[..., 0, 0]
        logs = Components(np.ones(n_states), self.means.reshape(n_states, -1), covariances).log_densities(vectors)
        doubts = special.digamma(self._halves) - np.log(degrees / 2) - 1 / (self.sizes + MEAN_PRIOR)
        return logs + np.outer((~np.isnan(vectors)).sum(axis=1), doubts.mean(axis=1) / 2)

    @property
    def divergence(self) -> float:
        size, degrees, weights = self.means.shape[2], self.sizes + self.prior_degrees, self.sizes + MEAN_PRIOR
        scales = np.linalg.inv(self.scatters)
        distances = np.einsum("sbi,sbij,sbj->sb", self.means, scales, self.means)
        of_means = size * (MEAN_PRIOR / weights - 1 + np.log(weights / MEAN_PRIOR)) + MEAN_PRIOR * degrees * distances
        ratios = self.prior_scatter @ scales
        of_scales = (
            degrees * (np.trace(ratios, axis1=2, axis2=3) - size) - self.prior_degrees * np.linalg.slogdet(ratios)[1]
        )
        gammas = special.gammaln(self._halves - self.sizes / 2) - special.gammaln(self._halves)
        of_degrees = (gammas + self.sizes / 2 * special.digamma(self._halves)).sum(axis=1, keepdims=True)
        return float(((of_means + of_scales) / 2 + of_degrees).sum())
