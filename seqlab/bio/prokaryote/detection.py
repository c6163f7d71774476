"""Which genetic code a contig has, by the odds of its best genes under each."""

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import BACTERIAL, MYCOPLASMA, STOP, GeneticCode, genetic_code, standard_synonyms
from seqlab.bio.dna import EDGE, GC_COUNTS, MIRRORED, N_TRIPLETS
from seqlab.bio.orfs import Candidates
from seqlab.bio.prokaryote.coding import CodonPrior, random_triplets
from seqlab.bio.prokaryote.codon_network import CodonNetwork
from seqlab.bio.strands import Strands, forward_spans
from seqlab.native.kernel import kernel, unsigned
from seqlab.native.simd import LANES, load, maximum, splat, store

# The lanes. TGA is tryptophan in code 4 and glycine in code 25, and TAG is glutamine in code 15.
CODES = BACTERIAL, MYCOPLASMA, 15, 25
MITOCHONDRIAL = 2, 5  # Those of vertebrates and of other animals.
RARITY = np.array([0, 8, 12, 24])  # The log odds by which each of the CODES must win.
# Below this GC content code 4 is common. There it must win by only so much: for a contig, and for a read.
AT_RICH, RARITY_IF_AT_RICH, RARITY_FOR_READ = 0.38, 3.0, 0.1
GENE_COST = 8.0
LONGEST = 100_000  # So many bases, from the middle of a contig, settle it.
GC_LEVELS = np.linspace(0.2, 0.76, 15)
_NEVER = -1e6
# The few proteins of an animal's mitochondrion all lie in membranes. Their amino acids, in per cent:
_MEMBRANE = {"L": 16, "I": 8.5, "S": 8.5, "T": 7, "F": 7, "A": 6.5, "G": 6, "M": 5.5, "V": 5, "P": 4.7, "N": 4.3}
_MEMBRANE |= {"Y": 3.7, "W": 2.7, "K": 2.4, "H": 2.4, "E": 2.4, "Q": 2.2, "D": 1.8, "R": 1.7, "C": 0.9}


class CodeDetector:
    def __init__(self, prior: CodonPrior, network: CodonNetwork | None) -> None:
        self._network = network
        # (GC level; reading on or stopping, on each strand; triplet; lane)
        tables = np.full((len(GC_LEVELS), 4, N_TRIPLETS, LANES), _NEVER, np.float32)
        for lane, code in enumerate(map(genetic_code, [*CODES, *MITOCHONDRIAL])):
            is_stop = code.roles[:64] == STOP
            usage = _membrane_usage(code) if code.number in MITOCHONDRIAL else _usage(prior, code)
            chance = random_triplets(GC_LEVELS)
            reading = np.where(is_stop, _NEVER, np.log(np.maximum(usage, 1e-9) / chance))
            stopping = np.where(is_stop, -np.log(chance[:, is_stop].sum(axis=1, keepdims=True) * 20), _NEVER)
            tables[:, :, :64, lane] = np.stack([reading, stopping, reading[:, MIRRORED], stopping[:, MIRRORED]], axis=1)
            tables[:, 0::2, 64, lane] = tables[:, 1::2, EDGE, lane] = 0
        self._tables = tables.reshape(-1, LANES)

    def odds(self, triplets: Array, firsts: Array, lasts: Array, gc: Array) -> tuple[Array, Array]:
        """Log odds against code 11, for stretches with this GC content: of each code, and of a mitochondrion."""
        levels = np.interp(gc, GC_LEVELS, np.arange(len(GC_LEVELS))).round().astype(np.int64)
        odds = np.empty((len(gc), LANES), np.float32)
        _best_odds(triplets, firsts, lasts, levels * 4 * N_TRIPLETS, self._tables, odds)
        odds -= odds[:, :1].copy()
        return odds[:, : len(CODES)], odds[:, len(CODES) :].max(axis=1)

    def odds_of_reads(self, reads: Strands) -> Array:
        """Of code 4 against code 11. A read is too short for single codons to tell, so its best frames are compared."""
        best = np.zeros((2, len(reads.names)))
        for row, code in zip(best, map(genetic_code, (MYCOPLASMA, BACTERIAL)), strict=True):
            if self._network:
                found = Candidates.find(reads.triplets, code)
                frames = found.only(found.bounds[1:] - 1)
                lefts = forward_spans(frames.firsts, frames.lasts, reads.size)[0]
                np.maximum.at(row, reads.contigs_at(lefts), self._network.scores(reads.triplets, frames, code)[1])
        return best[0] - best[1]


def _usage(prior: CodonPrior, code: GeneticCode) -> Array:
    """A codon with a new meaning takes a part of its amino acid's share, as its last base suits the GC content."""
    usage, synonyms = prior.usage(GC_LEVELS, genetic_code(BACTERIAL)), standard_synonyms(code)
    last_base = np.where(GC_COUNTS[:, 2], GC_LEVELS[:, None], 1 - GC_LEVELS[:, None]) ** 1.5
    for codon in np.flatnonzero(synonyms != np.arange(64)):
        family = code.amino_acids[:64] == code.amino_acids[codon]
        usage[:, codon] = 0
        share = usage[:, family].sum(axis=1, keepdims=True)
        usage[:, codon] = usage[:, synonyms[codon]] * last_base[:, codon] / last_base[:, synonyms[codon]]
        usage[:, family] *= share / usage[:, family].sum(axis=1, keepdims=True)
    return usage


def _membrane_usage(code: GeneticCode) -> Array:
    usage = random_triplets(GC_LEVELS)
    for letter, share in _MEMBRANE.items():
        family = code.amino_acids[:64] == ord(letter)
        usage[:, family] *= share / 100 / usage[:, family].sum(axis=1, keepdims=True)
    return usage


@kernel()
def _best_odds(triplets: Array, firsts: Array, lasts: Array, rows: Array, tables: Array, odds: Array) -> None:
    """Viterbi, with a state between genes and one for each of the six frames. A gene may start at any codon."""
    for contig in range(len(firsts)):
        between = splat(tables, 0)
        forward = second = third = reverse = second_reverse = third_reverse = splat(tables, -GENE_COST)
        for t in range(firsts[contig], lasts[contig]):
            row, opening = rows[contig] + triplets[unsigned(t)], between + splat(tables, -GENE_COST)
            ended = forward + load(tables, row + N_TRIPLETS, 0)
            read = maximum(forward, opening) + load(tables, row, 0)
            read_back = reverse + load(tables, row + 2 * N_TRIPLETS, 0)
            between = maximum(between, maximum(ended, reverse))
            read_back = maximum(read_back, opening + load(tables, row + 3 * N_TRIPLETS, 0))
            forward, second, third = second, third, read
            reverse, second_reverse, third_reverse = second_reverse, third_reverse, read_back
        store(odds, contig, 0, maximum(between, maximum(forward, maximum(second, third))))
