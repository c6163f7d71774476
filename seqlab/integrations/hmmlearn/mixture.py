"""The model of real vectors with a mixture of Gaussians in each state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from seqlab.arrays import Array
from seqlab.integrations.hmmlearn import covariances
from seqlab.integrations.hmmlearn.base import BaseHMM, likeliest
from seqlab.lattice.chain import pad
from seqlab.scorers.emissions.base import draw
from seqlab.scorers.emissions.clusters import SAMPLE, cluster_centres
from seqlab.scorers.emissions.components import Components


@dataclass(eq=False, repr=False)
class GMMHMM(BaseHMM):
    """An HMM of real vectors. Its emissions are mixtures, with `weights_` (w), `means_` (m) and `covars_` (c).

    Parameters
    ----------
    n_mix : int, default 1
        The Gaussians in each state.
    covariance_type : {"diag", "spherical", "full", "tied"}, default "diag"
        As for `GaussianHMM`, but a tied matrix is shared only within a state.
    min_covar : float, default 0.001
        Added to the variances that `fit` starts from.
    weights_prior : float or array_like, default 1
        The Dirichlet prior of the weights.
    means_prior, means_weight : float or array_like, default 0
        The mean and the precision of the means' prior.
    covars_prior, covars_weight : float or array_like, optional
        The parameters of the covariances' prior, as in hmmlearn.

    Examples
    --------
    >>> import numpy as np
    >>> from seqlab.integrations.hmmlearn import GMMHMM
    >>> GMMHMM(2, n_mix=3).fit(np.random.default_rng(0).normal(size=(500, 4))).means_.shape
    (2, 3, 4)
    """

    _letters: ClassVar = {"w": "weights_", "m": "means_", "c": "covars_"}

    n_components: int = 1
    n_mix: int = 1
    min_covar: float = 1e-3
    startprob_prior: Any = 1.0
    transmat_prior: Any = 1.0
    weights_prior: Any = 1.0
    means_prior: Any = 0.0
    means_weight: Any = 0.0
    covars_prior: Any = None
    covars_weight: Any = None
    algorithm: str = "viterbi"
    covariance_type: str = "diag"
    random_state: Any = None
    n_iter: int = 10
    tol: float = 1e-2
    verbose: bool = False
    params: str = "stmcw"
    init_params: str = "stmcw"
    implementation: str = "log"

    @property
    def _components(self) -> Components:
        """Component by component."""
        kind, shape = self.covariance_type, self.means_.shape
        spreads = (
            self.covars_[:, None]
            if kind == "tied"
            else self.covars_[..., None]
            if kind == "spherical"
            else self.covars_
        )
        spreads = np.broadcast_to(spreads, shape + shape[2:] * covariances.is_matrix(kind))
        parts = self.weights_, self.means_ - self._origin, spreads
        return Components(*(each.swapaxes(0, 1).reshape(-1, *each.shape[2:]) for each in parts))

    def _start_emissions(self, rows: Array, letters: set[str], random: np.random.Generator) -> None:
        if "w" in letters:
            self.weights_ = np.full((self.n_components, self.n_mix), 1 / self.n_mix)
        if "m" in letters:
            sample = rows[random.permutation(len(rows))[:SAMPLE]].astype(float)
            centres = cluster_centres(sample, self.n_components, random)
            nearest = ((centres**2).sum(axis=1) - 2 * sample @ centres.T).argmin(axis=1)
            groups = (sample[nearest == k] for k in range(self.n_components))
            self.means_ = np.stack(
                [cluster_centres(own if len(own) >= self.n_mix else sample, self.n_mix, random) for own in groups]
            )
        if "c" in letters:
            overall = covariances.overall(rows, self.min_covar, self.covariance_type)
            self.covars_ = np.broadcast_to(overall, self._covariance_shape(rows.shape[1])).copy()

    def _covariance_shape(self, size: int) -> tuple[int, ...]:
        shapes = {
            "diag": (self.n_mix, size),
            "spherical": (self.n_mix,),
            "full": (self.n_mix, size, size),
            "tied": (size, size),
        }
        covariances.is_matrix(self.covariance_type)
        return self.n_components, *shapes[self.covariance_type]

    def _check_emissions(self) -> None:
        self._check_array("weights_", self.n_components, self.n_mix, are_chances=True)
        self.n_features = self._check_array("means_", self.n_components, self.n_mix, None).shape[2]
        self._origin = self.means_.mean(axis=(0, 1))  # Sums about it keep their digits.
        covariances.check(self._check_array("covars_", *self._covariance_shape(self.n_features)), self.covariance_type)

    def _encode(self, rows: Array) -> Array:
        self._check_width(rows, self.n_features)
        return rows - self._origin

    def _scorer(self) -> Callable[[Array], Array]:
        components = self._components
        return lambda observations: pad(components.mixed(observations, self.n_components)[0])

    def _count(self, observations: Array, shares: Array) -> list[Array]:
        within = self._components.mixed(observations, self.n_components)[1] * shares[:, None, : self.n_components]
        sums = covariances.moments(
            observations, within.reshape(len(shares), -1), self.weights_.size, self.covariance_type
        )
        return [each.reshape(self.n_mix, -1, *each.shape[1:]).swapaxes(0, 1) for each in sums]

    def _update(self, sizes: Array, sums: Array, squares: Array) -> None:
        kind, size, weight = self.covariance_type, self.n_features, np.broadcast_to(self.means_weight, sizes.shape)
        scatter = covariances.scatter(
            sizes, sums, squares, self.means_ - self._origin
        )  # hmmlearn's is about the old means.
        if "w" in self.params:
            self.weights_ = likeliest(sizes, self.weights_prior, self.weights_, keeps_zeros=False)
        if "m" in self.params:
            pulled, weights = sums + weight[..., None] * (self.means_prior - self._origin), (weight + sizes)[..., None]
            self.means_ = self._origin + np.divide(pulled, weights, out=self.means_ - self._origin, where=weights > 0)
        if "c" not in self.params:
            return
        scatter += (weight.T * covariances.squared(self.means_ - self.means_prior, kind).T).T
        defaults = {
            "diag": (-1.5, 0),
            "spherical": (-(self.n_mix + 2) / 2, 0),
            "full": (0, -size - 2),
            "tied": (0, -self.n_mix - size - 1),
        }
        a, b = (
            np.asarray(default if given is None else given, float)
            for given, default in zip((self.covars_prior, self.covars_weight), defaults[kind], strict=True)
        )
        if kind == "diag":
            scatter, seen = scatter + 2 * b, sizes[..., None] + 2 * a + 3
        elif kind == "spherical":
            scatter, seen = scatter.sum(axis=2) + 2 * b, size * (sizes + 1) + 2 * a + 2
        elif kind == "full":
            scatter, seen = scatter + a, (sizes + b + size + 2)[..., None, None]
        else:
            scatter, seen = scatter.sum(axis=1) + a, (sizes.sum(axis=1) + self.n_mix + b + size + 1)[:, None, None]
        self.covars_ = covariances.floored(
            np.divide(scatter, seen, out=self.covars_.copy(), where=seen > 1e-100), kind, self.covars_
        )

    def _draw(self, states: Array, random: np.random.Generator) -> Array:
        picks = draw(self.weights_ / self.weights_.sum(axis=1, keepdims=True), states, random)
        return self._origin + self._components.drawn(picks * self.n_components + states, random)

    def _n_emission_parameters(self) -> int:
        """hmmlearn counts the weights of one state only."""
        spreads = covariances.n_free(self.covariance_type, self.n_features, self.weights_.size, self.n_components)
        return self.means_.size + spreads + self.n_mix - 1
