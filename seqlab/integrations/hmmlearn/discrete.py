"""The models of symbols and of counts."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
lazy from scipy import special

from seqlab.arrays import Array
from seqlab.errors import DataError, OptionError
from seqlab.integrations.hmmlearn.base import BaseHMM, likeliest
from seqlab.lattice.chain import pad
from seqlab.scorers.emissions.base import draw, log, tally
from seqlab.scorers.emissions.clusters import cluster_centres
from seqlab.scorers.emissions.poisson import Counts

IMPOSSIBLE = -1e300  # It stands for log(0), so that a count of 0 times it is 0.


@dataclass(eq=False, repr=False)
class CategoricalHMM(BaseHMM):
    """An HMM of symbols, numbered from 0, in X of shape (n_samples, 1). Its emissions are `emissionprob_` (e).

    Parameters
    ----------
    emissionprob_prior : float or array_like, default 1
        Their Dirichlet prior.
    n_features : int, optional
        The number of symbols. By default one more than the largest.

    Examples
    --------
    >>> from seqlab.integrations.hmmlearn import CategoricalHMM
    >>> CategoricalHMM().fit([[0], [1], [1], [1]]).emissionprob_.tolist()
    [[0.25, 0.75]]
    """

    _letters: ClassVar = {"e": "emissionprob_"}

    n_components: int = 1
    startprob_prior: Any = 1.0
    transmat_prior: Any = 1.0
    _: KW_ONLY
    emissionprob_prior: Any = 1.0
    n_features: int | None = None
    algorithm: str = "viterbi"
    random_state: Any = None
    n_iter: int = 10
    tol: float = 1e-2
    verbose: bool = False
    params: str = "ste"
    init_params: str = "ste"
    implementation: str = "log"

    def _start_emissions(self, rows: Array, letters: set[str], random: np.random.Generator) -> None:
        if "e" in letters:
            self.n_features = self.n_features or max(1, int(rows.max()) + 1)
            self.emissionprob_ = random.dirichlet(np.full(self.n_features, 3), self.n_components)

    def _check_emissions(self) -> None:
        self.n_features = self._check_array(
            "emissionprob_", self.n_components, self.n_features, are_chances=True
        ).shape[1]

    def _encode(self, rows: Array) -> Array:
        self._check_width(rows, 1)
        if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= self.emissionprob_.shape[1]:
            raise DataError(f"Symbols must be integers from 0 to {self.emissionprob_.shape[1] - 1}.")
        return np.ascontiguousarray(rows[:, 0], np.intp)

    def _scorer(self) -> Callable[[Array], Array]:
        return partial(pad(log(self.emissionprob_.T)).take, axis=0, mode="clip")

    def _count(self, observations: Array, shares: Array) -> list[Array]:
        tally(observations, shares, counts := np.zeros(self.emissionprob_.shape[::-1]))
        return [counts]

    def _update(self, counts: Array) -> None:
        if "e" in self.params:
            self.emissionprob_ = likeliest(counts.T, self.emissionprob_prior, self.emissionprob_, keeps_zeros=False)

    def _draw(self, states: Array, random: np.random.Generator) -> Array:
        return draw(self.emissionprob_ / self.emissionprob_.sum(axis=1, keepdims=True), states, random)[:, None]

    def _n_emission_parameters(self) -> int:
        return self.emissionprob_.size - self.n_components


@dataclass(eq=False, repr=False)
class MultinomialHMM(BaseHMM):
    """An HMM of rows that count how often each symbol was drawn. Its emissions are `emissionprob_` (e).

    Parameters
    ----------
    n_trials : int or array_like, optional
        The sum of each row. `sample` needs one number.

    Examples
    --------
    >>> from seqlab.integrations.hmmlearn import MultinomialHMM
    >>> MultinomialHMM().fit([[0, 2], [1, 1]]).emissionprob_.tolist()
    [[0.25, 0.75]]
    """

    _letters: ClassVar = {"e": "emissionprob_"}

    n_components: int = 1
    n_trials: Any = None
    startprob_prior: Any = 1.0
    transmat_prior: Any = 1.0
    algorithm: str = "viterbi"
    random_state: Any = None
    n_iter: int = 10
    tol: float = 1e-2
    verbose: bool = False
    params: str = "ste"
    init_params: str = "ste"
    implementation: str = "log"

    def _start_emissions(self, rows: Array, letters: set[str], random: np.random.Generator) -> None:
        if self.n_trials is None:
            self.n_trials = rows.sum(axis=1)
        elif np.size(self.n_trials) not in (1, len(rows)) or (rows.sum(axis=1) != self.n_trials).any():
            raise DataError("Each row of X must add up to n_trials.")
        if "e" in letters:
            self.emissionprob_ = random.dirichlet(np.full(rows.shape[1], 3), self.n_components)

    def _check_emissions(self) -> None:
        self.n_features = self._check_array("emissionprob_", self.n_components, None, are_chances=True).shape[1]

    def _encode(self, rows: Array) -> Counts:
        self._check_width(rows, self.n_features)
        counts = Counts.of(rows.astype(float))
        return counts._replace(
            log_factorials=counts.log_factorials - special.gammaln(counts.values @ np.ones(rows.shape[1]) + 1)
        )

    def _scorer(self) -> Callable[[Counts], Array]:
        return _count_scorer(self.emissionprob_, np.zeros_like(self.emissionprob_))

    def _count(self, observations: Counts, shares: Array) -> list[Array]:
        return [(shares.T @ observations.values)[: self.n_components]]

    def _update(self, counts: Array) -> None:
        if "e" in self.params:
            self.emissionprob_ = likeliest(counts, 1.0, self.emissionprob_)

    def _draw(self, states: Array, random: np.random.Generator) -> Array:
        if self.n_trials is None or len(trials := np.unique(self.n_trials)) > 1:
            raise OptionError("To sample, n_trials must be one number.")
        return random.multinomial(
            trials[0], (self.emissionprob_ / self.emissionprob_.sum(axis=1, keepdims=True))[states]
        )

    def _n_emission_parameters(self) -> int:
        return self.emissionprob_.size - self.n_components


@dataclass(eq=False, repr=False)
class PoissonHMM(BaseHMM):
    """An HMM of counts. Its emissions are the rates `lambdas_` (l).

    Parameters
    ----------
    lambdas_prior, lambdas_weight : float or array_like, default 0
        The shape and the rate of their gamma prior.

    Examples
    --------
    >>> from seqlab.integrations.hmmlearn import PoissonHMM
    >>> model = PoissonHMM(2, random_state=0).fit([[0], [1], [2], [40], [50], [60]])
    >>> sorted(model.lambdas_.round().tolist())
    [[1.0], [50.0]]
    """

    _letters: ClassVar = {"l": "lambdas_"}

    n_components: int = 1
    startprob_prior: Any = 1.0
    transmat_prior: Any = 1.0
    lambdas_prior: Any = 0.0
    lambdas_weight: Any = 0.0
    algorithm: str = "viterbi"
    random_state: Any = None
    n_iter: int = 10
    tol: float = 1e-2
    verbose: bool = False
    params: str = "stl"
    init_params: str = "stl"
    implementation: str = "log"

    def _start_emissions(self, rows: Array, letters: set[str], random: np.random.Generator) -> None:
        if "l" in letters:
            centres = cluster_centres(np.sqrt(np.abs(rows, dtype=float)), self.n_components, random) ** 2
            self.lambdas_ = centres + random.random(centres.shape) * np.abs(rows.mean(axis=0)) / 20

    def _check_emissions(self) -> None:
        self.n_features = self._check_array("lambdas_", self.n_components, None).shape[1]
        if self.lambdas_.min() < 0:
            raise OptionError("lambdas_ must be 0 or more.")

    def _encode(self, rows: Array) -> Counts:
        self._check_width(rows, self.n_features)
        return Counts.of(rows.astype(float))

    def _scorer(self) -> Callable[[Counts], Array]:
        return _count_scorer(self.lambdas_, self.lambdas_)

    def _count(self, observations: Counts, shares: Array) -> list[Array]:
        return [(shares.T @ each)[: self.n_components] for each in (np.ones((len(shares), 1)), observations.values)]

    def _update(self, sizes: Array, sums: Array) -> None:
        if "l" in self.params:  # hmmlearn weighs the prior against all the data, not against the state's share.
            means = np.divide(sums, sizes, out=self.lambdas_.copy(), where=sizes > 0)
            self.lambdas_ = (self.lambdas_prior + sizes.sum() * means) / (self.lambdas_weight + sizes.sum())

    def _draw(self, states: Array, random: np.random.Generator) -> Array:
        return random.poisson(self.lambdas_[states])

    def _n_emission_parameters(self) -> int:
        return self.lambdas_.size


def _count_scorer(rates: Array, costs: Array) -> Callable[[Counts], Array]:
    logs = np.maximum(log(rates.T), IMPOSSIBLE)

    def scores(observations: Counts) -> Array:
        rows = observations.log_chances(logs, costs.T)
        return pad(rows if rates.all() else np.where(rows < IMPOSSIBLE / 2, -np.inf, rows))

    return scores
