"""Counts, each dimension from a Poisson distribution."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import special

from seqlab.arrays import Array
from seqlab.errors import DataError
from seqlab.options import check_prior
from seqlab.scorers.emissions.numbers import Numeric, as_scores, parameter_table

LEAST_RATE = 1e-100
TABULATED = 100_000  # The log factorials of smaller counts are looked up.


class Counts(NamedTuple):
    values: Array  # 0 where missing
    is_known: Array | None  # None if all are
    log_factorials: Array  # summed over each row

    @classmethod
    def of(cls, rows: Array) -> Counts:
        is_missing = np.isnan(rows)
        values = np.where(is_missing, 0, rows) if is_missing.any() else rows
        check_counts(values)
        if (most := int(values.max(initial=0))) < min(TABULATED, values.size):
            logs = special.gammaln(np.arange(1, most + 2)).take(values.astype(np.intp))
        else:
            logs = special.gammaln(values + 1)
        return cls(values, None if values is rows else 1.0 - is_missing, logs @ np.ones(rows.shape[1]))

    def log_chances(self, log_rates: Array, rates: Array) -> Array:
        """The sum over dimensions of x log(rate) - rate - log(x!)."""
        logs = self.values @ log_rates
        logs -= rates.sum(axis=0) if self.is_known is None else self.is_known @ rates
        logs -= self.log_factorials[:, None]
        return logs


def check_counts(values: Array) -> None:
    if (is_odd := (values < 0) | (values > np.floor(values))).any():
        raise DataError(
            f"Counts are whole numbers from 0, not {values[is_odd][0]:g}. For such, use Gaussian emissions."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Poisson(Numeric):
    """Emissions of counts whose variance is about their mean. NaN is a missing value.

    Parameters
    ----------
    prior : float, optional
        A number of imagined observations, in each state, at the mean of all the data.
    dimensions : int, optional
        The counts at each position. Training sets it.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    means : ndarray of shape (states, dimensions)
        The rates.

    Examples
    --------
    >>> from seqlab import HMM
    >>> HMM(emissions="poisson").fit([[0, 2, 9, 11]], [["few", "few", "many", "many"]]).emissions_.means.tolist()
    [[1.0], [10.0]]
    """

    kind = "poisson"

    prior: float | None = None

    def __post_init__(self) -> None:
        check_prior(self.prior)

    @classmethod
    def of(cls, means: ArrayLike) -> Poisson:
        """Make emissions from known rates, for `HMM.from_parameters`.

        Parameters
        ----------
        means : array_like of shape (states, dimensions) or (states,)
            The mean count in each state.
        """
        rates = parameter_table("means", means, 0, 1e15)
        return cls(dimensions=len(rates), counts=[np.ones_like(rates), rates])

    def shapes(self) -> list[tuple[int, ...]]:
        return [(self.dimensions,)] * 2

    @property
    def n_parameters(self) -> int:
        return self.counts[0].size

    @cached_property
    def _gammas(self) -> tuple[Array, float, Array, Array]:
        """The shape and the rate of the prior, and then of the posterior."""
        (seen, sums), weight = self.counts, self.prior or 1e-200
        overall = (sums.sum(axis=1, keepdims=True) + 1e-6) / (seen.sum(axis=1, keepdims=True) + 1e-6)
        return weight * overall, weight, sums + weight * overall, seen + weight

    @property
    def means(self) -> Array:
        return (self._gammas[2] / self._gammas[3]).T

    def encode(self, sequences: list[Any]) -> Counts:
        return Counts.of(self._rows(sequences))

    def _points(self, observations: Counts) -> Array:
        roots = np.sqrt(observations.values)
        return roots if observations.is_known is None else np.where(observations.is_known, roots, np.nan)

    def _log_densities(self, observations: Counts) -> Array:
        return observations.log_chances(np.log(np.maximum(self.means.T, LEAST_RATE)), self.means.T)

    def count(self, counts: list[Array], observations: Counts, shares: Array) -> None:
        (values, is_known, _), n_states = observations, counts[0].shape[-1]
        counts[0] += ((np.ones(len(values)) if is_known is None else is_known.T) @ shares)[..., :n_states]
        counts[1] += (values.T @ shares)[:, :n_states]

    @property
    def log_prior(self) -> float:
        shape, weight, rates = *self._gammas[:2], np.maximum(self.means.T, LEAST_RATE)
        return float((shape * np.log(rates) - weight * rates).sum()) if self.prior else 0.0

    def averaged_scores(self, observations: Counts) -> Array:
        _, _, shape, rate = self._gammas
        return as_scores(observations.log_chances(special.digamma(shape) - np.log(rate), shape / rate), True)

    @property
    def divergence(self) -> float:
        a0, b0, a, b = self._gammas
        logs = special.gammaln(a0) - special.gammaln(a) + a0 * np.log(b / b0)
        return float(((a - a0) * special.digamma(a) + logs + a * (b0 - b) / b).sum())

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Array:
        return random.poisson(self.means[states])
