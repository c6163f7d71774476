"""An annotation may have only some of a genome's genes. The others must not be learned as DNA between genes."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from seqlab.bio.eukaryote.annotation import Annotation
from seqlab.bio.eukaryote.examples import MOST_BASES, examples_of
from seqlab.bio.eukaryote.finder import SplicedFinder
from seqlab.bio.eukaryote.hints import Hints
from seqlab.bio.eukaryote.learning import count_hmm
from seqlab.bio.eukaryote.stretches import excerpt, is_soft_masked
from seqlab.data.genes import Gene
from seqlab.data.genomes import GeneIndex, Genome
from seqlab.io.contents import log

NEAR = 10_000  # Bases on either side of a gene.
TRIAL_BASES = 3_000_000
CLEAR_LENGTH, MOST_MISSING = 600, 0.25  # Of an unmistakable gene; and their share that a whole annotation may lack.


def annotated_part(annotation: Annotation, random: np.random.Generator) -> Annotation:
    """The whole, if it lacks few genes. Otherwise each annotated gene, with half of the way to the next gene."""
    genome, table, is_masked = annotation.genome, annotation.table, is_soft_masked(annotation.genome)
    places = list(_surroundings(annotation.chosen, genome))
    places = [places[k] for k in random.permutation(len(places))]
    sizes = np.cumsum([end - start for _, start, end in places])
    near = Annotation.of(genome.pieces(sorted(places[: 1 + sizes.searchsorted(MOST_BASES)])), table)
    finder = SplicedFinder(count_hmm([near], examples_of([near], random)))
    trial = genome.pieces(excerpt(genome, TRIAL_BASES, random))
    clear = [gene for gene in finder.genes(trial, Hints([]), is_masked, None) if gene.length >= CLEAR_LENGTH]
    if len(_unannotated(clear, trial)) <= MOST_MISSING * len(clear):
        return annotation
    log.info("The annotation has only some of the genes, so training takes the DNA around those.")
    found = finder.genes(near.genome, Hints([]), is_masked, None)
    # The model may join another gene to an annotated one, so its exons count singly.
    strangers = _unannotated([Gene(gene.contig, *part) for gene in found for part in gene.parts], near.genome)
    cut = near.genome.pieces(_between(strangers, near))
    return Annotation.of(cut, table)


def _surroundings(genes: list[Gene], genome: Genome) -> Iterator[tuple[str, int, int]]:
    for contig, own in groupby(genes, key=lambda gene: gene.contig):
        spans: list[list[int]] = []
        for gene in own:
            if not spans or gene.start - NEAR > spans[-1][1]:
                spans.append([max(0, gene.start - NEAR), 0])
            spans[-1][1] = min(gene.end + NEAR, len(genome.sequences[contig]))
        yield from ((contig, start, end) for start, end in spans)


def _unannotated(found: list[Gene], genome: Genome) -> list[Gene]:
    known = GeneIndex(genome.genes + genome.pseudogenes)
    return [gene for gene in found if not known.touching(*gene[:3])]


def _between(strangers: list[Gene], annotation: Annotation) -> Iterator[tuple[str, int, int]]:
    """Each run of annotated genes."""
    known = set(annotation.chosen)
    for contig, own in groupby(sorted([*known, *strangers], key=lambda gene: gene[:3]), key=lambda gene: gene.contig):
        runs = [list(run) for _, run in groupby(own, key=known.__contains__)]
        for k, run in enumerate(runs):
            if run[0] in known:
                start = (runs[k - 1][-1].end + run[0].start) // 2 if k else 0
                is_last = k == len(runs) - 1
                end = len(annotation.genome.sequences[contig]) if is_last else (run[-1].end + runs[k + 1][0].start) // 2
                yield contig, start, end
