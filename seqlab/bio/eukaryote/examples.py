"""A stretch of annotated DNA, with all that training counts in it."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote import content, sites
from seqlab.bio.eukaryote.annotation import Annotation
from seqlab.bio.eukaryote.exons import exon_segments
from seqlab.bio.eukaryote.lengths import SHORTEST_EXON
from seqlab.bio.eukaryote.sites import ACCEPTOR, CUT_IN, CUT_OUT, DONOR, SIGNALS, START, STOP
from seqlab.bio.eukaryote.stretches import Stretch, cut_up, is_soft_masked, whole_contigs
from seqlab.data.genes import Gene
from seqlab.data.genomes import GeneIndex
from seqlab.lattice.segments import Segments

SIZE = 50_000  # Bases. Genes are cut where a stretch ends, which teaches the model about the ends of contigs.
MOST_BASES = 30_000_000  # Of a larger genome, training takes a sample.
DECOYS = 100  # Of each signal in a stretch.


class KnownExons(NamedTuple):
    """Cut to a stretch, and in its positions."""

    firsts: Array
    lasts: Array
    phases: Array
    opens: Array
    closes: Array
    genes: Array  # a number for each transcript

    def segments(self, stretch: Stretch) -> Segments:
        firsts, lasts, phases, opens, closes, _ = self
        return exon_segments(stretch, firsts, lasts, phases, opens, closes, np.zeros(len(firsts)))


class Example:
    def __init__(self, stretch: Stretch, genes: list[GeneIndex], table: int, random: np.random.Generator) -> None:
        """`genes` are the chosen, the other and the doubtful ones."""
        self.stretch = stretch
        self.chosen, self.others = (_known_exons(stretch, each) for each in genes[:2])
        self.doubtful = stretch.covered(*_known_exons(stretch, genes[2], whole_spans=True)[:2])
        every = KnownExons(*map(np.concatenate, zip(self.chosen, self.others, strict=True)))
        positions = sites.signal_positions(stretch, table)
        ends, kinds = np.append(every.firsts, every.lasts), np.append(every.opens, every.closes)
        self.true_positions = [np.intersect1d(ends[kinds == kind], positions[kind]) for kind in SIGNALS]
        self.true_sites = [sites.windows(stretch, each) for each in self.true_positions]
        self.n_signals = np.array(list(map(len, positions)))
        drawn = (random.choice(each, min(len(each), DECOYS), replace=False) for each in positions)
        self.decoys = [sites.windows(stretch, each) for each in drawn]
        firsts, lasts, phases, _, closes, _ = self.chosen
        is_plain = ~(self.doubtful | stretch.covered(every.firsts, every.lasts))
        self.words = content.count_words(stretch, (firsts + phases, lasts - 3 * (closes == STOP)), is_plain)


def examples_of(annotations: list[Annotation], random: np.random.Generator) -> list[Example]:
    runs = []
    for annotation in annotations:
        genes = [GeneIndex(each) for each in (annotation.chosen, annotation.others, annotation.doubtful)]
        is_masked, size = is_soft_masked(annotation.genome), min(SIZE, max(annotation.genome.size // 12, 1000))
        runs += [(annotation, places, genes, is_masked) for places in cut_up(whole_contigs(annotation.genome), size)]
    kept = np.sort(random.permutation(len(runs))[: MOST_BASES // SIZE])
    return [
        Example(Stretch(annotation.genome, places, is_masked), genes, annotation.table, random)
        for annotation, places, genes, is_masked in (runs[k] for k in kept)
    ]


def _known_exons(stretch: Stretch, genes: GeneIndex, whole_spans: bool = False) -> KnownExons:
    rows, number = [], 0
    for place, offset in zip(stretch.places, stretch.strands.offsets.tolist(), strict=True):
        for gene in genes.touching(place.contig, place.start, place.end):
            # The position in the stretch is `zero` plus that along the gene's strand.
            is_forward, number = gene.strand == "+", number + 1
            zero = offset - place.start if is_forward else 2 * stretch.size - offset + place.start
            low, high = (place.start, place.end) if is_forward else (-place.end, -place.start)
            for first, last, phase, opens, closes in _along_strand(gene._replace(joined=()) if whole_spans else gene):
                if first < low:
                    first, phase, opens = low, (phase + first - low) % 3, CUT_IN
                if last > high:
                    last, closes = high, CUT_OUT
                is_scrap = last - first < SHORTEST_EXON and (opens == CUT_IN or closes == CUT_OUT)
                if not is_scrap:
                    rows.append((zero + first, zero + last, phase, opens, closes, number))
    return KnownExons(*np.array(rows, np.int64).reshape(-1, 6).T)


def _along_strand(gene: Gene) -> list[tuple[int, int, int, int, int]]:
    """Each exon's ends, negated on the reverse strand, with its phase and the kinds of its sites."""
    exons, phase = [], 0
    for k, (start, end, _) in enumerate(gene.parts, 1):
        first, last = (start, end) if gene.strand == "+" else (-end, -start)
        exons.append((first, last, phase, START if k == 1 else ACCEPTOR, STOP if k == len(gene.parts) else DONOR))
        phase = (phase + start - end) % 3
    return exons
