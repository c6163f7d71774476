"""Learns a finder of genes with introns from annotated genomes."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote import crf_learning
from seqlab.bio.eukaryote.annotation import Annotation
from seqlab.bio.eukaryote.calibration import Calibration
from seqlab.bio.eukaryote.calling import call_genes
from seqlab.bio.eukaryote.crf_learning import LabelledExons
from seqlab.bio.eukaryote.examples import Example, examples_of
from seqlab.bio.eukaryote.exons import Candidates
from seqlab.bio.eukaryote.finder import Corrections, SplicedFinder
from seqlab.bio.eukaryote.generative import GeneralisedHMM, with_outsides
from seqlab.bio.eukaryote.lengths import Lengths
from seqlab.bio.eukaryote.weights import ExonWeights
from seqlab.bio.orfs import SHORTEST
from seqlab.data.genes import Gene
from seqlab.errors import DataError
from seqlab.lattice.segments import Segments
from seqlab.native.threads import ordered_map
from seqlab.training.passes import activity, run_passes

FOLDS = 5
TABLE_UNIT = 256  # Site tables are rounded to multiples of 1 / this, so that they compress well.


def count_hmm(annotations: list[Annotation], examples: list[Example]) -> GeneralisedHMM:
    if len(tables := {each.table for each in annotations}) > 1:
        raise DataError(f"One model learns one genetic code, but the genomes have {sorted(tables)}.")
    genes, size = [gene for each in annotations for gene in each.chosen], sum(a.genome.size for a in annotations)
    return GeneralisedHMM.counted(examples, Lengths.counted(genes, size), tables.pop())


class Folds:
    """Models of sites and codons flatter the genes that they were fitted to.

    So each example is scored by models of the other folds, and the CRF and the calibration learn from those scores.
    """

    def __init__(self, annotations: list[Annotation], random: np.random.Generator) -> None:
        self.examples, self._random = examples_of(annotations, random), random
        self.hmm = count_hmm(annotations, self.examples)
        self._hmms = [count_hmm(annotations, _without(fold, self.examples)) for fold in range(FOLDS)]

    @cached_property
    def candidates(self) -> list[Candidates]:
        return self._each(lambda k: self._hmms[k % FOLDS].candidates(self.examples[k].stretch))

    @cached_property
    def site_tables(self) -> list[Array]:
        decoys = [
            crf_learning.decoy_sites(*each, self._random) for each in zip(self.examples, self.candidates, strict=True)
        ]

        def fit(fold: int) -> Array:
            return crf_learning.site_tables(_without(fold, self.examples), _without(fold, decoys))

        return list(ordered_map(fit, range(FOLDS), None))

    @property
    def mean_site_tables(self) -> Array:
        return np.rint(np.mean(self.site_tables, axis=0) * TABLE_UNIT) / TABLE_UNIT

    def labelled(self) -> list[LabelledExons]:
        candidates, tables = self.candidates, self.site_tables
        return self._each(
            lambda k: LabelledExons.of(self.examples[k], candidates[k], self._hmms[k % FOLDS], tables[k % FOLDS])
        )

    def _each[Result](self, work: Callable[[int], Result]) -> list[Result]:
        return list(ordered_map(work, range(len(self.examples)), None))


def _without[Item](fold: int, items: list[Item]) -> list[Item]:
    return [item for k, item in enumerate(items) if k % FOLDS != fold]


def learn(
    annotations: list[Annotation], method: str, random: np.random.Generator, verbose: bool | None
) -> SplicedFinder:
    with activity("Counting codons and splice sites", verbose):
        folds = Folds(annotations, random)
    if method == "hmm":
        scored = (with_outsides(each.segments(), each.stretch.places) for each in folds.candidates)
        return _calibrated(SplicedFinder(folds.hmm), annotations, folds.examples, scored)
    with activity("Learning the wide models of splice sites", verbose):
        batches, weights = folds.labelled(), ExonWeights.random(random)
        del folds.candidates
    run_passes(crf_learning.learn_weights(weights, batches, folds.hmm.joins, random), [], verbose)
    finder = SplicedFinder(folds.hmm, Corrections(folds.mean_site_tables, weights))
    return _calibrated(finder, annotations, folds.examples, (batch.scored(weights) for batch in batches))


def _calibrated(
    finder: SplicedFinder, annotations: list[Annotation], examples: list[Example], scored: Iterator[Segments]
) -> SplicedFinder:
    predicted, joins = list[Gene](), finder.joins
    for example, segments in zip(examples, scored, strict=True):
        genes = call_genes(segments, joins, example.stretch.places, finder.hmm.table)
        predicted += [gene for gene in genes if not gene.partial and gene.length >= SHORTEST]
    transcripts = [gene for each in annotations for gene in chain(each.chosen, each.others)]
    annotated: set[tuple[object, ...]] = {
        (gene.contig, each) for gene in transcripts for each in (gene.parts, *gene.parts)
    }
    return finder._replace(calibration=Calibration.fit(predicted, annotated))
