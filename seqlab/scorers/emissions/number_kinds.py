"""Tells from the data whether numbers are marks, counts, measurements or the ids of symbols."""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.scorers.emissions import Bernoulli, Categorical, Emissions, Gaussian, NegativeBinomial
from seqlab.scorers.emissions.numbers import stacked

MOST_FACES = 12  # So few different numbers are taken for symbols, as those of a die are.
ENOUGH = 100  # So many floats that are all whole are no accident.
SAMPLE = 1_000_000


def suited_to_numbers(sequences: list[Any], token: Any) -> Emissions:
    """`token` is the first that is not missing."""
    everything, kind = stacked(sequences, 0), np.asarray(token).dtype.kind
    rows, values = everything[:SAMPLE], everything[~np.isnan(everything)]
    if not len(values) or (values != np.floor(values)).any() or (kind == "f" and len(values) < ENOUGH):
        return Gaussian()
    has_floats = kind == "f" or any(float in set(map(type, each)) for each in sequences if isinstance(each, list))
    may_be_symbols = rows.shape[1] == 1 and kind != "b" and not has_floats
    if may_be_symbols and not _are_amounts(values[:SAMPLE]):
        return Categorical()
    if values.min() >= 0 and values.max() <= 1:
        return Bernoulli()
    is_clear = values.min() >= 0 and len(values) >= ENOUGH and not any(map(_is_too_steady, rows.T))
    return NegativeBinomial() if is_clear else Gaussian()


def _are_amounts(values: Array) -> bool:
    """Neighbouring amounts are about equally common. They also persist, or else have a peak between two thin tails."""
    distinct, ranks = np.unique(values, return_inverse=True)
    if len(distinct) <= MOST_FACES or len(values) < ENOUGH:
        return False
    seen = np.bincount(np.minimum(values - distinct[0], SAMPLE).astype(np.int64))[1:-1]  # An end may have a spike.
    noise = 2 * np.sqrt(np.convolve(seen, [1, 4, 1], "valid"))
    if np.maximum(np.abs(np.diff(seen, 2)) - noise, 0).sum() > 0.25 * seen.sum():
        return False
    bins = np.convolve(seen, np.ones(1 + min(len(seen) // 40, 1000)), "valid")
    return bool(np.corrcoef(ranks[1:], ranks[:-1])[0, 1] > 0.15 or max(bins[0], bins[-1]) < bins.max() / 2)


def _is_too_steady(column: Array) -> bool:
    """The root of a count has a variance of a quarter or more, so its steps have a mean size of 0.56 or more."""
    known = column[~np.isnan(column)]
    return bool(len(known) > 1 and np.quantile(known, 0.1) > 5 and np.abs(np.diff(np.sqrt(known))).mean() < 0.4)
