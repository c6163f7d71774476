"""What emissions of rows of numbers have in common. NaN is a missing value."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.errors import DataError, OptionError
from seqlab.features.attributes import LARGEST_VALUE
from seqlab.features.vectors import stack_vectors
from seqlab.lattice.chain import pad
from seqlab.scorers.emissions.base import Emissions, Sample
from seqlab.scorers.emissions.clusters import SAMPLE, cluster_centres


def stacked(sequences: list[Any], dimensions: int) -> Array:
    """All positions as rows. With `dimensions` 0, the first row says how many there are."""
    rows = stack_vectors([_as_rows(each, dimensions) for each in sequences], dimensions or None)
    if (np.abs(rows) > LARGEST_VALUE).any():
        raise DataError(f"Values must lie within ±{LARGEST_VALUE:g}, or be NaN where they are missing.")
    return rows


def _as_rows(sequence: Any, dimensions: int) -> Any:
    """A sequence of single numbers is one column, and None is a row of NaN."""
    if isinstance(sequence, np.ndarray) and sequence.dtype != object:
        return sequence[:, None] if sequence.ndim == 1 else sequence
    if set(map(type, sequence)) <= {int, float, bool}:
        return np.array(sequence, float)[:, None]
    rows = [token if token is None or np.ndim(token) else [token] for token in sequence]
    gap = [np.nan] * next((len(row) for row in rows if row is not None), dimensions or 1)
    return [gap if row is None else row for row in rows]


def as_scores(logs: Array, exact: bool) -> Array:
    """From log densities, as `Emissions.scores` gives them."""
    return pad(logs) if exact else pad(np.maximum(logs - logs.T.copy().max(axis=0)[:, None], -1e30), np.float32)


def parameter_table(name: str, values: Any, low: float, high: float) -> Array:
    """(dimensions, states), from a row or a single number for each state."""
    try:
        table = np.array(values, float)
    except TypeError, ValueError:
        table = np.zeros(())
    if table.ndim not in (1, 2) or not table.size or not ((low <= table) & (table <= high)).all():
        raise OptionError(f"{name} needs a number or a row for each state, each from {low:g} to {high:g}.")
    return table.reshape(len(table), -1).T


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Numeric(Emissions):
    """A kind gives `log_densities`, `count`, `shapes` and `means`. It starts from clusters of the data."""

    dimensions: int = 0

    @property
    def means(self) -> Array:
        """(states, dimensions)"""
        raise NotImplementedError

    def _log_densities(self, observations: Any) -> Array:
        raise NotImplementedError

    def _points(self, observations: Any) -> Array:
        """A row for each position. Those of one state should lie close together."""
        return observations

    def _rows(self, sequences: list[Any]) -> Array:
        return stacked(sequences, self.dimensions)

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        dimensions = self.dimensions or next(sequences.only([0]).gather(_width))
        return replace(self, dimensions=dimensions).widened(n_states)

    def encode(self, sequences: list[Any]) -> Any:
        return self._rows(sequences)

    def scores(self, observations: Any, exact: bool) -> Array:
        return as_scores(self._log_densities(observations), exact)

    def scattered(self, sample: Sample, random: np.random.Generator, states: bool) -> Self:
        if not states:
            return self
        sequences = sample()
        observations = self.encode([each[: max(100, 20 * SAMPLE // len(sequences))] for each in sequences])
        points, n_states = self._points(observations), self.counts[0].shape[-1]
        is_known = ~np.isnan(points)
        points = np.where(is_known, points, np.nansum(points, axis=0) / np.maximum(1, is_known.sum(axis=0)))
        scale = np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1)
        centres = cluster_centres(points, n_states, random) / scale
        nearest = ((centres**2).sum(axis=1) - 2 * (points / scale) @ centres.T).argmin(axis=1)
        # A trace of every point keeps each state open to all of them.
        shares = np.eye(n_states)[nearest] + random.exponential(0.01 / n_states, (len(nearest), n_states))
        self.count(counts := [np.zeros_like(each) for each in self.counts], observations, shares)
        return self.with_counts(counts)

    def strongest(self, n: int) -> list[list[tuple[str, float]]]:
        return [[(f"mean of dimension {d}", float(value)) for d, value in enumerate(row[:n])] for row in self.means]


def _width(sequences: list[Any]) -> int:
    return stacked(sequences, 0).shape[1]
