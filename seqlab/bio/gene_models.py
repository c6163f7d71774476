"""The models that find genes: training, saving and opening them."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np

from seqlab.bio.codes import genetic_code
from seqlab.data.genes import have_introns
from seqlab.data.genomes import Genome
from seqlab.errors import DataError, InputTypeError, ModelFileError, OptionError
from seqlab.io.files import PathLike
from seqlab.io.model_file import read_model, write_model
from seqlab.state import State
from seqlab.training.passes import activity
lazy from seqlab.bio.annotated import Annotated
lazy from seqlab.bio.bases import BaseLabeller
lazy from seqlab.bio.eukaryote import learning
lazy from seqlab.bio.eukaryote.annotation import Annotation
lazy from seqlab.bio.eukaryote.completeness import annotated_part
lazy from seqlab.bio.eukaryote.finder import SplicedFinder
lazy from seqlab.bio.prokaryote.finder import Finder

BUNDLED = Path(__file__).parent.parent / "bundled" / "genes.seqlab"
GENE_METHODS = ["finder", "hmm", "memm", "crf"]
SPLICED_METHODS = ["hmm", "crf"]
SPECIES = {  # Each with its other names.
    "fly": ("drosophila-melanogaster", "d-melanogaster", "drosophila", "fruit-fly"),
    "fission-yeast": ("schizosaccharomyces-pombe", "s-pombe", "pombe"),
}
FEWEST_GENES = 20


class GeneModel:
    """A model for `find_genes`: of a prokaryote's genes, or of genes with introns.

    Make one with `GeneModel.train`, `GeneModel.load`, `GeneModel.of_species` or `self_train`.

    Parameters
    ----------
    engine : Finder, SplicedFinder or BaseLabeller
        The trained parts.
    credit : str, optional
        A note on the training data, which is saved with the model.

    Attributes
    ----------
    finds_introns : bool
        Whether it is a model of a eukaryote.

    Examples
    --------
    >>> from seqlab import bio
    >>> genome = bio.read_genome("corpora/sample.fna", "corpora/sample.gff3")
    >>> bio.GeneModel.train([genome], "hmm").save("genes.seqlab")
    >>> model = bio.GeneModel.load("genes.seqlab")
    >>> bio.find_genes(genome, model=model)[0].contig
    'plasmid'
    """

    def __init__(self, engine: Finder | SplicedFinder | BaseLabeller, credit: str | None = None) -> None:
        self.engine, self.credit = engine, credit

    @property
    def finds_introns(self) -> bool:
        return isinstance(self.engine, SplicedFinder)

    @classmethod
    def train(
        cls,
        genomes: Iterable[Genome],
        method: str = "finder",
        *,
        introns: bool | None = None,
        table: int | None = None,
        unsure_starts: Iterable[Genome] = (),
        seed: int = 0,
        verbose: bool | None = None,
    ) -> Self:
        """Learn from annotated genomes.

        Parameters
        ----------
        genomes : iterable of Genome
            Results of `read_genome`, each with 20 or more genes.
        method : {"finder", "hmm", "memm", "crf"}, default "finder"
            With introns, "hmm" is a generalised HMM, and "finder" and "crf" are a semi-Markov CRF over its scores.
            Without, the finder chooses among open reading frames and adapts to each genome that it is given, and the
            others label each base.
        introns : bool, optional
            Whether to learn genes with introns. By default it does if 2% of the genes have them.
        table : int, optional
            The NCBI number of the genetic code, if the annotation does not state it.
        unsure_starts : iterable of Genome, optional
            More genomes, of which the finder believes only the stops.
        seed : int, default 0
            The seed of all random choices.
        verbose : bool, optional
            Whether to show progress. By default it is shown on a terminal.

        Returns
        -------
        GeneModel
            The trained model.
        """
        if method not in GENE_METHODS:
            raise OptionError(f"There is no method {method!r:.40}. Choose from {', '.join(GENE_METHODS)}.")
        listed = [genomes] if isinstance(genomes, Genome) else genomes
        given = [(genome, True) for genome in listed] + [(genome, False) for genome in unsure_starts]
        if odd := [genome for genome, _ in given if not isinstance(genome, Genome)]:
            raise InputTypeError(f"Give a list of results of read_genome, not {odd[0]!r:.40}.")
        if not given or min(len(genome.genes) for genome, _ in given) < FEWEST_GENES:
            raise DataError(f"Training needs genomes with {FEWEST_GENES} or more annotated genes (CDS) each.")
        if have_introns([gene for genome, _ in given for gene in genome.genes]) if introns is None else introns:
            if method == "memm" or not all(sure for _, sure in given):
                raise OptionError("For genes with introns, the methods are hmm and crf, and all starts are believed.")
            random = np.random.default_rng(seed)
            with activity("Checking the annotation", verbose):
                annotations = [annotated_part(Annotation.of(genome, table), random) for genome, _ in given]
            return cls(learning.learn(annotations, method, random, verbose))
        code = None if table is None else genetic_code(table)
        annotated = [Annotated.of(genome, code, sure) for genome, sure in given]
        if method == "finder":
            return cls(Finder.learn(annotated, seed, verbose))
        return cls(BaseLabeller.learn(annotated, method, seed=seed, verbose=verbose))

    def save(self, path: PathLike) -> None:
        """Write the model to a file, for `GeneModel.load` or `seqlab genes --model`.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        write_model(path, self.state())

    def state(self) -> State:
        """Return the plain data and arrays that `save` writes."""
        return {"method": "genes", "credit": self.credit, **self.engine.state()}

    @classmethod
    def load(cls, path: PathLike = BUNDLED) -> GeneModel:
        """Read a model that was saved.

        Parameters
        ----------
        path : str or path, optional
            A file from `save` or `seqlab genes train`. The default is the bundled finder.

        Returns
        -------
        GeneModel
            The model in the file.
        """

        def restore(state: State) -> GeneModel:
            if state["method"] != "genes":
                raise ModelFileError("it is a tagger. Make a gene model with `seqlab genes train`")
            engine = SplicedFinder if "spliced" in state else BaseLabeller if "chain" in state else Finder
            return cls(engine.restore(state), state["credit"])

        with open(path, "rb") as stream:
            return read_model(stream, str(path), restore)

    @classmethod
    def of_species(cls, species: str) -> GeneModel:
        """Open a bundled model of genes with introns.

        Parameters
        ----------
        species : {"fly", "fission-yeast"}
            Or the Latin name, as in "Drosophila melanogaster" or "schizosaccharomyces_pombe".

        Returns
        -------
        GeneModel
            The model of that species.
        """
        spelling = re.sub(r"[\W_]+", "-", str(species).lower())
        for name, others in SPECIES.items():
            if spelling in (name, *others):
                return cls.load(BUNDLED.with_stem(f"genes-{name}"))
        known = f"Choose from {', '.join(SPECIES)}, or make a model with `seqlab genes train`"
        raise OptionError(f"There is no bundled model for the species {species!r:.40}. {known}.")
