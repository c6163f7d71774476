"""Counts that vary more than a Poisson distribution allows, as read depths do."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy import special

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.errors import OptionError
from seqlab.options import check_prior
from seqlab.scorers.emissions.base import tally
from seqlab.scorers.emissions.numbers import Numeric, parameter_table
from seqlab.scorers.emissions.poisson import LEAST_RATE, TABULATED, check_counts

SIZES = 1e-3, 1e7  # The least and the greatest 1 / dispersion.
HALVINGS = 24


class _Tabulated(NamedTuple):
    values: Array  # the distinct counts
    places: Array  # (dimensions, positions): the index of each count there, or len(values) if it is missing


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NegativeBinomial(Numeric):
    """Emissions of counts whose variance is mean + dispersion * mean ** 2. NaN is a missing value.

    Both parameters are fitted by maximum likelihood, for each state and dimension.

    Parameters
    ----------
    prior : float, optional
        A number of imagined observations, in each state, drawn from all the data.
    dimensions : int, optional
        The counts at each position. Training sets it.
    values : ndarray, optional
        The distinct counts of the training data. Training sets them.
    given : ndarray, optional
        The means and dispersions that hold until it has counted anything. `of` sets them.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    means, dispersions : ndarray of shape (states, dimensions)
        The parameters. A dispersion near 0 is a Poisson distribution.

    Examples
    --------
    >>> from seqlab import HMM
    >>> model = HMM(emissions="negative-binomial").fit([[0, 2, 5, 35]], [["few", "few", "many", "many"]])
    >>> model.emissions_.means.tolist()
    [[1.0], [20.0]]
    """

    kind = "negative-binomial"

    prior: float | None = None
    values: Array = field(default_factory=lambda: np.zeros(0))
    given: Array | None = None

    def __post_init__(self) -> None:
        check_prior(self.prior)

    @classmethod
    def of(cls, means: ArrayLike, dispersions: ArrayLike) -> NegativeBinomial:
        """Make emissions from known parameters, for `HMM.from_parameters`.

        Parameters
        ----------
        means, dispersions : array_like of shape (states, dimensions) or (states,)
            A count's variance is mean + dispersion * mean ** 2.
        """
        tables = parameter_table("means", means, 0, 1e15), parameter_table("dispersions", dispersions, 0, 1 / SIZES[0])
        if tables[0].shape != tables[1].shape:
            raise OptionError("means and dispersions must have the same shape.")
        return cls(dimensions=len(tables[0]), given=np.stack(tables)).widened(tables[0].shape[1])

    def shapes(self) -> list[tuple[int, ...]]:
        return [(self.dimensions, len(self.values))]

    @property
    def n_parameters(self) -> int:
        return 2 * self.means.size

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        sized = super().knowing(sequences, n_states)
        new = np.setdiff1d(np.concatenate(list(sequences.gather(sized._distinct))), self.values)
        return replace(sized, values=np.append(self.values, new)).widened(n_states)

    def _distinct(self, sequences: list[Any]) -> Array:
        return self.encode(sequences).values

    def encode(self, sequences: list[Any]) -> _Tabulated:
        columns = self._rows(sequences).T
        check_counts(columns)
        if 0 <= columns.max(initial=0) < TABULATED:  # False if any is missing.
            whole = columns.astype(np.intp, order="C")
            is_seen = np.bincount(whole.ravel()) > 0
            return _Tabulated(np.flatnonzero(is_seen).astype(float), (is_seen.cumsum() - 1).take(whole))
        values, places = np.unique(columns, return_inverse=True)
        return _Tabulated(values[~np.isnan(values)], np.ascontiguousarray(places))

    @cached_property
    def _parameters(self) -> tuple[Array, Array]:
        """The means and the sizes, each (dimensions, states)."""
        [seen], values = self.counts, self.values[:, None]
        if self.given is not None and not seen.any():
            return self.given[0], 1 / np.maximum(self.given[1], 1 / SIZES[1])
        overall = seen.sum(axis=2, keepdims=True)
        seen = seen + (self.prior or 1e-200) * overall / np.maximum(overall.sum(axis=1, keepdims=True), 1e-100)
        shares = seen / np.maximum(seen.sum(axis=1, keepdims=True), 1e-300)
        means = (shares * values).sum(axis=1)
        # The likelihood rises with the size r while mean(digamma(x + r)) - digamma(r) > log(1 + mean / r).
        middle, step = np.full(means.shape, np.log(SIZES).mean()), np.ptp(np.log(SIZES)) / 4
        for _ in range(HALVINGS):
            sizes = np.exp(middle)
            gains = special.digamma(values + sizes[:, None]) - special.digamma(sizes[:, None])
            middle, step = (
                middle + np.where((shares * gains).sum(axis=1) >= np.log1p(means / sizes), step, -step),
                step / 2,
            )
        return means, np.exp(middle)

    @property
    def means(self) -> Array:
        return self._parameters[0].T

    @property
    def dispersions(self) -> Array:
        return 1 / self._parameters[1].T

    def _points(self, observations: _Tabulated) -> Array:
        return np.append(np.sqrt(observations.values), np.nan)[observations.places.T]

    def _log_densities(self, observations: _Tabulated) -> Array:
        x, logs = observations.values[:, None], np.zeros((observations.places.shape[1], len(self.means)))
        for places, mean, size in zip(observations.places, *self._parameters, strict=True):
            ways = -special.betaln(size, x + 1) - np.log(size + x)
            table = ways - size * np.log1p(mean / size) + x * np.log(np.maximum(mean, LEAST_RATE) / (size + mean))
            logs += np.pad(table, ((0, 1), (0, 0))).take(places, axis=0)
        return logs

    def count(self, counts: list[Array], observations: _Tabulated, shares: Array) -> None:
        order = np.argsort(self.values)
        own = order[self.values.searchsorted(observations.values, sorter=order).clip(max=len(order) - 1)]
        for places, seen in zip(observations.places, counts[0], strict=True):
            tally(places, shares, sums := np.zeros((len(own) + 1, seen.shape[1])))
            seen[own] += sums[:-1]

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Array:
        dispersions = self.dispersions[states]
        return random.poisson(random.gamma(1 / dispersions, dispersions * self.means[states]))
