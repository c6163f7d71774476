"""Which exons may follow which: the kinds of their ends, as the segment lattice takes them.

An intron may split a codon. The kinds of the two ends tell enough of its bases to keep the frame, and to keep a stop
from forming across the splice.
"""

from functools import cache

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import codes
from seqlab.bio.dna import CODONS, N_TRIPLETS
from seqlab.errors import OptionError
from seqlab.lattice.segments import FORBIDDEN, Joins, Segments

# What a donor leaves of a codon, and what an acceptor adds to it. N is any base that cannot help to make a stop.
LEFT_OVER = ["", "N", "NN", "T", "TA", "TG"]
ADDED = ["", "N", "NN", "A", "G", "AA", "AG", "GA"]

# A segment is an exon, an intron that a hint vouches for, or the outside of a contig that ends within an intron.
# These are the kinds of its 5' end and of its 3' end. Some are the first of several.
AT_START, FROM_OUTSIDE, CUT_5, AT_ACCEPTOR = 0, 1, 2, 5  # CUT_5 is followed by the other two phases.
AT_STOP, TO_OUTSIDE, CUT_3, AT_DONOR = 0, 1, 2, 3
HINT_5, HINT_3 = AT_ACCEPTOR + len(ADDED), AT_DONOR + len(LEFT_OVER)
N_KINDS = HINT_5 + len(LEFT_OVER)  # On the reverse strand, kinds count on from here.
PHASES = np.array([0, 0, 0, 1, 2, *map(len, ADDED)])  # By the 5' kind: the bases before the first whole codon.

INTRON, IN_LINE, TAIL_TO_TAIL, HEAD_TO_HEAD, ABUTTING = range(5)  # The rows of the joins.
REACH = 200  # Shorter gaps have a score each.
DECAYS = np.array([1 / 400, 1 / 3000, 1 / 20_000, 0])  # The last tail is for the space between genes.


def _classes(spellings: list[str], part: list[slice]) -> Array:
    """[bases of the split codon, triplet]"""
    names = [[codon[cut] for codon in CODONS + ["NNN"] * (N_TRIPLETS - 64)] for cut in part]
    return np.array([[spellings.index(each if each in spellings else "N" * len(each)) for each in r] for r in names])


DONOR_KINDS = AT_DONOR + _classes(LEFT_OVER, [slice(3 - n, 3) for n in range(3)])  # By an exon's last triplet.
ACCEPTOR_KINDS = AT_ACCEPTOR + _classes(ADDED, [slice(n) for n in range(3)])  # By its first.


def oriented(starts: Array, ends: Array, reverse: Array, fives: Array, threes: Array, scores: Array) -> Segments:
    """From the kinds of the 5' and 3' ends."""
    entries, exits = np.where(reverse, threes + N_KINDS, fives), np.where(reverse, fives + N_KINDS, threes)
    return Segments(starts, ends, entries, exits, scores.astype(np.float64))


def ends_of(segments: Segments) -> tuple[Array, Array, Array]:
    """The inverse of `oriented`: the strand, and the kinds of the 5' and 3' ends."""
    reverse, entries, exits = segments.entries >= N_KINDS, segments.entries % N_KINDS, segments.exits % N_KINDS
    return reverse, np.where(reverse, exits, entries), np.where(reverse, entries, exits)


def are_exons(segments: Segments) -> Array:
    _, fives, threes = ends_of(segments)
    return (fives != FROM_OUTSIDE) & (threes != TO_OUTSIDE) & (fives < HINT_5)


def outsides(firsts: Array, lasts: Array, score: float) -> Segments:
    """They let a gene run out of a contig, on either side, within an intron of any phase."""
    rows = [(FROM_OUTSIDE, AT_DONOR + phase, True) for phase in range(3)]
    rows += [(AT_ACCEPTOR + phase, TO_OUTSIDE, False) for phase in range(3)]
    fives, threes, is_upstream = np.tile(np.array(rows).T, 2).repeat(len(firsts), axis=1)
    reverse = np.repeat([False, True], len(fives) // 2)
    starts = np.where(is_upstream != reverse, np.tile(firsts, 12) - REACH - 1, np.tile(lasts, 12) + REACH)
    return oriented(starts, starts + 1, reverse, fives, threes, np.full(len(starts), score))


def joins(table: int, near: Array, tails: Array) -> Joins:
    """From the scores of introns and of the three kinds of space between genes."""
    abutting, kinds = np.where(np.arange(REACH) == 0, 0, -np.inf), np.arange(N_KINDS)
    begins, finishes = (np.where(kinds < last, 0, -np.inf) for last in (AT_ACCEPTOR, AT_DONOR))
    near, tails = np.vstack([near, abutting]), np.vstack([tails, np.full(len(DECAYS), -np.inf)])
    return Joins(_rows(table), near, tails, DECAYS, 0, np.append(begins, finishes), np.append(finishes, begins))


def stops_of(table: int) -> set[str]:
    stops = {codon for codon, role in zip(CODONS, codes.genetic_code(table).roles, strict=False) if role == codes.STOP}
    if not stops or not stops <= {"TAA", "TAG", "TGA"}:
        raise OptionError(
            f"Genes with introns need a genetic code whose stops are among TAA, TAG and TGA, not {table}."
        )
    return stops


@cache
def _rows(table: int) -> Array:
    onward, stops = np.full((N_KINDS, N_KINDS), FORBIDDEN), stops_of(table)  # [3' kind, 5' kind], along a strand
    for k, left in enumerate(LEFT_OVER):
        fitting = [j for j, added in enumerate(ADDED) if len(left + added) % 3 == 0 and left + added not in stops]
        onward[AT_DONOR + k, AT_ACCEPTOR + np.array(fitting)] = INTRON
        onward[AT_DONOR + k, HINT_5 + k] = onward[HINT_3 + k, AT_ACCEPTOR + np.array(fitting)] = ABUTTING
    onward[:AT_DONOR, :AT_ACCEPTOR] = IN_LINE
    facing, parting = np.full((2, N_KINDS, N_KINDS), FORBIDDEN)
    facing[:AT_DONOR, :AT_DONOR], parting[:AT_ACCEPTOR, :AT_ACCEPTOR] = TAIL_TO_TAIL, HEAD_TO_HEAD
    return np.block([[onward, facing], [parting, onward.T]])


def hint_kinds(is_reverse: bool) -> tuple[int, int]:
    """The entry and the exit of a hint's segment that splits no codon."""
    return (HINT_3 + N_KINDS, HINT_5 + N_KINDS) if is_reverse else (HINT_5, HINT_3)
