"""A discriminative model of a site: logistic regression on the short words in a wide window around it.

Its weights come in groups, from single bases at exact places to long words anywhere in a broad band. They add up to one
table of five-base words, so that scoring a site costs one look-up a position.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote.sites import FLANK, centres, window_scores
from seqlab.native.kernel import kernel, unsigned
from seqlab.training.lbfgs import lbfgs

WORD = 5
SHAPE = 2 * FLANK, 4**WORD + 1
ITERATIONS = 40


class _Group(NamedTuple):
    bases: int  # in a word
    band: int  # positions that share a weight
    spread: float  # of the prior of its weights, at the site
    reach: float  # positions over which that falls by a factor of e

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return 2 * FLANK // self.band, 1, 4**self.bases, 1

    @property
    def spreads(self) -> Array:
        middles = np.arange(-FLANK, FLANK, self.band) + (self.band + self.bases - 1) / 2
        return (self.spread * np.exp(-np.abs(middles) / self.reach)).reshape(-1, 1, 1, 1).astype(np.float32)


GROUPS = [
    _Group(1, 1, 0.5, 12),
    _Group(2, 1, 0.25, 10),
    _Group(3, 1, 0.2, 8),
    _Group(5, 1, 0.2, 4),
    _Group(1, 4, 0.05, 100),
    _Group(3, 4, 0.05, 40),
    _Group(3, 16, 0.05, 100),
    _Group(4, 8, 0.05, 60),
    _Group(5, 16, 0.05, 60),
    _Group(5, 80, 0.07, 100),
]


def regression_table(true: Array, decoys: Array) -> Array:
    """From the windows of true sites and of others. A site's score is the log odds, as if both were equally common."""
    words, positions = centres(np.concatenate([true, decoys]))
    signs = np.repeat(np.array([1, -1], np.float32), [len(true), len(decoys)])
    prior_odds = np.log((len(true) + 1) / (len(decoys) + 1))
    sizes = [int(np.prod(group.shape)) for group in GROUPS]
    weights = np.zeros(sum(sizes), np.float32)
    parts = np.split(weights, np.cumsum(sizes)[:-1])

    def objective() -> tuple[float, Array]:
        margins = signs * (window_scores(words, positions, _folded(parts), -FLANK) + prior_odds)
        losses = np.logaddexp(0, -margins)
        by_table = np.zeros(SHAPE, np.float32)
        _add_to_windows((signs * np.expm1(-losses)).astype(np.float32), words.reshape(-1, 2 * FLANK), by_table)
        return float(losses.sum(dtype=float)), _unfolded(by_table)

    seen = [(len(true) + 1) * 0.2 * g.band / 4**g.bases * np.broadcast_to(g.spreads**2, g.shape) for g in GROUPS]
    curvatures = np.concatenate(seen, axis=None) + 1e-9
    deque(lbfgs(objective, weights, curvatures, 0, 0.5, ITERATIONS, 1e-3), maxlen=0)
    return _folded(parts)


def _folded(parts: list[Array]) -> Array:
    table = np.zeros((2 * FLANK, 1), np.float32)
    for group, part in sorted(zip(GROUPS, parts, strict=True), key=lambda pair: pair[0].bases):
        table = table.repeat(4**group.bases // table.shape[1], axis=1)
        table += (part.reshape(group.shape) * group.spreads).reshape(-1, table.shape[1]).repeat(group.band, axis=0)
    return np.pad(table, ((0, 0), (0, 1)))


def _unfolded(by_table: Array) -> Array:
    by_length = {WORD: by_table[:, :-1]}
    for bases in reversed(range(1, WORD)):
        by_length[bases] = np.sum([by_length[bases + 1][:, base::4] for base in range(4)], axis=0)
    sums = (by_length[g.bases].reshape(-1, g.band, 4**g.bases).sum(axis=1).reshape(g.shape) * g.spreads for g in GROUPS)
    return np.concatenate(list(sums), axis=None)


@kernel()
def _add_to_windows(amounts: Array, rows: Array, table: Array) -> None:
    for site in range(len(rows)):
        if abs(amounts[site]) > 1e-4:  # Most decoys are far from the boundary.
            for k in range(rows.shape[1]):
                table[k, unsigned(rows[site, k] >> 2)] += amounts[site]
