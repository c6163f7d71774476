"""Cuts a genome into stretches of bounded size, and makes each ready for scoring."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, ranges
from seqlab.bio.dna import N_TRIPLETS
from seqlab.bio.strands import SPACE, Strands, forward_spans
from seqlab.data.genomes import Genome

NO_WORD = 4096  # A word is six plain bases. This stands for any others.
APART = 2_000_000  # Contigs lie on one line, so far apart that no intron joins two.
_WORDS = np.full((N_TRIPLETS, N_TRIPLETS), NO_WORD, np.uint16)
_WORDS[:64, :64] = np.arange(NO_WORD).reshape(64, 64)


class Place(NamedTuple):
    """A part of a contig."""

    contig: str
    start: int
    end: int
    origin: int  # where the contig starts on the line

    def widened(self, margin: int, genome: Genome) -> Place:
        length = len(genome.sequences[self.contig])
        return self._replace(start=max(0, self.start - margin), end=min(length, self.end + margin))


def whole_contigs(genome: Genome) -> list[Place]:
    places, origin = [], APART
    for contig, length in genome.lengths.items():
        places.append(Place(contig, 0, length, origin))
        origin += length + APART
    return places


def cut_up(contigs: list[Place], size: int) -> Iterator[list[Place]]:
    """Equal parts of each long contig, and runs of short ones."""
    run, filled = list[Place](), 0
    for contig in contigs:
        if run and filled + contig.end > size:
            yield run
            run, filled = [], 0
        if contig.end > size:
            edges = np.linspace(0, contig.end, -(-contig.end // size) + 1).round().astype(int).tolist()
            yield from ([contig._replace(start=start, end=end)] for start, end in pairwise(edges))
        else:
            run.append(contig)
            filled += contig.end + SPACE
    if run:
        yield run


def excerpt(genome: Genome, most: int, random: np.random.Generator) -> list[tuple[str, int, int]]:
    """The places of about so many bases, in long parts from all over the genome."""
    contigs = whole_contigs(genome)
    if genome.size <= most:
        return [place[:3] for place in contigs]
    runs = list(cut_up(contigs, most // 10))
    runs = [runs[k] for k in random.permutation(len(runs))]
    sizes = np.cumsum([sum(place.end - place.start for place in run) for run in runs])
    return sorted(place[:3] for run in runs[: 1 + sizes.searchsorted(most)] for place in run)


def is_soft_masked(genome: Genome) -> bool:
    """A file that is all in lower case marks no repeats."""
    return not all(letters[:1_000_000].islower() or not letters for letters in genome.sequences.values())


class Stretch:
    """Both strands of some places. Positions count along the forward strand, and then on along the reverse one."""

    def __init__(self, genome: Genome, places: list[Place], is_masked: bool) -> None:
        pieces = {str(k): genome.sequences[contig][start:end] for k, (contig, start, end, _) in enumerate(places)}
        self.places, self.strands = places, Strands(Genome(pieces))
        self.triplets, self.size = self.strands.triplets, self.strands.size
        self.shifts = np.array([place.origin + place.start for place in places]) - self.strands.offsets
        texts = (each.encode() if isinstance(each, str) else each for each in pieces.values())
        letters = np.frombuffer(bytes(SPACE).join([b"", *texts, b""]), np.uint8)
        is_repeat = (letters >= ord("a")) & is_masked
        self._n_repeats = np.append(False, is_repeat).cumsum(dtype=np.int32) if is_repeat.any() else None
        self.words = self.of_hexamers(_WORDS)

    def of_hexamers(self, table: Array) -> Array:
        """table[the triplet at t, the triplet at t + 3], for each position t."""
        pairs = self.triplets * np.uint16(N_TRIPLETS)
        pairs[:-3] += self.triplets[3:]
        return table.ravel().take(pairs)

    def repeats_in(self, firsts: Array, lasts: Array) -> Array:
        """The soft-masked bases of each span."""
        if self._n_repeats is None:
            return np.zeros(len(firsts))
        starts, ends, _ = forward_spans(firsts, lasts, self.size)
        return self._n_repeats[ends] - self._n_repeats[starts]

    def covered(self, firsts: Array, lasts: Array) -> Array:
        """For each base of the forward strand, whether it lies in one of these spans of either strand."""
        starts, ends, _ = forward_spans(firsts, lasts, self.size)
        marks = np.zeros(self.size, np.bool_)
        marks[ranges(starts, ends - starts)] = True
        return marks

    def on_line(self, firsts: Array, lasts: Array) -> tuple[Array, Array, Array]:
        """The starts and ends of spans on the line of contigs, and which are on the reverse strand."""
        starts, ends, reverse = forward_spans(firsts, lasts, self.size)
        shifts = self.shifts[self.strands.contigs_at(starts)]
        return starts + shifts, ends + shifts, reverse
