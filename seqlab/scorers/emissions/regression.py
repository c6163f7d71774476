"""Each state is a linear regression: a mixture of experts in a chain, or a switching autoregression."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from seqlab.arrays import Array, bounds_of, owners
from seqlab.data.shards import Shards
from seqlab.errors import DataError, OptionError
from seqlab.options import check_count
from seqlab.scorers.emissions.numbers import Numeric
from seqlab.state import require

RIDGE = 1e-6  # Imagined observations from all the data, which keep a state with few of its own well posed.
MOST_TERMS = 300


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regression(Numeric):
    """Emissions of real numbers that are linear in inputs, or in earlier observations, with Gaussian noise.

    A row holds the inputs and then the outputs. The model is of the outputs, given the inputs. A missing output (NaN)
    is summed out. A position counts for nothing if an input or an earlier output that it needs is missing, as at the
    start of a sequence.

    Parameters
    ----------
    inputs : int, default 0
        How many of the first columns are inputs.
    lags : int, optional
        How many earlier outputs each depends on. The default is 1 if there are no inputs, and otherwise 0.
    dimensions : int, optional
        The columns in all. Training sets it.
    origin : ndarray, optional
        A point near the data, about which moments are summed so that they keep their digits. Training sets it.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    coefficients : ndarray of shape (states, outputs, terms)
        The terms are the inputs, then all outputs one position before, then two, and so on.
    intercepts, variances : ndarray of shape (states, outputs)
        The constant, and the variance of the noise.

    Examples
    --------
    >>> from seqlab import HMM
    >>> from seqlab.emissions import Regression
    >>> rows = [[1, 2], [2, 4], [3, 6], [1, -1], [2, -2], [3, -3]]  # x, y
    >>> model = HMM(emissions=Regression(inputs=1)).fit([rows], [["a"] * 3 + ["b"] * 3])
    >>> model.emissions_.coefficients.round(2).tolist()
    [[[2.0]], [[-1.0]]]
    """

    kind = "regression"

    inputs: int = 0
    lags: int | None = None
    origin: Array = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        check_count("inputs", self.inputs, MOST_TERMS, least=0)
        check_count("lags", self._lags, MOST_TERMS, least=0)
        require(not self.counts or len(self.origin) == self.dimensions, "origin")

    @property
    def _lags(self) -> int:
        return int(not self.inputs) if self.lags is None else self.lags

    @property
    def _n_terms(self) -> int:
        """With the constant."""
        return 1 + self.inputs + self._lags * (self.dimensions - self.inputs)

    def shapes(self) -> list[tuple[int, ...]]:
        n_outputs = self.dimensions - self.inputs
        return [(n_outputs,), (n_outputs, self._n_terms + 1, self._n_terms + 1)]

    @property
    def n_parameters(self) -> int:
        return self.counts[0].size * (self._n_terms + 1)

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        if len(self.origin):
            return self.widened(n_states)
        rows = next(sequences.only([0]).gather(self._rows))
        sized = replace(
            self, dimensions=rows.shape[1], origin=np.nansum(rows, axis=0) / np.isfinite(rows).sum(axis=0).clip(1)
        )
        if sized.dimensions <= self.inputs:
            raise DataError(
                f"A row holds {self.inputs} input(s) and then the outputs, but has {rows.shape[1]} number(s)."
            )
        check_count("The number of terms", sized._n_terms, MOST_TERMS)
        return sized.widened(n_states)

    def encode(self, sequences: list[Any]) -> Array:
        # The terms, and then the outputs, which are all NaN where a term is missing.
        rows, bounds = self._rows(sequences) - self.origin, bounds_of(sequences)
        inputs, outputs = np.hsplit(rows, [self.inputs])
        places = (np.arange(len(rows)) - bounds[owners(bounds)])[:, None]
        earlier = [np.where(places >= lag, np.roll(outputs, lag, axis=0), np.nan) for lag in range(1, self._lags + 1)]
        terms = np.hstack([np.ones((len(rows), 1)), inputs, *earlier])
        return np.hstack([np.nan_to_num(terms), np.where(np.isnan(terms).any(axis=1, keepdims=True), np.nan, outputs)])

    @cached_property
    def _fit(self) -> tuple[Array, Array]:
        """The weights (outputs, states, terms) about the origin, and the variances (outputs, states)."""
        moments = self.counts[1].transpose(0, 3, 1, 2)
        overall = (
            moments.sum(axis=1, keepdims=True) / np.maximum(self.counts[0].sum(axis=1), 1e-300)[:, None, None, None]
        )
        scales = np.sqrt(overall.diagonal(axis1=2, axis2=3))
        scales = np.where(scales > 0, scales, 1)
        scaled = (moments + RIDGE * overall) / scales[..., None] / scales[..., None, :] + 1e-12 * np.eye(
            self._n_terms + 1
        )
        weights = np.linalg.solve(scaled[..., :-1, :-1], scaled[..., :-1, -1:])[..., 0]
        variances = (scaled[..., -1, -1] - (weights * scaled[..., :-1, -1]).sum(axis=2)) / scaled[..., 0, 0]
        return weights * scales[..., -1:] / scales[..., :-1], np.maximum(variances, 1e-9) * scales[..., -1] ** 2

    @property
    def coefficients(self) -> Array:
        return self._fit[0][..., 1:].swapaxes(0, 1)

    @property
    def intercepts(self) -> Array:
        inputs, outputs = np.split(self.origin, [self.inputs])
        return outputs + self._fit[0][..., 0].T - self.coefficients @ np.append(inputs, np.tile(outputs, self._lags))

    @property
    def variances(self) -> Array:
        return self._fit[1].T

    @property
    def means(self) -> Array:
        return self.origin[self.inputs :] + (self.counts[1][:, 0, -1] / np.maximum(self.counts[0], 1e-300)).T

    def _points(self, observations: Array) -> Array:
        """Each position's pull on a regression for all the data."""
        terms, outputs = np.hsplit(observations, [self._n_terms])
        residuals = outputs - terms @ self._fit[0].mean(axis=1).T
        return (np.sign(residuals)[:, :, None] * np.sign(terms)[:, None]).reshape(len(terms), -1)

    def _log_densities(self, observations: Array) -> Array:
        terms, outputs = np.hsplit(observations, [self._n_terms])
        logs = np.zeros((len(terms), self.counts[0].shape[-1]))
        for y, weights, variances in zip(outputs.T, *self._fit, strict=True):
            logs -= np.nan_to_num((y[:, None] - terms @ weights.T) ** 2 / variances + np.log(2 * np.pi * variances)) / 2
        return logs

    def count(self, counts: list[Array], observations: Array, shares: Array) -> None:
        terms, outputs = np.hsplit(observations, [self._n_terms])
        for y, sizes, moments in zip(outputs.T, *counts, strict=True):
            rows, own = np.column_stack([terms, y])[~np.isnan(y)], shares[~np.isnan(y), : len(sizes)]
            sizes += own.sum(axis=0)
            for state, weights in enumerate(own.T):
                moments[..., state] += (rows.T * weights) @ rows

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Array:
        if self.inputs:
            raise OptionError("An HMM that regresses on inputs cannot sample, as it has no model of those inputs.")
        weights, starts = self._fit[0].swapaxes(0, 1), set(bounds.tolist())
        drawn = random.normal(0, np.sqrt(self.variances[states]))
        earlier = np.zeros(self._n_terms - 1)
        for t, state in enumerate(states.tolist()):
            earlier = earlier * (t not in starts)
            drawn[t] += weights[state] @ np.append(1, earlier)
            earlier = np.append(drawn[t], earlier)[: len(earlier)]
        return drawn + self.origin
