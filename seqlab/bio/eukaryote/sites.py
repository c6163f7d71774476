"""Where an exon may begin or end, and the models of the bases around such a site."""

from functools import cache
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import codes
from seqlab.bio.dna import CODONS, EDGE, N_TRIPLETS
from seqlab.bio.eukaryote.stretches import NO_WORD, Stretch
from seqlab.native.kernel import kernel, unsigned

# A site is the boundary of an exon. The last two kinds are where the sequence ends or has a gap.
START, ACCEPTOR, DONOR, STOP, CUT_IN, CUT_OUT = range(6)
SIGNALS = START, ACCEPTOR, DONOR, STOP
FLANK = 80  # Positions on either side of a site that a model may see.
MOTIFS = (-12, 4), (-44, 1), (-5, 5), (-3, 4)  # For each signal, where the triplets of its motif start.
SMOOTHING = 30  # Sightings that a shorter context counts for.
POOLED = -8  # Before this, an acceptor's neighbouring positions are counted together, as a branch point moves about.


class Sites(NamedTuple):
    positions: Array
    kinds: Array
    scores: Array

    def only(self, picks: Array) -> Sites:
        return Sites(*(column[picks] for column in self))


def signal_positions(stretch: Stretch, table: int) -> list[Array]:
    """Every ATG, AG, GT or GC, and stop codon."""
    flags = stretch.of_hexamers(_signal_flags(table))
    places = np.flatnonzero(flags != 0)
    found = flags[places]
    return [places[found & (1 << kind) != 0] + 3 for kind in SIGNALS]


def cut_positions(stretch: Stretch) -> list[Array]:
    changes = np.flatnonzero(np.diff(stretch.triplets == EDGE)) + 1
    return [changes[0::2], changes[1::2] + 2]


@cache
def _signal_flags(table: int) -> Array:
    """A bit for each signal, by the triplets before and after a boundary."""
    flags = np.zeros((N_TRIPLETS, N_TRIPLETS), np.uint8)
    flags[:, CODONS.index("ATG")] |= 1 << START
    flags[[k for k, codon in enumerate(CODONS) if codon[1:] == "AG"], :64] |= 1 << ACCEPTOR
    flags[:64, [k for k, codon in enumerate(CODONS) if codon[:2] in ("GT", "GC")]] |= 1 << DONOR
    flags[codes.genetic_code(table).roles == codes.STOP] |= 1 << STOP
    return flags


def windows(stretch: Stretch, positions: Array) -> Array:
    """The words around each site, as a row."""
    return np.lib.stride_tricks.sliding_window_view(stretch.words, 2 * FLANK)[positions - FLANK]


def centres(rows: Array) -> tuple[Array, Array]:
    """Windows as words end to end, and the places of their sites."""
    return rows.ravel(), np.arange(FLANK, rows.size, 2 * FLANK)


def motif_table(kind: int, true: Array, decoys: Array) -> Array:
    """[position, triplet]: log odds of its last base, in chains of order 2 for true sites and for the others."""
    true_chain, decoy_chain = (_chain(kind, rows) for rows in (true, decoys))
    return np.pad(np.log(true_chain / decoy_chain), ((0, 0), (0, 1))).astype(np.float32)


def _chain(kind: int, rows: Array) -> Array:
    first, last = MOTIFS[kind]
    triplets = rows[:, FLANK + first : FLANK + last].T >> 6
    counts = np.array([np.bincount(column, minlength=65)[:64] for column in triplets], float)
    if kind == ACCEPTOR:
        n_pooled = POOLED - first
        nearness = np.maximum(0, 1 - np.abs(np.subtract.outer(range(n_pooled), range(n_pooled))) / 3)
        counts[:n_pooled] = nearness @ counts[:n_pooled]
    return interpolated(counts.reshape(-1, 4, 4, 4), SMOOTHING).reshape(-1, 64)


def interpolated(counts: Array, smoothing: float) -> Array:
    """P(base | the bases before), from counts [chain, base, ..., base]. Each order is smoothed by the one below."""
    shorter = interpolated(counts.sum(axis=1), smoothing)[:, None] if counts.ndim > 2 else 0.25
    weight = smoothing if counts.ndim > 2 else 2
    return (counts + weight * shorter) / (counts.sum(axis=-1, keepdims=True) + weight)


def window_scores(words: Array, positions: Array, table: Array, first: int) -> Array:
    """The sums of table[k, the first bases of the word at position + first + k]. The table's width says how many."""
    scores, shift = np.empty(len(positions), np.float32), (NO_WORD // (table.shape[1] - 1)).bit_length() - 1
    _sum_windows(positions + first, words, table, shift, scores)
    return scores


@kernel()
def _sum_windows(firsts: Array, words: Array, table: Array, shift: int, scores: Array) -> None:
    for site in range(len(firsts)):
        total = 0.0
        for k in range(len(table)):
            total += table[k, unsigned(words[unsigned(firsts[site] + k)] >> shift)]
        scores[site] = total
