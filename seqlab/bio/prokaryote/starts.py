"""What marks a start: its codon, a ribosome-binding site, and the triplets around it.

Those triplets also catch the promoter of a gene that has no leader, as many have in archaea.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.dna import CODONS, N_TRIPLETS
from seqlab.bio.orfs import Candidates
from seqlab.bio.prokaryote.coding import CodingModels
from seqlab.native.kernel import kernel, unsigned

SITE = "AAGGAGGTG"  # It pairs with the 3' end of 16S rRNA.
N_STRENGTHS = 12
SITE_OFFSETS = np.arange(-23, -8)
UPSTREAM, DOWNSTREAM = np.arange(-45, -2), np.arange(3, 48, 3)
# A start's context is a row: the site's strength at each of its offsets, and the triplet at each of these.
_OFFSETS = np.concatenate([[0], UPSTREAM, DOWNSTREAM])
_SITES, _CODON = len(SITE_OFFSETS), len(SITE_OFFSETS)
_BANDS = np.append(0, _SITES + np.array([0, 1, 1 + (UPSTREAM < -20).sum(), 1 + len(UPSTREAM), len(_OFFSETS)]))
CONTEXT = int(_BANDS[-1])
N_SIGNALS = len(_BANDS) - 1  # the site, the codon, far upstream, near upstream, downstream
# How many starts the general estimate is worth against the genome's own.
_BUNDLED_PRIOR, _POSITION_PRIOR = 150.0, 1500.0
USUAL_SHARE, _SHARE_PRIOR, _SHARPNESS = 0.8, 100.0, 3
_NEWTON_STEPS = 3


def contexts_of(triplets: Array, firsts: Array) -> Array:
    contexts = np.empty((len(firsts), CONTEXT), np.uint8)
    _read_contexts(triplets, firsts, SITE_OFFSETS, _strengths(), _OFFSETS, contexts)
    return contexts


@cache
def _strengths() -> Array:
    """For three triplets, how well their best stretch pairs with the rRNA. A pair of G and C counts most."""
    bases = np.array([list(codon) for codon in [*CODONS, "NNN", "NNN"]])
    running = best = np.zeros((1, 1, 1), np.int8)
    for place, wanted in enumerate(SITE):
        found = bases[:, place % 3]
        gains = np.where(found == wanted, 3 if wanted == "G" else 2, np.where((found == "G") & (wanted == "A"), 0, -4))
        running = np.maximum(running + gains.astype(np.int8).reshape(-1, *[1] * (2 - place // 3)), 0)
        best = np.maximum(best, running)
    return np.array([0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, 5, 5, 6, 7, 8, 9, 9, 10, 10, 11, 11, 11, 11], np.uint8)[best]


@kernel()
def _read_contexts(
    triplets: Array, firsts: Array, site_offsets: Array, strengths: Array, offsets: Array, contexts: Array
) -> None:
    for k in range(len(firsts)):
        for column in range(len(site_offsets)):
            t = firsts[k] + site_offsets[column]
            first, second, third = triplets[unsigned(t)], triplets[unsigned(t + 3)], triplets[unsigned(t + 6)]
            contexts[k, column] = strengths[first, second, third]
        for column in range(len(offsets)):
            contexts[k, unsigned(_SITES + column)] = triplets[unsigned(firsts[k] + offsets[column])]


def _tally(contexts: Array, weights: Array, width: int) -> Array:
    """(column, value). There is a weight for each row, or for each entry."""
    cells = contexts + width * np.arange(contexts.shape[1])
    totals = np.bincount(cells.ravel(), np.broadcast_to(weights, cells.shape).ravel(), cells.shape[1] * width)
    return totals.reshape(-1, width).astype(np.float64)


class Background(NamedTuple):
    """Of all candidates, most of which are no genes."""

    strengths: Array
    codons: Array

    @classmethod
    def of(cls, contexts: Array) -> Background:
        strengths = np.bincount(contexts[:, :_SITES:4].ravel(), minlength=N_STRENGTHS) + 500 * 0.5 ** np.arange(
            N_STRENGTHS
        )
        codons = np.bincount(contexts[:, _CODON], minlength=N_TRIPLETS) + 30.0
        return cls(strengths / strengths.sum(), codons / (len(contexts) + 90))


class StartUsage(NamedTuple):
    """Probabilities among true starts."""

    sites: Array  # (offset, strength) of the one site that a start has
    codons: Array

    @classmethod
    def vague(cls) -> StartUsage:
        return cls(np.full((_SITES, N_STRENGTHS), 1 / _SITES / N_STRENGTHS), np.full(N_TRIPLETS, 1 / N_TRIPLETS))

    def adapted(self, contexts: Array, weights: Array, background: Background, rounds: int = 3) -> StartUsage:
        """To starts with these weights, by expectation-maximisation over where the site lies."""
        sites, total = self.sites, weights.sum() + _BUNDLED_PRIOR
        codons = (np.bincount(contexts[:, _CODON], weights, N_TRIPLETS) + _BUNDLED_PRIOR * self.codons) / total
        if len(contexts) == 0:
            return StartUsage(sites, codons)
        for _ in range(rounds):
            odds = (sites / background.strengths)[np.arange(_SITES), contexts[:, :_SITES]]
            counts = _tally(contexts[:, :_SITES], odds * (weights / odds.sum(axis=1))[:, None], N_STRENGTHS)
            apart = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
            sites = ((counts + apart) / 2 + _BUNDLED_PRIOR * self.sites) / total
        return StartUsage(sites, codons)


def signal_table(
    usage: StartUsage, contexts: Array, weights: Array, background: Background, models: CodingModels
) -> Array:
    """(column of a context, its value): odds for the site, which add up over its offsets, and else log odds."""
    table = np.zeros((CONTEXT, N_TRIPLETS), np.float32)
    table[:_SITES, :N_STRENGTHS] = usage.sites / background.strengths
    table[_CODON] = np.log(usage.codons / background.codons)
    counts = _tally(contexts[:, _CODON + 1 :], weights[:, None], N_TRIPLETS)[:, :64]
    for rows, offsets, expected, overlap in (
        (slice(len(UPSTREAM)), UPSTREAM, models.intergenic, 3),
        (slice(len(UPSTREAM), None), DOWNSTREAM, models.codons, 1),
    ):
        # A signal's place is less exact the further it is from the start, so neighbouring offsets share their counts.
        blur = np.exp(-0.5 * ((offsets[:, None] - offsets) / (0.06 * np.abs(offsets[:, None]) * (4 - overlap))) ** 2)
        pooled = blur @ counts[rows] + _POSITION_PRIOR * expected
        table[_CODON + 1 :][rows, :64] = np.log(pooled / pooled.sum(axis=1, keepdims=True) / expected) / overlap
    return table


def signal_scores(contexts: Array, table: Array) -> Array:
    """(signal, candidate), in log odds."""
    scores = np.empty((N_SIGNALS, len(contexts)), np.float32)
    _sum_bands(contexts, table, _BANDS, scores)
    np.log(scores[0], out=scores[0])
    return scores


@kernel()
def _sum_bands(contexts: Array, table: Array, bands: Array, scores: Array) -> None:
    for k in range(len(contexts)):
        for band in range(len(bands) - 1):
            total = np.float32(0)
            for column in range(bands[band], bands[band + 1]):
                total += table[unsigned(column), contexts[k, unsigned(column)]]
            scores[band, k] = total


def signal_shares(signals: Array, candidates: Candidates, marginals: Array) -> Array:
    """How much each signal counts. They repeat one another to a degree that differs between genomes.

    Newton's method fits a softmax over the starts of each gene to the likeliest ones.
    """
    shares, wanted = np.full(N_SIGNALS, USUAL_SHARE), marginals**_SHARPNESS
    if len(marginals) == 0:
        return shares.astype(np.float32)
    wanted /= candidates.over_frames(np.add, wanted)
    for _ in range(_NEWTON_STEPS):
        chances = np.exp(np.clip(shares @ signals, -60, 60))
        chances /= candidates.over_frames(np.add, chances)
        centred = signals - candidates.over_frames(np.add, signals * chances)
        curvature = (centred * chances) @ centred.T + _SHARE_PRIOR * np.eye(N_SIGNALS)
        step = np.linalg.solve(curvature, centred @ wanted - _SHARE_PRIOR * (shares - USUAL_SHARE))
        shares += np.clip(step, -0.3, 0.3)
    return shares.astype(np.float32)
