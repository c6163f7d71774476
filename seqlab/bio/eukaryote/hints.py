"""Introns from RNA-seq as evidence. Each lifts its two sites, and is a segment that joins them, however long."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import dna
from seqlab.bio.eukaryote import grammar
from seqlab.bio.eukaryote.sites import ACCEPTOR, DONOR, Sites
from seqlab.bio.eukaryote.stretches import Place, Stretch
from seqlab.data.genes import SHORTEST_INTRON, Intron
from seqlab.data.genomes import Genome, name_matcher, piece_name
from seqlab.errors import DataError, InputTypeError
from seqlab.lattice.segments import Joins, Segments, best_segments

# An intron is worth LEAST + A_READ * log(its reads), less RIVALRY * log(the reads of its strongest rival / its own).
LEAST, A_READ, RIVALRY, MOST = 1.5, 1.0, 1.5, 6.0
AT_SITE, AT_PAIR = 0.3, 0.3  # The shares of that which go to each site and to their pairing.
WORST_LENGTH = -7.0
DOUBT = 2.0  # An intron with no hint costs this times -log(the share of introns that have none).
_IS_REVERSE = {"GTAG": False, "GCAG": False, "CTAC": True, "CTGC": True}


class _Introns(NamedTuple):
    starts: Array  # on the line of contigs
    ends: Array
    reverse: Array
    worths: Array


class Hints:
    """Those of a whole input. It notes how many fit the DNA that it is asked about."""

    def __init__(self, introns: Iterable[Intron]) -> None:
        self._by_contig = defaultdict[str, list[Intron]](list)
        for intron in introns:
            if not isinstance(intron, Intron):
                raise InputTypeError(f"Hints are the result of read_hints, or a list of Intron, not {intron!r:.40}.")
            self._by_contig[intron.contig].append(intron)
        self._counterpart = name_matcher(self._by_contig)

    def check(self, batches: Iterable[Genome]) -> None:
        """Hints for another assembly would silently do nothing."""
        n_tried = n_fitting = 0
        for batch in batches if self._by_contig else ():
            for contig in batch.sequences:
                n_tried += len(self._of(contig))
                n_fitting += len(self._fitting(batch, contig))
        if self._by_contig and not n_tried:
            raise DataError(f"The hints are on {min(self._by_contig)!r:.60} and others, but the DNA has none of those.")
        if n_fitting < n_tried / 2:
            share = f"Only {n_fitting:,} of {n_tried:,} hinted introns run from GT or GC to AG"
            raise DataError(
                f"{share}. Are they of this assembly, with each intron's first and last base counted from 1?"
            )

    def within(self, places: list[tuple[str, int, int]]) -> Hints:
        """For the result of `Genome.pieces`."""
        return Hints(
            Intron(piece_name(contig, first, last), start - first, end - first, reads)
            for contig, first, last in places
            for _, start, end, reads in self._of(contig)
            if first <= start and end <= last
        )

    def on(self, genome: Genome, contigs: list[Place]) -> PlacedHints:
        rows = [
            (place.origin + start, place.origin + end, reverse, reads)
            for place in contigs
            for start, end, reverse, reads in self._fitting(genome, place.contig)
        ]
        starts, ends, reverse, reads = np.array(sorted(rows), np.int64).reshape(-1, 4).T
        strengths, rivals = np.log(reads.clip(1)), np.log(reads.clip(1))
        for k, last in enumerate(starts.searchsorted(ends).tolist()):  # Those that start within an intron overlap it.
            rivals[k] = max(rivals[k], strengths[k:last].max())
            np.maximum(rivals[k:last], strengths[k], out=rivals[k:last])
        worths = np.minimum(LEAST + A_READ * strengths, MOST) - RIVALRY * (rivals - strengths)
        return PlacedHints(_Introns(*(each[worths > 0] for each in (starts, ends, reverse.astype(bool), worths))))

    def _of(self, contig: str) -> list[Intron]:
        return self._by_contig.get(self._counterpart(contig) or "", []) if self._by_contig else []

    def _fitting(self, genome: Genome, contig: str) -> list[tuple[int, int, bool, int]]:
        """The strand is read from the DNA."""
        letters, fitting = genome.sequences[contig], []
        for _, start, end, reads in self._of(contig):
            if 0 <= start <= end - SHORTEST_INTRON:
                motif = dna.decode(dna.encode_plainly(letters[start : start + 2] + letters[end - 2 : end]))
                fitting += [(start, end, _IS_REVERSE[motif], reads)] if motif in _IS_REVERSE else []
        return fitting


class PlacedHints(NamedTuple):
    introns: _Introns

    def bonuses(self, stretch: Stretch) -> Sites:
        """For each site, that of its best intron."""
        starts, ends, reverse, worths = self.introns
        on_line, reverse, worths = np.append(starts, ends), np.tile(reverse, 2), np.tile(worths, 2)
        kinds = np.where((np.arange(len(on_line)) < len(starts)) != reverse, DONOR, ACCEPTOR)
        lows, highs = np.array([(each.origin + each.start, each.origin + each.end) for each in stretch.places]).T
        places = lows.searchsorted(on_line, "right") - 1
        forward = on_line - stretch.shifts[places]
        found = Sites(np.where(reverse, 2 * stretch.size - forward, forward), kinds, AT_SITE * worths)
        found = found.only((places >= 0) & (on_line <= highs[places]))
        found = found.only(np.argsort(-found.scores, kind="stable"))
        return found.only(np.unique(found.positions * 8 + found.kinds, return_index=True)[1])

    def added_to(self, segments: Segments, joins: Joins) -> tuple[Segments, Joins]:
        """A segment for each way that a hint may split a codon. The more introns have hints, the more others cost."""
        if not len(self.introns.starts):
            return segments, joins
        path = segments.only(best_segments(segments, joins))
        is_intron = joins.rows[path.exits[:-1], path.entries[1:]] == grammar.INTRON
        found = set(zip(path.ends[:-1][is_intron].tolist(), path.starts[1:][is_intron].tolist(), strict=True))
        hinted = found.intersection(zip(self.introns.starts.tolist(), self.introns.ends.tolist(), strict=True))
        cost = (
            (np.arange(len(joins.near)) == grammar.INTRON)[:, None]
            * DOUBT
            * -np.log1p(-len(hinted) / (len(found) + 10))
        )
        n_ways = len(grammar.LEFT_OVER)
        starts, ends, reverse, worths = (each.repeat(n_ways) for each in self.introns)
        ways = np.arange(len(starts)) % n_ways
        scores = (
            np.maximum(joins.scores(np.full(len(ways), grammar.INTRON), ends - starts), WORST_LENGTH) + AT_PAIR * worths
        )
        added = grammar.oriented(starts, ends, reverse, grammar.HINT_5 + ways, grammar.HINT_3 + ways, scores)
        return Segments.joined([segments, added]), joins._replace(near=joins.near - cost, tails=joins.tails - cost)
