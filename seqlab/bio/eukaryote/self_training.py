"""Learns a species that has no annotation, by finding its genes and training on those, in turns.

Codons, sites and lengths are learned anew. How far to trust each, which is the CRF's weights, is kept from the model
that it started with: those were learned from true genes, and carry over between species.
"""

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import codes
from seqlab.bio.eukaryote import content
from seqlab.bio.eukaryote.annotation import Annotation
from seqlab.bio.eukaryote.examples import examples_of
from seqlab.bio.eukaryote.finder import SplicedFinder
from seqlab.bio.eukaryote.hints import Hints
from seqlab.bio.eukaryote.learning import Folds, count_hmm
from seqlab.bio.eukaryote.stretches import Stretch, excerpt, is_soft_masked, whole_contigs
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome
from seqlab.errors import DataError
from seqlab.training.passes import activity

MOST_BASES, TRIAL_BASES = 15_000_000, 2_000_000  # To learn from, and to choose a start by.
MOST_COUNTINGS, SETTLED, REFINEMENTS = 8, 0.03, 2
SURE = 0.5  # The mean confidence in the exons of a gene that is learned from.
FEWEST_GENES = 20
RARE_FRAME = 1e-4  # The chance that DNA with no genes gives a frame as long as those that are taken for genes.


def self_train(
    genome: Genome, starts: list[SplicedFinder], hints: Hints, random: np.random.Generator, verbose: bool | None
) -> SplicedFinder:
    is_masked, places = is_soft_masked(genome), excerpt(genome, MOST_BASES, random)
    sample, hints = genome.pieces(places), hints.within(places)
    trial = sample.pieces(excerpt(sample, TRIAL_BASES, random))
    with activity("Choosing a model to start from", verbose):
        own_codons = _coding_of_long_frames(trial, starts[0].hmm.table)
        starts = starts + [each._replace(hmm=each.hmm._replace(coding=own_codons)) for each in starts]
        start = max(starts, key=lambda each: _sure_bases(each.genes(trial, Hints([]), is_masked, None)))
    genes = start.genes(sample, hints, is_masked, None)
    for turn in range(1, MOST_COUNTINGS + 1):
        with activity(f"Counting in its own genes, turn {turn}", verbose):
            annotation = _taken_as_true(sample, genes, start.hmm.table)
            finder = SplicedFinder(count_hmm([annotation], examples_of([annotation], random)))
            before, genes = genes, finder.genes(sample, hints, is_masked, None)
        if _sure_bases(genes) < (1 + SETTLED) * _sure_bases(before) and turn > 1:
            break
    for turn in range(1, REFINEMENTS + 1) if start.corrections else ():
        with activity(f"Learning the wide models of splice sites, turn {turn}", verbose):
            folds = Folds([_taken_as_true(sample, genes, start.hmm.table)], random)
            corrections = start.corrections and start.corrections._replace(site_tables=folds.mean_site_tables)
            finder = SplicedFinder(folds.hmm, corrections)
            genes = finder.genes(sample, hints, is_masked, None) if turn < REFINEMENTS else []
    return finder._replace(calibration=start.calibration)


def _is_sure(gene: Gene) -> bool:
    return not gene.partial and sum(gene.exon_confidences) >= SURE * len(gene.parts)


def _sure_bases(genes: list[Gene]) -> int:
    return sum(gene.length for gene in genes if _is_sure(gene))


def _taken_as_true(genome: Genome, genes: list[Gene], table: int) -> Annotation:
    sure = list(filter(_is_sure, genes))
    if len(sure) < FEWEST_GENES:
        found = (
            f"Only {len(sure)} whole genes were found in {genome.size:,} bases, and self-training needs {FEWEST_GENES}"
        )
        raise DataError(f"{found}. Give more of the genome, or an annotation; or find genes with a bundled --species.")
    return Annotation(genome, table, sure, [], [gene for gene in genes if not _is_sure(gene)])


def _coding_of_long_frames(genome: Genome, table: int) -> Array:
    """Another species' codons can mislead. Reading frames too long for chance show this one's."""
    stretch, roles = Stretch(genome, whole_contigs(genome), False), codes.genetic_code(table).roles
    is_closed = (roles >= codes.STOP) | (np.arange(len(roles)) >= 64)
    stop_rate = max(0.01, (roles[stretch.triplets] == codes.STOP).sum() / max(1, (stretch.triplets < 64).sum()))
    stops = [3 * np.flatnonzero(is_closed[stretch.triplets[frame::3]]) + frame for frame in range(3)]
    firsts, lasts = np.concatenate([each[:-1] for each in stops]), np.concatenate([each[1:] for each in stops])
    is_long = (lasts - firsts) / 3 > -np.log(RARE_FRAME) / stop_rate
    firsts, lasts = firsts[is_long] + 60, lasts[is_long]  # The first codons of a frame seldom belong to its exon.
    return content.odds_tables(content.count_words(stretch, (firsts, lasts), ~stretch.covered(firsts, lasts)))
