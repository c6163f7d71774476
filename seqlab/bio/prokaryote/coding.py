"""Markov models of a genome's DNA: p(triplet | the triplet before) in genes, in their shadows and between them.

A shadow is a gene read in one of its five wrong frames.
"""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import BACTERIAL, STOP, GeneticCode, genetic_code
from seqlab.bio.dna import GC_COUNTS, MIRRORED, N_TRIPLETS
from seqlab.bio.orfs import Candidates
from seqlab.native.kernel import kernel, unsigned
from seqlab.native.simd import LANES, load, padded, splat, store

# The lanes of a table of log odds against intergenic DNA.
IN_FRAME, SHADOWS, BY_CODON = 0, slice(1, 6), 6
FLANK = 24  # Codons.
GC_LEVELS = np.linspace(0.22, 0.76, LANES - 1)
# How many triplets the broader estimate is worth against: the genome's own, those after a base, those after a triplet.
_PRIORS = 3000.0, 3000.0, 3000.0


class CodonPrior(NamedTuple):
    """Codon usage in general: log p(codon) = base + slope * logit(GC content), up to a constant."""

    base: Array
    slope: Array

    @classmethod
    def learn(cls, genes: Array) -> CodonPrior:
        """By least squares, from rows of codon counts: each for the genes of one genome and one GC content."""
        shares = (genes + 1) / (genes + 1).sum(axis=1, keepdims=True)
        odds = _logit(shares @ GC_COUNTS.mean(axis=1))
        # Genomes alike in GC say little about slopes, which then stay near what the codons' own G and C suggest.
        suggested = (GC_COUNTS - 0.5) @ [0.7, 0.4, 1.9]
        residuals = np.log(shares) - np.outer(odds, suggested)
        residuals -= np.median(residuals, axis=1, keepdims=True)
        centred = odds - odds.mean()
        slope = centred @ residuals / (centred @ centred + 0.05 * len(odds))
        return cls(residuals.mean(axis=0) - slope * odds.mean(), suggested + slope)

    def usage(self, gc: Array, code: GeneticCode) -> Array:
        """A row of probabilities for each GC content."""
        logs = self.base + np.outer(_logit(gc), self.slope)
        standard = genetic_code(BACTERIAL).amino_acids[:64]
        for codon in np.flatnonzero((standard != code.amino_acids[:64]) & (code.roles[:64] != STOP)):
            logs[:, codon] = logs[:, standard == code.amino_acids[codon]].mean(axis=1)
        return _shares(np.exp(logs) * np.where(code.roles[:64] == STOP, 1e-3, 1))

    def scores(self, triplets: Array, candidates: Candidates, code: GeneticCode) -> tuple[Array, Array]:
        """Log odds against random DNA, both at the GC content of each reading frame; and that content.

        They suit genes from elsewhere, which the genome's own models reject.
        """
        lanes = np.vstack([np.log(self.usage(GC_LEVELS, code) / random_triplets(GC_LEVELS)), GC_COUNTS.mean(axis=1)])
        sums = sum_along(triplets, candidates, lane_table(lanes[:, None]))
        gc = (sums[:, -1] / (candidates.lasts - candidates.firsts - 6) * 3)[candidates.longest]
        place = np.clip((gc - GC_LEVELS[0]) / (GC_LEVELS[1] - GC_LEVELS[0]), 0, len(GC_LEVELS) - 1.001)
        below = place.astype(np.int64) + LANES * np.arange(len(gc))
        lower, upper = sums.take(below), sums.take(below + 1)
        return (lower + (upper - lower) * (place % 1)).astype(np.float32), gc.astype(np.float32)


def random_triplets(gc: Array) -> Array:
    count = GC_COUNTS.sum(axis=1)
    return (gc[:, None] / 2) ** count * ((1 - gc[:, None]) / 2) ** (3 - count)


def stop_rate(gc: float, code: GeneticCode) -> float:
    """The share of stops among the triplets of random DNA."""
    return float(random_triplets(np.array([gc]))[0] @ (code.roles[:64] == STOP))


def count_pairs(triplets: Array, firsts: Array, lasts: Array, period: int) -> Array:
    """(position modulo the period, triplet, next triplet) within stretches."""
    counts = np.zeros((period, N_TRIPLETS, N_TRIPLETS), np.int32)
    _count_pairs(triplets, firsts, lasts, counts)
    return counts[:, :64, :64]


@kernel()
def _count_pairs(triplets: Array, firsts: Array, lasts: Array, counts: Array) -> None:
    for k in range(len(firsts)):
        for phase in range(len(counts)):
            for t in range(firsts[k] + phase, lasts[k] - 5, len(counts)):
                counts[phase, triplets[unsigned(t)], triplets[unsigned(t + 3)]] += 1


class CodingModels(NamedTuple):
    odds: Array  # (lanes, triplet, next triplet)
    codons: Array  # probabilities in genes
    intergenic: Array

    @classmethod
    def estimate(cls, counts: Array, usage: Array, gc: float) -> CodingModels:
        """From pairs in the three frames of genes and between them. The fewer there are, the more `usage` counts."""
        bases = usage.reshape(4, 4, 4)
        shifted = (
            np.outer(bases.sum(axis=0), bases.sum(axis=(1, 2))),
            np.outer(bases.sum(axis=(0, 1)), bases.sum(axis=2)),
        )
        expected = np.stack([usage, *map(np.ravel, shifted), random_triplets(np.array([gc]))[0]])
        mirrored = counts[:, MIRRORED][:, :, MIRRORED].transpose(0, 2, 1)
        pairs = np.concatenate([counts[:3], mirrored[:3], counts[3:] + mirrored[3:]], dtype=np.float32)
        expected = np.concatenate([expected[:3], expected[:3, MIRRORED], expected[3:]], dtype=np.float32)
        after_base = pairs.reshape(-1, 16, 4, 64).sum(axis=1)
        alone = _shares(after_base.sum(axis=1) + _PRIORS[0] * expected)
        after_base = _shares(after_base + _PRIORS[1] * alone[:, None])
        logs = np.log(_shares(pairs + _PRIORS[2] * np.tile(after_base, (1, 16, 1))))
        odds = logs - logs[-1]
        odds[BY_CODON] = np.log(alone[0] / alone[-1])
        return cls(odds, alone[0], alone[-1])


def lane_table(odds: Array) -> Array:
    """From (lane, codon, next codon) to (vector, pair of triplets, lane). Other triplets score 0."""
    table = np.zeros((padded(len(odds)), N_TRIPLETS, N_TRIPLETS), np.float32)
    table[: len(odds), :64, :64] = odds
    return table.reshape(-1, LANES, N_TRIPLETS**2).transpose(0, 2, 1).copy()


def sum_along(triplets: Array, candidates: Candidates, table: Array) -> Array:
    """For each candidate and lane of a `lane_table`, the sum over its codons between the first and the last."""
    sums = np.empty((len(candidates.firsts), len(table) * LANES), np.float32)
    for k, vectors in enumerate(table):
        _sum_along(triplets, candidates.firsts, candidates.lasts, vectors, sums, k * LANES)
    return sums


@kernel()
def _sum_along(triplets: Array, firsts: Array, lasts: Array, table: Array, sums: Array, column: int) -> None:
    running, reached = splat(table, 0), 0
    for k in range(len(firsts)):
        if k == 0 or lasts[k] != lasts[k - 1]:
            running, reached = splat(table, 0), lasts[k] - 6
        while reached > firsts[k]:
            pair = triplets[unsigned(reached - 3)] * N_TRIPLETS + triplets[unsigned(reached)]
            running, reached = running + load(table, pair, 0), reached - 3
        store(sums, k, column, running)


def flank_odds(triplets: Array, firsts: Array, table: Array) -> Array:
    """(frame, place): the log odds that the FLANK codons from each place on are coding, by a `lane_table`."""
    odds = np.empty((3, len(firsts)), np.float32)
    _sum_flanks(triplets, firsts, table[0, :, IN_FRAME].copy(), odds)
    return odds


@kernel()
def _sum_flanks(triplets: Array, firsts: Array, table: Array, odds: Array) -> None:
    for k in range(len(firsts)):
        for frame in range(3):
            total = np.float32(0)
            for t in range(firsts[k] + frame, firsts[k] + frame + 3 * FLANK, 3):
                total += table[unsigned(triplets[unsigned(t)] * N_TRIPLETS + triplets[unsigned(t + 3)])]
            odds[frame, k] = total


def _shares(counts: Array) -> Array:
    return counts / counts.sum(axis=-1, keepdims=True)


def _logit(gc: Array) -> Array:
    return np.log(gc / (1 - gc))
