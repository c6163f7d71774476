"""Real vectors, from one Gaussian a state or from a mixture of them. NaN is a missing value."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.errors import DataError, OptionError
from seqlab.options import check_count, check_distribution, check_prior
from seqlab.scorers.emissions.base import Emissions, Sample, draw, normalised
from seqlab.scorers.emissions.clusters import cluster_centres
from seqlab.scorers.emissions.components import Components, missing_patterns
from seqlab.scorers.emissions.numbers import as_scores, stacked
from seqlab.scorers.emissions.wishart import NormalWishart

COVARIANCES = ("diagonal", "full", "tied")
LEAST_VARIANCE = 1e-9  # As a share of the data's.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Gaussian(Emissions):
    """Emissions of real vectors, from one Gaussian a state or from a mixture. NaN is a missing value.

    Parameters
    ----------
    covariance : {"diagonal", "full", "tied"}, default "diagonal"
        Variances only, a matrix for each component, or one matrix for all.
    components : int, default 1
        The number of Gaussians in each state's mixture.
    prior : float, optional
        A number of imagined observations, in each component, with the variances of all the data.
    origin : ndarray, optional
        A point near the data, about which moments are summed so that they keep their digits. Training sets it.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    means, covariances, weights : ndarray
        The parameters, in the shapes that `of` takes.

    Examples
    --------
    >>> from seqlab import HMM
    >>> from seqlab.emissions import Gaussian
    >>> model = HMM(emissions=Gaussian()).fit([[0.0, 2.0, 9.0, 11.0]], [["down", "down", "up", "up"]])
    >>> model.emissions_.means.tolist()
    [[1.0], [10.0]]
    """

    kind = "gaussian"

    covariance: str = "diagonal"
    components: int = 1
    prior: float | None = None
    origin: Array = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        if self.covariance not in COVARIANCES:
            raise OptionError(f"covariance is {self.covariance!r}. Choose from {', '.join(COVARIANCES)}.")
        check_count("components", self.components, 10_000)
        check_prior(self.prior)

    @classmethod
    def of(
        cls, means: ArrayLike, covariances: ArrayLike, weights: ArrayLike | None = None, covariance: str = "diagonal"
    ) -> Gaussian:
        """Make emissions from known parameters, for `HMM.from_parameters`.

        Parameters
        ----------
        means : array_like
            Of shape (states, dimensions); in a mixture, (states, components, dimensions).
        covariances : array_like
            Variances in the shape of `means`; if full, a matrix for each mean; if tied, one matrix.
        weights : array_like of shape (states, components), optional
            The share of each component. Giving them makes it a mixture.
        covariance : {"diagonal", "full", "tied"}, default "diagonal"
            The kind of `covariances`.

        Returns
        -------
        Gaussian
            With these parameters.
        """
        means, covariances = np.array(means, float), np.array(covariances, float)
        mixed = weights is not None
        wanted = {"full": means.shape + means.shape[-1:], "tied": means.shape[-1:] * 2}.get(covariance, means.shape)
        if (
            means.ndim != (3 if mixed else 2)
            or covariances.shape != wanted
            or not np.isfinite([means.sum(), covariances.sum()]).all()
        ):
            axes = "(states, components, dimensions)" if mixed else "(states, dimensions)"
            raise OptionError(
                f"means must be finite with shape {axes}, and {covariance} covariances of shape {wanted}."
            )
        shares = check_distribution("weights", weights, 2) if mixed else np.ones((len(means), 1))
        model = cls(
            covariance=covariance, components=shares.shape[1], origin=means.reshape(-1, means.shape[-1]).mean(axis=0)
        )
        if (covariances if model._diagonal else np.linalg.eigvalsh(covariances)).min() <= 0:
            raise OptionError("Variances must be above zero, and covariance matrices positive definite.")
        tail = wanted[-1:] if model._diagonal else wanted[-2:]
        spread = np.broadcast_to(covariances, means.shape[:-1] + tail).reshape(*shares.shape, *tail)
        means = means.reshape(*shares.shape, -1) - model.origin
        return model._having(*(each.swapaxes(0, 1).reshape(-1, *each.shape[2:]) for each in (shares, means, spread)))

    @property
    def means(self) -> Array:
        """(states, dimensions); in a mixture, (states, components, dimensions)."""
        return self._by_state(self._estimate.means + self.origin)

    @property
    def covariances(self) -> Array:
        """Variances in the shape of `means`; if full, a matrix for each; if tied, one matrix."""
        return (
            self._estimate.covariances[0] if self.covariance == "tied" else self._by_state(self._estimate.covariances)
        )

    @property
    def weights(self) -> Array:
        """(states, components)"""
        return self._estimate.weights.reshape(self.components, -1).T

    def _by_state(self, rows: Array) -> Array:
        return rows.reshape(self.components, -1, *rows.shape[1:]).swapaxes(0, 1) if self.components > 1 else rows

    @property
    def _diagonal(self) -> bool:
        return self.covariance == "diagonal"

    def _squares(self, vectors: Array) -> Array:
        return vectors**2 if self._diagonal else vectors[:, :, None] * vectors[:, None, :]

    def _having(self, sizes: Array, means: Array, covariances: Array) -> Self:
        moments = np.ones(len(sizes)), means, covariances + self._squares(means)
        return self.with_counts(
            [(each.T * sizes).reshape(*shape, -1) for each, shape in zip(moments, self.shapes(), strict=True)]
        )

    def shapes(self) -> list[tuple[int, ...]]:
        size = len(self.origin)
        squares = (size,) if self._diagonal else (size, size)
        return [(self.components,), (size, self.components), (*squares, self.components)]

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        if len(self.origin):
            return self.widened(n_states)
        sums = list(sequences.gather(self._sums))
        if len({each.shape for each in sums}) > 1:
            raise DataError("The vectors of the shards differ in length.")
        totals, counts = np.sum(sums, axis=0)
        return replace(self, origin=totals / np.maximum(1, counts)).widened(n_states)

    def _sums(self, sequences: list[Any]) -> Array:
        vectors = self.encode(sequences)
        return np.stack([np.nansum(vectors, axis=0), np.isfinite(vectors).sum(axis=0)])

    def encode(self, sequences: list[Any]) -> Array:
        vectors = stacked(sequences, len(self.origin))
        return vectors - self.origin if len(self.origin) else vectors

    @cached_property
    def _estimate(self) -> Components:
        sizes, sums, squares = (each.reshape(*each.shape[:-2], -1).T for each in self.counts)
        everything = max(sizes.sum(), 1e-300)
        spread = (squares.sum(axis=0) / everything - self._squares(sums.sum(axis=0)[None] / everything))[0]
        variances = np.maximum(spread if self._diagonal else spread.diagonal(), 0)
        variances = np.where(variances > 0, variances, 1)
        overall = variances if self._diagonal else np.diag(variances)
        means = sums / np.maximum(sizes, 1e-300)[:, None]
        scatter, seen = squares - (self._squares(means).T * sizes).T, sizes
        if self.covariance == "tied":
            scatter, seen = np.broadcast_to(scatter.sum(axis=0), scatter.shape), np.full(len(sizes), everything)
        prior = self.prior or 1e-200  # A component with no data gets the overall variances.
        covariances = ((scatter + prior * overall).T / (seen + prior)).T
        if self._diagonal:
            covariances = np.maximum(covariances, LEAST_VARIANCE * variances)
        else:
            scale = np.sqrt(np.outer(variances, variances))
            values, vectors = np.linalg.eigh(covariances / scale)
            least = np.maximum(LEAST_VARIANCE, 1e-13 * values.max(axis=1, keepdims=True))  # Rounding would undo less.
            covariances = vectors * np.maximum(values, least)[:, None] @ vectors.swapaxes(1, 2) * scale
        return Components(normalised(sizes.reshape(self.components, -1), 0).ravel(), means, covariances)

    def scores(self, observations: Array, exact: bool) -> Array:
        if self.components > 1:
            return as_scores(self._estimate.mixed(observations, self.counts[0].shape[1])[0], exact)
        if exact and not np.isnan(observations).any():
            return self._estimate.padded_log_densities(observations)
        return as_scores(self._estimate.log_densities(observations), exact)

    def count(self, counts: list[Array], observations: Array, shares: Array) -> None:
        shares, trained = shares[:, : counts[0].shape[1]], self.counts[0].any()
        if self.components > 1:
            shares = (self._estimate.mixed(observations, shares.shape[1])[1] * shares[:, None]).reshape(len(shares), -1)
        sizes, sums, squares = (each.reshape(-1, shares.shape[1]) for each in counts)
        for rows, present in missing_patterns(observations):
            x, weights = observations[rows], shares[rows]
            if len(present) == x.shape[1] or (len(present) and not trained):
                x = x if len(present) == x.shape[1] else np.nan_to_num(x)
                moments = np.hstack([np.ones((len(x), 1)), x, self._squares(x).reshape(len(x), -1)]).T @ weights
                for target, moment in zip((sizes, sums, squares), np.split(moments, [1, 1 + len(sums)]), strict=True):
                    target += moment
            elif len(present):
                for c, weight in enumerate(weights.T):
                    filled, doubt = self._estimate.completed(x, present, c)
                    sizes[0, c] += weight.sum()
                    sums[:, c] += weight @ filled
                    squares[:, c] += weight @ (self._squares(filled) + doubt).reshape(len(x), -1)

    def has_hidden_parts(self, batches: list[Array]) -> bool:
        return self.components > 1 or any(np.ptp(np.isnan(each).view(np.int8), axis=1).any() for each in batches)

    def scattered(self, sample: Sample, random: np.random.Generator, states: bool) -> Self:
        (_, means, covariances), vectors = self._estimate, np.nan_to_num(self.encode(sample()))
        if states:
            means = cluster_centres(vectors, len(means) // self.components, random)
            means = np.tile(means, (self.components, 1))
            covariances = covariances / len(means) ** min(1, 2 / means.shape[1])
        varies = np.ptp(vectors, axis=0) > 0  # A constant must stay one.
        covariances = covariances * (varies if self._diagonal else np.outer(varies, varies))
        if self.components > 1:
            deviations = np.sqrt(covariances if self._diagonal else covariances.diagonal(axis1=1, axis2=2))
            means = means + deviations * random.normal(0, 0.5, means.shape)
        return self._having(self.counts[0].ravel(), means, covariances) if states or self.components > 1 else self

    @property
    def log_prior(self) -> float:
        if not self.prior:
            return 0.0
        covariances = self._estimate.covariances[: 1 if self.covariance == "tied" else None]
        matrices = covariances[:, :, None] * np.eye(len(self.origin)) if self._diagonal else covariances
        pooled = Gaussian(origin=self.origin, covariance=self.covariance)
        pooled = pooled.with_counts([each.sum(axis=(-2, -1), keepdims=True) for each in self.counts])
        variances = pooled._estimate.covariances[0]
        traces = np.linalg.inv(matrices).diagonal(axis1=1, axis2=2) * (
            variances if self._diagonal else variances.diagonal()
        )
        return -self.prior / 2 * float(np.linalg.slogdet(matrices)[1].sum() + traces.sum())

    @cached_property
    def _posterior(self) -> NormalWishart | None:
        """Mixtures and tied covariances keep a single estimate."""
        return (
            NormalWishart.of(self.counts, self.prior or 1)
            if self.components == 1 and self.covariance != "tied"
            else None
        )

    def averaged_scores(self, observations: Array) -> Array:
        return (
            as_scores(self._posterior.expected_logs(observations), True)
            if self._posterior
            else self.scores(observations, True)
        )

    @property
    def divergence(self) -> float:
        return self._posterior.divergence if self._posterior else -self.log_prior

    @property
    def n_parameters(self) -> int:
        size, n_states, n_rows = len(self.origin), self.counts[0].shape[-1], self.counts[0].size
        spreads = size if self._diagonal else size * (size + 1) // 2
        return n_rows * (size + 1) - n_states + spreads * (1 if self.covariance == "tied" else n_rows)

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Array:
        picks = draw(self.weights, states, random) * len(self.weights) + states
        return self.origin + self._estimate.drawn(picks, random)

    def strongest(self, n: int) -> list[list[tuple[str, float]]]:
        means = self.means if self.components == 1 else np.einsum("sk,skd->sd", self.weights, self.means)
        return [[(f"mean of dimension {d}", float(value)) for d, value in enumerate(row[:n])] for row in means]
