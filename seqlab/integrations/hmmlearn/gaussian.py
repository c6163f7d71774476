"""The model of real vectors with one Gaussian a state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import OptionError
from seqlab.integrations.hmmlearn import covariances
from seqlab.integrations.hmmlearn.base import BaseHMM
from seqlab.scorers.emissions.clusters import cluster_centres
from seqlab.scorers.emissions.components import Components


@dataclass(eq=False, repr=False)
class GaussianHMM(BaseHMM):
    """An HMM of real vectors. Its emissions are `means_` (m) and `covars_` (c), which reads back as full matrices.

    Parameters
    ----------
    covariance_type : {"diag", "spherical", "full", "tied"}, default "diag"
        A variance for each feature, one for all features, a matrix for each state, or one matrix for all.
    min_covar : float, default 0.001
        Added to the variances that `fit` starts from.
    means_prior, means_weight : float or array_like, default 0
        The mean and the precision of the means' prior.
    covars_prior, covars_weight : float or array_like, default 0.01 and 1
        The parameters of the covariances' prior.

    Examples
    --------
    >>> from seqlab.integrations.hmmlearn import GaussianHMM
    >>> model = GaussianHMM(2, random_state=0).fit([[0.0], [2.0], [1.0], [19.0], [21.0], [20.0]], [3, 3])
    >>> sorted(model.means_.round().tolist())
    [[1.0], [20.0]]
    """

    _letters: ClassVar = {"m": "means_", "c": "_covars_"}

    n_components: int = 1
    covariance_type: str = "diag"
    min_covar: float = 1e-3
    startprob_prior: Any = 1.0
    transmat_prior: Any = 1.0
    means_prior: Any = 0
    means_weight: Any = 0
    covars_prior: Any = 1e-2
    covars_weight: Any = 1
    algorithm: str = "viterbi"
    random_state: Any = None
    n_iter: int = 10
    tol: float = 1e-2
    verbose: bool = False
    params: str = "stmc"
    init_params: str = "stmc"
    implementation: str = "log"

    @property
    def covars_(self) -> Array:
        self._check_emissions()
        return covariances.as_matrices(self._components.covariances)

    @covars_.setter
    def covars_(self, given: Any) -> None:
        self._covars_ = np.array(given, float)
        covariances.check(self._covars_, self.covariance_type)

    @property
    def _components(self) -> Components:
        spreads = self._covars_.reshape(self.n_components, -1) if self.covariance_type == "spherical" else self._covars_
        shape = self.means_.shape + self.means_.shape[1:] * covariances.is_matrix(self.covariance_type)
        return Components(np.ones(self.n_components), self.means_ - self._origin, np.broadcast_to(spreads, shape))

    def _start_emissions(self, rows: Array, letters: set[str], random: np.random.Generator) -> None:
        if "m" in letters:
            self.means_ = cluster_centres(rows.astype(float), self.n_components, random)
        if "c" in letters:
            overall = covariances.overall(rows, self.min_covar, self.covariance_type)
            self._covars_ = overall if self.covariance_type == "tied" else np.stack([overall] * self.n_components)

    def _check_emissions(self) -> None:
        if not hasattr(self, "_covars_") or not hasattr(self, "means_"):
            raise AttributeError("covars_ needs means_ and covars_ to be set, or fit.")
        n, size = self._check_array("means_", self.n_components, None).shape
        self.n_features, self._origin = size, self.means_.mean(axis=0)  # Sums about it keep their digits.
        shapes = {
            "diag": [(n, size)],
            "spherical": [(n,), (n, 1), (n, size)],
            "full": [(n, size, size)],
            "tied": [(size, size)],
        }
        covariances.is_matrix(self.covariance_type)
        if self._covars_.shape not in (allowed := shapes[self.covariance_type]):
            raise OptionError(
                f"{self.covariance_type} covars_ must have the shape {allowed[0]}, not {self._covars_.shape}."
            )

    def _encode(self, rows: Array) -> Array:
        self._check_width(rows, self.n_features)
        return rows - self._origin

    def _scorer(self) -> Callable[[Array], Array]:
        return self._components.padded_log_densities

    def _count(self, observations: Array, shares: Array) -> list[Array]:
        return covariances.moments(observations, shares, self.n_components, self.covariance_type)

    def _update(self, sizes: Array, sums: Array, squares: Array) -> None:
        weight, kind = np.asarray(self.means_weight, float), self.covariance_type
        if "m" in self.params:
            pulled, weights = sums + weight * (self.means_prior - self._origin), weight + sizes[:, None]
            self.means_ = self._origin + np.divide(pulled, weights, out=self.means_ - self._origin, where=weights > 0)
        if "c" not in self.params:
            return
        scatter = covariances.scatter(sizes, sums, squares, self.means_ - self._origin)
        scatter += weight * covariances.squared(self.means_ - self.means_prior, kind)
        if kind == "tied":
            self._covars_ = (self.covars_prior + scatter.sum(axis=0)) / (
                max(self.covars_weight - self.n_features, 0) + sizes.sum()
            )
        elif kind == "full":
            seen = max(self.covars_weight - self.n_features, 0) + sizes[:, None, None]
            self._covars_ = np.divide(self.covars_prior + scatter, seen, out=self._covars_.copy(), where=seen > 1e-100)
        else:
            variances = (self.covars_prior + scatter) / np.maximum(
                max(self.covars_weight - 1, 0) + sizes[:, None], 1e-5
            )
            self._covars_ = variances if kind == "diag" else variances.mean(axis=1)

    def _draw(self, states: Array, random: np.random.Generator) -> Array:
        return self._origin + self._components.drawn(states, random)

    def _n_emission_parameters(self) -> int:
        return self.means_.size + covariances.n_free(self.covariance_type, self.n_features, self.n_components, 1)
