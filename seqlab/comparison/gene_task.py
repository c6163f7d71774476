"""Comparing gene models on annotated genomes."""

from collections.abc import Iterable, Sequence

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.finding import find_genes
from seqlab.bio.gene_models import FEWEST_GENES, GENE_METHODS, SPLICED_METHODS, GeneModel
from seqlab.comparison.results import Comparison
from seqlab.comparison.task import fold_edges
from seqlab.comparison.trials import run_trials
from seqlab.data.genes import Gene, have_introns
from seqlab.data.genomes import Genome
from seqlab.errors import DataError
from seqlab.evaluation.genes import GeneOutcome
from seqlab.io.model_file import packed_size


def compare_genes(
    genomes: Sequence[Genome],
    methods: Iterable[str] | None = None,
    *,
    folds: int | None = None,
    curves: bool = False,
    seed: int = 0,
    threads: int | None = None,
    verbose: bool | None = None,
) -> Comparison:
    """Train several kinds of gene model on the same genomes, and compare their scores and costs.

    The score is the F1 of genes that end at the right stop; or, for genes with introns, the F1 of exons.

    Parameters
    ----------
    genomes : sequence of Genome
        Annotated genomes. The last is the test, and the others train. A single one is cross-validated.
    methods : iterable of str, optional
        Any of "finder", "hmm", "memm" and "crf". The default is all four; or, for genes with introns, "hmm" and "crf".
    folds : int, optional
        The number of folds for a single genome, by default 2.
    curves : bool, default False
        Whether also to train on smaller parts of the data, for learning curves.
    seed : int, default 0
        The seed for training, and for drawing those parts.
    threads : int, optional
        For finding genes. The default is all cores.
    verbose : bool, optional
        Whether to show progress. By default it is shown on a terminal.

    Returns
    -------
    Comparison
        The scores, their intervals and the costs of each method.

    Examples
    --------
    >>> import seqlab
    >>> genome = seqlab.bio.read_genome("corpora/sample.fna", "corpora/sample.gff3")
    >>> seqlab.compare_genes([genome, genome], ["hmm"])  # A real comparison tests on another genome.
    <Comparison: hmm ...>
    """
    task = GeneTask(genomes, folds, seed, threads)
    names = (SPLICED_METHODS if task.has_introns else GENE_METHODS) if methods is None else methods
    return run_trials(task, {name: name for name in names}, curves, seed, verbose)


class GeneTask:
    """Its data are lists of genomes."""

    metric, unit, least = "3′ end F1", "bases", 30_000

    def __init__(self, genomes: Sequence[Genome], folds: int | None, seed: int, threads: int | None) -> None:
        self.seed, self.threads = seed, threads
        if len(genomes) > 1 and folds is not None:
            raise DataError("Give a test genome or a number of folds, not both.")
        if not genomes or not genomes[-1].genes:
            raise DataError("There are no annotated genes (CDS) to score against.")
        self.has_introns = have_introns([gene for genome in genomes for gene in genome.genes])
        if self.has_introns:
            self.metric, self.least = "Exon F1", 300_000
        self.splits = [(list(genomes[:-1]), [genomes[-1]])]
        if len(genomes) == 1:
            [whole] = genomes
            edges = fold_edges(whole.size, folds or 2)
            self.splits = [([whole.stretches((0, a), (b, whole.size))], [whole.stretches((a, b))]) for a, b in edges]
            if (fewest := min(len(train.genes) for [train], _ in self.splits)) < FEWEST_GENES:
                counts = f"a fold leaves {fewest} genes to train on, and {FEWEST_GENES} are needed"
                raise DataError(f"The genome is too small to cross-validate: {counts}. Give a second one to test on.")

    def size(self, data: list[Genome]) -> int:
        return sum(genome.size for genome in data)

    def part(self, data: list[Genome], share: float, random: np.random.Generator) -> list[Genome] | None:
        starts = (random.random(len(data)) * (1 - min(share, 1))).tolist()
        parts = [g.stretches((int(a * g.size), int((a + share) * g.size))) for g, a in zip(data, starts, strict=True)]
        return [part for part in parts if len(part.genes) >= FEWEST_GENES] or None

    def fit(self, method: str, data: list[Genome]) -> GeneModel:
        return GeneModel.train(data, method, introns=self.has_introns, seed=self.seed, verbose=False)

    def predict(self, model: GeneModel, data: list[Genome]) -> list[Gene]:
        return find_genes(data[0], mode="single", model=model, threads=self.threads)

    def outcome(self, model: GeneModel, train: list[Genome], test: list[Genome], predicted: list[Gene]) -> GeneOutcome:
        return GeneOutcome(test[0].genes, predicted, test[0].lengths, "exon" if self.has_introns else "stop")

    def units(self, model: GeneModel, test: list[Genome]) -> Array:
        return self.outcome(model, [], test, self.predict(model, test)).units

    def joined(self, outcomes: Sequence[GeneOutcome]) -> GeneOutcome:
        return GeneOutcome.joined(outcomes)

    def saved_size(self, model: GeneModel) -> int:
        return packed_size(model.state())
