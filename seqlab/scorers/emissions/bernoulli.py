"""Tracks of 0 and 1, such as chromatin marks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seqlab.arrays import Array
from seqlab.errors import DataError
from seqlab.options import check_prior
from seqlab.scorers.emissions.base import normalised
from seqlab.scorers.emissions.dirichlet import divergence, expected_logs
from seqlab.scorers.emissions.numbers import Numeric, as_scores, parameter_table

LEAST_CHANCE = 1e-12  # So that new data are never impossible.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Bernoulli(Numeric):
    """Emissions of marks that are each present or absent, on their own given the state. NaN is a missing value.

    Parameters
    ----------
    prior : float, optional
        A count added to both outcomes of every mark.
    dimensions : int, optional
        The marks at each position. Training sets it.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    means : ndarray of shape (states, dimensions)
        The probability of each mark.

    Examples
    --------
    >>> from seqlab import HMM
    >>> HMM().fit([[False, True, True, True]], [["off", "off", "on", "on"]]).emissions_.means.tolist()
    [[0.5], [1.0]]
    """

    kind = "bernoulli"

    prior: float | None = None

    def __post_init__(self) -> None:
        check_prior(self.prior)

    @classmethod
    def of(cls, means: ArrayLike) -> Bernoulli:
        """Make emissions from known probabilities, for `HMM.from_parameters`.

        Parameters
        ----------
        means : array_like of shape (states, dimensions) or (states,)
            The probability of each mark in each state.
        """
        chances = parameter_table("means", means, 0, 1)
        return cls(dimensions=len(chances), counts=[np.stack([1 - chances, chances])])

    def shapes(self) -> list[tuple[int, ...]]:
        return [(2, self.dimensions)]

    @property
    def n_parameters(self) -> int:
        return self.means.size

    @property
    def _chances(self) -> Array:
        return normalised(self.counts[0] + (self.prior or 0), 0)

    @property
    def means(self) -> Array:
        return self._chances[1].T

    def encode(self, sequences: list[Any]) -> Array:
        # A column for each mark's absence, and then one for its presence.
        rows = self._rows(sequences)
        if (is_odd := (rows != 0) & (rows != 1) & ~np.isnan(rows)).any():
            raise DataError(f"Bernoulli emissions take 0 and 1, or False and True, not {rows[is_odd][0]:g}.")
        return np.hstack([rows == 0, rows == 1])

    def _points(self, observations: Array) -> Array:
        return np.subtract(*np.hsplit(observations.astype(float), 2))

    def _log_densities(self, observations: Array) -> Array:
        return observations.astype(float) @ np.vstack(list(np.log(np.maximum(self._chances, LEAST_CHANCE))))

    def count(self, counts: list[Array], observations: Array, shares: Array) -> None:
        counts[0] += (observations.T.astype(float) @ shares)[:, : counts[0].shape[-1]].reshape(counts[0].shape)

    @property
    def log_prior(self) -> float:
        return self.prior * float(np.log(self._chances).sum()) if self.prior else 0.0

    def averaged_scores(self, observations: Array) -> Array:
        logs = expected_logs(self.counts[0] + self.prior, 0)
        return as_scores(observations.astype(float) @ np.vstack(list(logs)), True)

    @property
    def divergence(self) -> float:
        return divergence(self.counts[0], np.full(self.counts[0].shape, self.prior), 0)

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Array:
        return random.random((len(states), self.dimensions)) < self.means[states]
