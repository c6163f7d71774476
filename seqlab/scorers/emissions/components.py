"""The components of Gaussian states, and what they say of vectors in which some dimensions may be missing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.native.kernel import kernel
from seqlab.native.simd import LANES, load, padded, splat, store
from seqlab.scorers.emissions.base import log


class Components(NamedTuple):
    """One row for each component of each state, component by component."""

    weights: Array
    means: Array  # from the origin
    covariances: Array  # variances only, if diagonal

    @property
    def _diagonal(self) -> bool:
        return self.covariances.ndim == 2

    def log_densities(self, vectors: Array) -> Array:
        """log (weight * density) of each component, with missing dimensions integrated out."""
        logs = np.empty((len(vectors), len(self.weights)))
        for rows, present in missing_patterns(vectors):
            if isinstance(rows, slice):
                return self.padded_log_densities(vectors)[:, : len(self.weights)]
            covariances = (
                self.covariances[:, present] if self._diagonal else self.covariances[:, present][:, :, present]
            )
            marginal = Components(self.weights, self.means[:, present], covariances)
            logs[rows] = marginal.padded_log_densities(vectors[rows][:, present])[:, : len(self.weights)]
        return logs

    def padded_log_densities(self, vectors: Array) -> Array:
        """Of vectors with nothing missing."""
        n, size = self.means.shape
        if self._diagonal:
            whitening = diagonal = self.covariances**-0.5
            centres = whitening * self.means
        else:
            matrices = np.linalg.inv(np.linalg.cholesky(self.covariances))
            whitening, diagonal = matrices[:, np.tri(size, dtype=bool)], matrices.diagonal(axis1=1, axis2=2)
            centres = np.einsum("nij,nj->ni", matrices, self.means)
        table = np.zeros((1 + size + whitening.shape[1], padded(n)))
        table[0, :n] = log(self.weights) + np.log(diagonal).sum(axis=1) - size * np.log(2 * np.pi) / 2
        table[0, n:], table[1:, :n] = -np.inf, np.vstack([-centres.T, whitening.T])
        logs = np.empty((len(vectors), padded(n)))
        _log_densities(logs, np.ascontiguousarray(vectors), table, self._diagonal)
        return logs

    def mixed(self, vectors: Array, n_states: int) -> tuple[Array, Array]:
        """Each state's log density; and (positions, components, states), each component's share of it."""
        shape = len(vectors), len(self.weights) // n_states, n_states
        logs = self.log_densities(vectors).reshape(shape).swapaxes(0, 1).copy()
        top = logs.max(axis=0)
        shares = np.exp(np.subtract(logs, top, out=logs), out=logs)
        totals = shares.sum(axis=0)
        return top + np.log(totals), (shares / totals).swapaxes(0, 1)

    def drawn(self, picks: Array, random: np.random.Generator) -> Array:
        """A vector from each of these components."""
        noise = random.standard_normal((len(picks), self.means.shape[1]))
        if self._diagonal:
            return self.means[picks] + noise * np.sqrt(self.covariances[picks])
        return self.means[picks] + np.einsum("tij,tj->ti", np.linalg.cholesky(self.covariances)[picks], noise)

    def completed(self, vectors: Array, present: Array, component: int) -> tuple[Array, Array]:
        """The expected vectors under one component, given their present dimensions, and the covariance that is left."""
        mean, covariance = self.means[component], self.covariances[component]
        matrix = np.diag(covariance) if self._diagonal else covariance
        gains = np.linalg.solve(matrix[present][:, present], matrix[present])
        doubt = matrix - matrix[:, present] @ gains
        return mean + (vectors[:, present] - mean[present]) @ gains, doubt.diagonal() if self._diagonal else doubt


def missing_patterns(vectors: Array) -> Iterator[tuple[slice | Array, Array]]:
    """Rows that have the same dimensions present, and those dimensions."""
    present = ~np.isnan(vectors)
    if present.all():
        yield slice(None), np.arange(vectors.shape[1])
        return
    patterns, of_row = np.unique(present, axis=0, return_inverse=True)
    for k, pattern in enumerate(patterns):
        yield np.flatnonzero(of_row.ravel() == k), np.flatnonzero(pattern)


@kernel(microseconds=4)
def _log_densities(logs: Array, vectors: Array, table: Array, is_diagonal: bool) -> None:
    """logs = constant - |whitening x - centre|^2 / 2. `table` has rows for the constant, -centre and the whitening."""
    size = vectors.shape[1]
    for t in range(len(logs)):
        for j in range(0, logs.shape[1], LANES):
            squares, row = splat(logs, 0), 1 + size
            for i in range(size):
                distance = load(table, 1 + i, j)
                for k in range(i if is_diagonal else 0, i + 1):
                    distance, row = distance + load(table, row, j) * vectors[t, k], row + 1
                squares = squares + distance * distance
            store(logs, t, j, load(table, 0, j) - squares * 0.5)
