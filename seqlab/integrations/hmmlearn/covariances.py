"""hmmlearn's four kinds of covariance. Sums are by component, on the first axes."""

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import OptionError

KINDS = "diag", "spherical", "full", "tied"


def is_matrix(kind: str) -> bool:
    if kind not in KINDS:
        raise OptionError(f"covariance_type is {kind!r}. Choose from {', '.join(KINDS)}.")
    return kind in ("full", "tied")


def check(covariances: Array, kind: str) -> None:
    if not is_matrix(kind):
        is_sound = bool((covariances > 0).all())
    else:
        is_square = covariances.ndim > 1 and covariances.shape[-1] == covariances.shape[-2]
        is_symmetric = is_square and np.allclose(covariances, covariances.mT)
        is_sound = bool(is_symmetric and np.linalg.eigvalsh(covariances).min() > 0)
    if not is_sound:
        raise OptionError(
            f"{kind} covars_ must be {'symmetric and positive definite' if is_matrix(kind) else 'above 0'}."
        )


def overall(rows: Array, least: float, kind: str) -> Array:
    matrix = np.atleast_2d(np.cov(rows.T, ddof=int(len(rows) > 1))) + least * np.eye(rows.shape[1])
    return matrix if is_matrix(kind) else matrix.diagonal() if kind == "diag" else np.array(matrix.diagonal().mean())


def floored(covariances: Array, kind: str, earlier: Array) -> Array:
    """A component that has shrunk onto too few points keeps its earlier spread, where hmmlearn would give NaN."""
    if not is_matrix(kind):
        return np.where(covariances > 1e-10 * earlier, covariances, earlier)
    values = np.linalg.eigvalsh(covariances)
    return np.where((values[..., 0] > 1e-12 * np.abs(values[..., -1]))[..., None, None], covariances, earlier)


def as_matrices(covariances: Array) -> Array:
    return covariances[..., None] * np.eye(covariances.shape[1]) if covariances.ndim == 2 else covariances.copy()


def squared(vectors: Array, kind: str) -> Array:
    return vectors[..., None] * vectors[..., None, :] if is_matrix(kind) else vectors**2


def moments(rows: Array, shares: Array, count: int, kind: str) -> list[Array]:
    """The weight, the sum and the sum of squares of the first `count` columns of shares."""
    sizes, sums = (np.ones(len(rows)) @ shares)[:count], (shares.T @ rows)[:count]
    if not is_matrix(kind):
        return [sizes, sums, (shares.T @ rows**2)[:count]]
    columns = np.ascontiguousarray(rows.T)
    return [sizes, sums, np.stack([(columns * each) @ rows for each in np.ascontiguousarray(shares.T[:count])])]


def scatter(sizes: Array, sums: Array, squares: Array, means: Array) -> Array:
    """The sum of squares about the means."""
    if squares.ndim == sums.ndim:
        return squares - 2 * means * sums + sizes[..., None] * means**2
    mixed = sums[..., None] * means[..., None, :]
    return squares - mixed - mixed.mT + sizes[..., None, None] * squared(means, "full")


def n_free(kind: str, size: int, n_components: int, n_tied: int) -> int:
    each = size * (size + 1) // 2 if is_matrix(kind) else size if kind == "diag" else 1
    return each * (n_tied if kind == "tied" else n_components)
