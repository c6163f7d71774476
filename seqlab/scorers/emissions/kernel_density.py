"""Real numbers of any shape: a kernel density estimate for each state and dimension, kept on a grid."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.errors import OptionError
from seqlab.scorers.emissions.base import draw, normalised, tally
from seqlab.scorers.emissions.numbers import Numeric

KNOTS = 512
MARGIN = 0.15  # Of the data's range, on either side of the grid.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KernelDensity(Numeric):
    """Emissions of real numbers with no set shape, each dimension on its own given the state. NaN is a missing value.

    The estimate is kept on a grid of 512 points over the training data, so scoring does not slow as the data grow. One
    imagined observation with heavy tails covers all other values.

    Parameters
    ----------
    bandwidth : float, optional
        The standard deviation of the Gaussian kernel. By default Silverman's rule sets it for each state.
    dimensions : int, optional
        The numbers at each position. Training sets it.
    grid : ndarray, optional
        For each dimension, its first point and the step between points. Training sets it.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    means : ndarray of shape (states, dimensions)
        The mean in each state.

    Examples
    --------
    >>> from seqlab import HMM
    >>> values, labels = [-5.1, 5.2, -4.9, 4.8, 0.1, -0.2, 0.0, 0.2], ["far"] * 4 + ["near"] * 4
    >>> HMM(emissions="kernel-density").fit([values], [labels]).predict([[5.0, -5.0, 0.1]])
    [['far', 'far', 'near']]
    """

    kind = "kernel-density"

    bandwidth: float | None = None
    grid: Array = field(default_factory=lambda: np.zeros((2, 0)))

    def __post_init__(self) -> None:
        if self.bandwidth is not None and not (isinstance(self.bandwidth, Real) and 0 < self.bandwidth < np.inf):
            raise OptionError(f"bandwidth is {self.bandwidth!r}. It must be a number above 0.")

    def shapes(self) -> list[tuple[int, ...]]:
        return [(self.grid.shape[1], KNOTS)]

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        if self.grid.size:
            return self.widened(n_states)
        ranges = np.array(list(sequences.gather(self._range)))
        low, high = ranges[:, 0].min(axis=0), ranges[:, 1].max(axis=0)
        width = np.where(high > low, high - low, 1)
        grid = np.stack([low - MARGIN * width, (1 + 2 * MARGIN) * width / (KNOTS - 1)])
        return replace(self, dimensions=len(low), grid=grid).widened(n_states)

    def _range(self, sequences: list[Any]) -> Array:
        """A few wild values would make the grid too coarse for the rest."""
        columns = (column[~np.isnan(column)] for column in self._rows(sequences).T)
        return np.array([np.quantile(each, [0.002, 0.998]) if len(each) else [0, 0] for each in columns]).T

    def encode(self, sequences: list[Any]) -> Array:
        # In steps from the grid's first point.
        return (self._rows(sequences) - self.grid[0]) / self.grid[1]

    @cached_property
    def _shares(self) -> Array:
        """(dimensions, states, knots): the smoothed counts."""
        seen, knots = self.counts[0].transpose(0, 2, 1), np.arange(KNOTS)
        sizes, shares = seen.sum(axis=2), normalised(seen, 2)
        deviations = np.sqrt(np.maximum(shares @ knots**2 - (shares @ knots) ** 2, 0))
        spreads = np.minimum(deviations, (np.abs(shares.cumsum(axis=2) - 0.5) < 0.25).sum(axis=2) / 1.34)
        widths = 0.9 * spreads * (sizes + 1) ** -0.2
        if self.bandwidth:
            widths[:] = self.bandwidth / self.grid[1][:, None]
        kernels = np.exp(-0.5 * (np.arange(1 - KNOTS, KNOTS) / np.maximum(widths, 0.7)[..., None]) ** 2)
        pairs = zip(kernels.reshape(sizes.size, -1), shares.reshape(sizes.size, -1), strict=True)
        return normalised(np.reshape([np.convolve(*pair, "valid") for pair in pairs], seen.shape), 2)

    @property
    def means(self) -> Array:
        return self.grid[0] + self.grid[1] * (normalised(self.counts[0], 1).T * np.arange(KNOTS)[:, None]).sum(axis=1)

    def _log_densities(self, observations: Array) -> Array:
        logs, knots = np.zeros((len(observations), self.counts[0].shape[-1])), np.arange(KNOTS)
        for x, shares, sizes, step in zip(
            observations.T, self._shares, self.counts[0].sum(axis=1), self.grid[1], strict=True
        ):
            near = np.column_stack([np.interp(x, knots, each, 0, 0) for each in shares])
            far = 4 / (np.pi * KNOTS * (1 + (4 * x / KNOTS - 2) ** 2))  # Cauchy's density
            logs += np.nan_to_num(np.log((sizes * near + far[:, None]) / ((sizes + 1) * step)))
        return logs

    def count(self, counts: list[Array], observations: Array, shares: Array) -> None:
        for x, seen in zip(observations.T, counts[0], strict=True):
            is_on_grid = (x >= 0) & (x <= KNOTS - 1)
            tally(np.where(is_on_grid, x, 0).round().astype(np.intp), shares * is_on_grid[:, None], seen)

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Array:
        knots = np.column_stack([draw(shares, states, random) for shares in self._shares])
        return self.grid[0] + self.grid[1] * (knots + random.triangular(-1, 0, 1, knots.shape))
