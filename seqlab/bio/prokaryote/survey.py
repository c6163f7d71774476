"""What each contig's composition says: its GC content, its genetic code, and a signature of its genome."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import MYCOPLASMA
from seqlab.bio.dna import MIRRORED, triplets_of
from seqlab.bio.prokaryote.detection import (
    AT_RICH,
    CODES,
    LONGEST,
    RARITY,
    RARITY_FOR_READ,
    RARITY_IF_AT_RICH,
    CodeDetector,
)
from seqlab.bio.strands import Strands
from seqlab.data.genomes import Genome
from seqlab.native.kernel import kernel, unsigned

SHORTEST_SIGNED = 500  # Bases that a signature needs.
LONGEST_SIGNED = 1_000_000  # From the middle of a contig.
# The reverse complement of each word of four bases.
_MIRRORED_WORDS = (3 - np.arange(256) % 4) * 64 + MIRRORED[np.arange(256) // 4]


class Survey(NamedTuple):
    """Each has a row for every contig."""

    lengths: Array
    gc: Array
    code_odds: Array  # as `CodeDetector.odds` gives them
    mitochondrial_odds: Array
    signed: Array  # the contigs that are long enough to have `words`
    words: Array  # for those: the counts of each word of four bases, on both strands

    @classmethod
    def of(cls, genome: Genome, detector: CodeDetector) -> Survey:
        strands = Strands(genome)
        gc, signed = strands.gc_of_contigs(), np.flatnonzero(strands.lengths >= SHORTEST_SIGNED)
        words = np.zeros((len(signed), 256), np.int32)
        code_odds, mitochondrial_odds = np.zeros((len(gc), len(CODES))), np.zeros(len(gc))
        if len(signed):
            triplets = triplets_of(strands.bases)
            _count_words(triplets, *(ends[signed] for ends in strands.middles(LONGEST_SIGNED)), words)
            firsts, lasts = (ends[signed] for ends in strands.middles(LONGEST))
            code_odds[signed], mitochondrial_odds[signed] = detector.odds(triplets, firsts, lasts, gc[signed])
        if (are_doubtful := (strands.lengths < SHORTEST_SIGNED) & (gc < AT_RICH)).any():
            reads = Strands(genome.only(compress(strands.names, are_doubtful)))
            code_odds[are_doubtful, CODES.index(MYCOPLASMA)] = detector.odds_of_reads(reads)
        return cls(strands.lengths, gc, code_odds, mitochondrial_odds, signed, words + words[:, _MIRRORED_WORDS])

    @property
    def lanes(self) -> Array:
        """The place among CODES of each contig's own code."""
        odds, lane = self.code_odds - RARITY, CODES.index(MYCOPLASMA)
        rarity = np.where(self.lengths < SHORTEST_SIGNED, RARITY_FOR_READ, RARITY_IF_AT_RICH)
        odds[:, lane] = self.code_odds[:, lane] - np.where(self.gc < AT_RICH, rarity, RARITY[lane])
        return odds.argmax(axis=1)


@kernel()
def _count_words(triplets: Array, firsts: Array, lasts: Array, words: Array) -> None:
    for contig in range(len(firsts)):
        for t in range(firsts[contig], lasts[contig] - 3):
            here, following = triplets[unsigned(t)], triplets[unsigned(t + 1)]
            if here < 64 and following < 64:
                words[contig, unsigned(here * 4 + following % 4)] += 1
