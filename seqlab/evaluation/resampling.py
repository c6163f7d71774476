"""How far a score would move on other test data.

A score is 2 right / (wanted + found), which is F1 and, where those two are equal, accuracy. `units` has a row of the
three counts for each part of the test data that is independent of the others, such as a sentence.
"""

import numpy as np

from seqlab.arrays import Array

DRAWS = 2000
MOST_UNITS = 2500  # More are joined with their neighbours.


def score_of(counts: Array) -> Array:
    return 2 * counts[..., 0] / np.maximum(1, counts[..., 1] + counts[..., 2])


def interval(units: Array) -> list[float]:
    """95%, by the percentile bootstrap."""
    blocks = _blocks(units[units.any(axis=1)] if units.any() else units)
    picks = np.random.default_rng(0).integers(len(blocks), size=(DRAWS, len(blocks)), dtype=np.int16)
    sums = np.array([np.bincount(row, minlength=len(blocks)) @ blocks for row in picks])
    return np.quantile(score_of(sums), [0.025, 0.975]).tolist()


def paired_test(first: Array, second: Array) -> float:
    """The chance of so great a difference if the two systems were alike, by swapping their units at random."""
    changes = _blocks(second - first)
    changes = changes[changes.any(axis=1)]
    swapped = np.random.default_rng(0).integers(2, size=(DRAWS, len(changes)), dtype=np.int8) @ changes
    totals = first.sum(axis=0), second.sum(axis=0)
    differences = np.abs(score_of(totals[0] + swapped) - score_of(totals[1] - swapped))
    return (1 + int((differences >= abs(score_of(totals[0]) - score_of(totals[1])) - 1e-12).sum())) / (1 + DRAWS)


def _blocks(units: Array) -> Array:
    starts = np.linspace(0, len(units), min(len(units), MOST_UNITS), endpoint=False).astype(np.int64)
    return np.add.reduceat(units, starts).astype(np.float64)
