"""Finding the genes of any input, in two passes: one takes a sample, and the other works a batch at a time."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

import numpy as np

from seqlab.bio import dna
from seqlab.bio.eukaryote.hints import Hints
from seqlab.bio.eukaryote.stretches import excerpt
from seqlab.bio.gene_models import SPECIES, GeneModel
from seqlab.bio.given import as_genome
from seqlab.bio.orfs import SHORTEST
from seqlab.bio.prokaryote.suitability import is_packed
from seqlab.bio.request import Found, Plan, Request
from seqlab.bio.sample import Sample
from seqlab.data.genes import Gene, Intron
from seqlab.data.genomes import Genome, in_batches
from seqlab.errors import InputTypeError, OptionError
from seqlab.io.contents import log
from seqlab.native.threads import ordered_each
lazy from seqlab.bio.eukaryote import self_training
lazy from seqlab.bio.eukaryote.finder import SplicedFinder

SMALLEST_EUKARYOTE = 100_000  # Bases.
type Batches = Callable[[], Iterable[Genome]]  # Each call gives the same contigs again.


def find_genes(
    genome: Genome | Mapping[str, object],
    *,
    table: int | None = None,
    circular: bool | Collection[str] | None = None,
    mode: str | None = None,
    closed: bool = False,
    shortest: int = SHORTEST,
    model: GeneModel | None = None,
    species: str | None = None,
    hints: Iterable[Intron] | None = None,
    threads: int | None = None,
) -> list[Gene]:
    """Find the protein-coding genes in DNA.

    With no options it takes bacteria, archaea and phages: one genome, a mixture of contigs, or reads. For genes with
    introns, give a `species` or a `model`.

    What it decided goes to the logger "seqlab", at the level INFO.

    Parameters
    ----------
    genome : Genome or dict
        The result of `read_genome`, or {contig: DNA}. The DNA may be strings or Biopython's sequences or
        records.
    table : int, optional
        The NCBI number of the genetic code. By default the finder detects 11, 4, 15 or 25 for each group of
        contigs, and other models use the code that they were trained on.
    circular : bool or collection of str, optional
        Whether the contigs are circles, or the names of those that are. By default a `Genome` says so itself,
        and the contigs of a dict are linear.
    mode : {"single", "meta"}, optional
        Take the contigs for one genome, or for a mixture. By default the finder works that out, and refuses DNA
        that it does not suit.
    closed : bool, default False
        Whether to leave out genes that run off the end of a contig.
    shortest : int, default 60
        The fewest bases in a gene, with its stop.
    model : GeneModel, optional
        The default is the bundled finder of prokaryotes' genes.
    species : {"fly", "fission-yeast"}, optional
        A bundled model of genes with introns, in place of `model`. The Latin names work too.
    hints : list of Intron, optional
        Introns from RNA-seq, as from `read_hints`, for a model with introns to take as evidence.
    threads : int, optional
        The default is all cores.

    Returns
    -------
    list of Gene
        In the order of the input.

    Examples
    --------
    >>> from seqlab import bio
    >>> genes = bio.find_genes(bio.read_genome("corpora/sample.fna"))
    >>> len(genes), genes[0].contig, genes[0].table
    (24, 'plasmid', 11)
    """
    whole, genes = as_genome(genome, circular), list[Gene]()
    batches = list(in_batches([whole]))
    request, model = Request.of(table, mode, closed, shortest, threads, hints), chosen_model(model, species)
    log.info(find_in_batches(lambda: batches, lambda _, found: genes.extend(found), request, model).summary)
    return genes


def self_train(
    genome: Genome | Mapping[str, object],
    *,
    table: int | None = None,
    model: GeneModel | None = None,
    species: str | None = None,
    introns: bool | None = None,
    hints: Iterable[Intron] | None = None,
    seed: int = 0,
    verbose: bool | None = None,
) -> GeneModel:
    """Train a model on one genome that has no annotation.

    Parameters
    ----------
    genome : Genome or dict
        As for `find_genes`. All its contigs are taken for one genome.
    table : int, optional
        The NCBI number of the genetic code. By default a prokaryote's is detected, and a eukaryote's is 1.
    model : GeneModel, optional
        The model to start from. The default is the bundled one that suits the genome best.
    species : {"fly", "fission-yeast"}, optional
        A bundled model to start from, in place of `model`.
    introns : bool, optional
        Whether it is a eukaryote. By default that follows from the model, or else from how tightly genes are packed.
    hints : list of Intron, optional
        A eukaryote's introns from RNA-seq, as from `read_hints`.
    seed : int, default 0
        The seed of all random choices.
    verbose : bool, optional
        Whether to show progress. By default it is shown on a terminal.

    Returns
    -------
    GeneModel
        For the `model` of `find_genes`. It has `save`.

    Examples
    --------
    >>> from seqlab import bio
    >>> genome = bio.read_genome("corpora/sample.fna")
    >>> len(bio.find_genes(genome, model=bio.self_train(genome)))
    24
    """
    whole, model, random = as_genome(genome), chosen_model(model, species), np.random.default_rng(seed)
    request = Request.of(table, "single", False, SHORTEST, 1, hints)
    if introns is None:
        introns = model.finds_introns if model else bool(request.hints) or _is_eukaryote(whole, random)
    if model and model.finds_introns != introns:
        raise OptionError(f"The model to start from is for genes {'without' if introns else 'with'} introns.")
    if not introns:
        return self_trained_model(_plan([whole], request, model), model)
    dna.check(whole.sequences)
    evidence, starts = request.hints or Hints([]), [model] if model else list(map(GeneModel.of_species, SPECIES))
    evidence.check([whole])
    finders = [each.engine.with_code(table) for each in starts if isinstance(each.engine, SplicedFinder)]
    return GeneModel(self_training.self_train(whole, finders, evidence, random, verbose))


def _is_eukaryote(genome: Genome, random: np.random.Generator) -> bool:
    """By what the prokaryotes' finder sees in it. A small genome is a plasmid or a virus."""
    if genome.size < SMALLEST_EUKARYOTE:
        return False
    part = genome.pieces(excerpt(genome, 1_000_000, random))
    return not is_packed(_plan([part], Request(mode="single"), None).find(part).genes, part)


def chosen_model(model: GeneModel | None, species: str | None) -> GeneModel | None:
    if not isinstance(model, GeneModel | None):
        raise InputTypeError(f"model is a GeneModel, as from GeneModel.load(path), not {model!r:.40}.")
    if model and species:
        raise OptionError("A species chooses among the bundled models. Give a model or a species, not both.")
    return model if species is None else GeneModel.of_species(species)


def self_trained_model(plan: Plan, model: GeneModel | None) -> GeneModel:
    if not plan.reusable:
        raise OptionError("There is a self-trained model only for one genome of 10,000 bases or more. See --single.")
    return GeneModel(plan.reusable, (model or _bundled()).credit)


def find_in_batches(
    batches: Batches, take: Callable[[Genome, list[Gene]], None], request: Request, model: GeneModel | None
) -> Plan:
    """`take` gets each batch with its genes, in order."""
    plan, causes, examples = _plan(batches(), request, model), Counter[str](), dict[str, str]()
    if request.hints:
        request.hints.check(batches())

    def finish(result: tuple[Genome, Found]) -> None:
        batch, (genes, skipped) = result
        for name, cause in skipped.items():
            causes[cause] += 1
            examples[cause] = min(name, examples.get(cause, name))
        take(batch, genes)

    ordered_each(lambda batch: (batch, plan.find(batch)), batches(), finish, request.threads)
    for cause, count in causes.items():
        left_out = f"No genes are given for {count:,} contig(s), such as {examples[cause]!s:.60}"
        log.warning(f"{left_out}: the DNA {cause}. To look for them all the same, give --meta.")
    return plan


def _plan(batches: Iterable[Genome], request: Request, model: GeneModel | None) -> Plan:
    if request.hints and not (model and model.finds_introns):
        raise OptionError("Hints are for a model of genes with introns. Give one, or a species.")
    sample = Sample.of(batches, 0) if request.mode == "single" else Sample.of(batches)
    return (model or _bundled()).engine.plan(sample, request)


@cache
def _bundled() -> GeneModel:
    return GeneModel.load()
