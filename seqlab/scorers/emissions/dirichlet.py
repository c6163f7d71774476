"""What variational Bayes needs of a Dirichlet distribution. An outcome whose weight is 0 is impossible."""

import numpy as np
lazy from scipy import special

from seqlab.arrays import Array


def expected_logs(weights: Array, axis: int) -> Array:
    """E[log p] = digamma(weight) - digamma(total)"""
    totals = np.maximum(weights.sum(axis=axis, keepdims=True), 1e-300)
    return np.where(weights > 0, special.digamma(np.maximum(weights, 1e-300)) - special.digamma(totals), -np.inf)


def divergence(counts: Array, priors: Array, axis: int) -> float:
    """Kullback-Leibler's, of the posterior from the prior."""
    logs = np.where(priors > 0, expected_logs(counts + priors, axis), 0)
    return float((counts * logs).sum()) + _log_beta(priors, axis) - _log_beta(counts + priors, axis)


def _log_beta(weights: Array, axis: int) -> float:
    totals = weights.sum(axis=axis)
    return float(special.gammaln(weights[weights > 0]).sum() - special.gammaln(totals[totals > 0]).sum())
