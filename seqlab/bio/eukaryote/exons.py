"""Candidate exons: pairs of sites with an open reading frame between them."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import codes
from seqlab.bio.eukaryote import grammar
from seqlab.bio.eukaryote.content import UNIT
from seqlab.bio.eukaryote.lengths import CUT, LONGEST_EXON, SHORTEST_EXON, Lengths
from seqlab.bio.eukaryote.sites import ACCEPTOR, CUT_IN, CUT_OUT, DONOR, START, STOP, Sites
from seqlab.bio.eukaryote.stretches import Stretch
from seqlab.lattice.segments import Segments
from seqlab.native.kernel import helper, kernel, unsigned

MOST_DONORS = 24  # For one beginning and frame. Past these, a donor must beat the earlier ones, as in a long repeat.


class Exons(NamedTuple):
    openers: Array  # indices of sites
    closers: Array
    phases: Array  # the bases before the first whole codon
    scores: Array

    def only(self, picks: Array | slice) -> Exons:
        return Exons(*(column[picks] for column in self))


class Candidates(NamedTuple):
    stretch: Stretch
    openers: Sites
    closers: Sites  # in order
    exons: Exons
    coding: Array  # running sums

    def only(self, picks: Array) -> Candidates:
        return self._replace(exons=self.exons.only(picks))

    @property
    def spans(self) -> tuple[Array, Array]:
        return self.openers.positions[self.exons.openers], self.closers.positions[self.exons.closers]

    def segments(self) -> Segments:
        kinds = self.openers.kinds[self.exons.openers], self.closers.kinds[self.exons.closers]
        return exon_segments(self.stretch, *self.spans, self.exons.phases, *kinds, self.exons.scores)


def exon_segments(
    stretch: Stretch, firsts: Array, lasts: Array, phases: Array, opens: Array, closes: Array, scores: Array
) -> Segments:
    """`opens` and `closes` are the kinds of their sites."""
    fives = grammar.ACCEPTOR_KINDS[phases, stretch.triplets[firsts]]
    fives = np.where(opens == ACCEPTOR, fives, np.where(opens == START, grammar.AT_START, grammar.CUT_5 + phases))
    threes = grammar.DONOR_KINDS[(lasts - firsts - phases) % 3, stretch.triplets[lasts - 3]]
    threes = np.where(closes == DONOR, threes, np.where(closes == STOP, grammar.AT_STOP, grammar.CUT_3))
    return grammar.oriented(*stretch.on_line(firsts, lasts), fives, threes, scores)


class _Tables(NamedTuple):
    is_closed: Array  # by triplet: a stop, or the end of the sequence
    lengths: Array
    phases: Array
    floor: float


def pair_sites(
    stretch: Stretch, openers: Sites, closers: Sites, coding: Array, lengths: Lengths, table: int, floor: float
) -> Candidates:
    """All that score above `floor`: the two sites, the codons, the length and the phases."""
    tables = _Tables(codes.genetic_code(table).roles >= codes.STOP, lengths.by_length, lengths.phases, floor)
    nexts, room = closers.positions.searchsorted(openers.positions + SHORTEST_EXON), stretch.size // 2
    while True:
        exons = Exons(*(np.empty(room, kind) for kind in (np.int64, np.int64, np.int64, np.float64)))
        count = _pair(openers, closers, nexts, stretch.triplets, coding, tables, exons)
        if count <= room:
            return Candidates(stretch, openers, closers, exons.only(slice(count)), coding)
        room = count


@kernel()
def _pair(
    openers: Sites, closers: Sites, nexts: Array, triplets: Array, coding: Array, tables: _Tables, exons: Exons
) -> int:
    count = 0
    for opener in range(len(nexts)):
        first, opens = openers.positions[opener], openers.kinds[opener]
        for phase in range(1 if opens == START else 3):
            end = first + phase  # of the open reading frame
            while not tables.is_closed[triplets[unsigned(end)]] and end < first + LONGEST_EXON - 6:
                end += 3
            n_donors, best_donor = 0, -np.inf
            for closer in range(nexts[opener], len(closers.positions)):
                last, closes = closers.positions[closer], closers.kinds[closer]
                if last > end + 3:
                    break
                if (last == end + 3) != (closes == STOP):
                    continue
                kind = exon_type(opens, closes)
                n_codons, left_over = divmod(last - first - phase, 3)
                score = openers.scores[opener] + closers.scores[closer]
                score += tables.lengths[kind, last - first] + tables.phases[kind, phase, left_over]
                if n_codons > 1 + (closes == STOP):  # The sites have scored the first codon and the stop.
                    inner_end = last - left_over - 3 * (closes == STOP)
                    score += np.int32(coding[unsigned(inner_end)] - coding[unsigned(first + phase + 3)]) / UNIT
                if score < tables.floor or (closes == DONOR and n_donors >= MOST_DONORS and score <= best_donor):
                    continue
                if closes == DONOR:
                    n_donors, best_donor = n_donors + 1, max(best_donor, score)
                if count < len(exons.scores):
                    exons.openers[count], exons.closers[count] = opener, closer
                    exons.phases[count], exons.scores[count] = phase, score
                count += 1
    return count


@helper
def exon_type(opens: int, closes: int) -> int:
    return CUT if opens == CUT_IN or closes == CUT_OUT else 2 * (opens == ACCEPTOR) + (closes == DONOR)
