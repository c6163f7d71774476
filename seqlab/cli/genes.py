"""The `genes` commands."""

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from seqlab.bio.finding import chosen_model, self_train, self_trained_model
from seqlab.bio.gene_models import GENE_METHODS, SPECIES, GeneModel
from seqlab.bio.orfs import SHORTEST
from seqlab.bio.request import Request
from seqlab.cli import options
from seqlab.data.genes import have_introns
from seqlab.errors import OptionError, SeqlabError
from seqlab.evaluation.genes import SHORT, gene_scores
from seqlab.io.bio.genome_files import read_annotated, read_comparable, read_genome
from seqlab.io.bio.hints import read_hints
from seqlab.io.files import STANDARD_STREAM, check_outputs
from seqlab.io.streams import say
from seqlab.workflows.genes import FORMATS, GeneFinding, Outputs, Result

ROWS = {"stop": "3' end", "exact": "Both ends", "nucleotide": "Nucleotide"}
ROWS |= {f"short_{key}": f"{ROWS[key]}, under {SHORT} bases" for key in ("stop", "exact")}
SPLICED_ROWS = {"exon": "Exon", "gene": "Gene", "nucleotide": "Nucleotide"}
hints_option = click.option(
    "--hints", "hint_files", multiple=True, metavar="FILE", help="Introns from RNA-seq: GFF, or STAR's SJ.out.tab."
)


@click.group()
def genes() -> None:
    """Find genes in prokaryotes and eukaryotes; train and score gene models."""


@genes.command()
@click.argument("sources", metavar="GENOME...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", default=STANDARD_STREAM, help="Write the genes here.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="Default: by the name after -o, or else gff3.")
@click.option("--proteins", metavar="FILE", help="Also write the proteins, as FASTA.")
@click.option("--nucleotides", metavar="FILE", help="Also write the genes' DNA, as FASTA.")
@click.option("--headers", type=click.Choice(["seqlab", "prodigal"]), default="seqlab", help="Of those two files.")
@click.option("-m", "--model", "model_file", metavar="MODEL", help="From `genes train` or --save-model.")
@click.option("--species", metavar="NAME", help=f"A bundled model with introns: {' or '.join(SPECIES)}.")
@hints_option
@click.option("--save-model", metavar="MODEL", help="Write the model that was self-trained on this genome.")
@click.option("--single", is_flag=True, help="Take all the contigs for one genome. Default: work that out.")
@click.option("--meta", is_flag=True, help="Take them for a mixture.")
@click.option("--table", type=int, metavar="N", help="The genetic code. Default: 11, 4, 15 or 25, as detected.")
@click.option("--circular/--linear", default=None, help="Of every contig. Default: as each header says.")
@click.option("--closed", is_flag=True, help="Leave out genes that run off the end of a contig.")
@click.option("--shortest", type=int, default=SHORTEST, metavar="N", help="The fewest bases in a gene. Default: 60.")
@options.threads
@options.quiet
def find(
    sources: tuple[str, ...],
    output: str,
    format: str | None,
    proteins: str | None,
    nucleotides: str | None,
    headers: str,
    model_file: str | None,
    species: str | None,
    hint_files: tuple[str, ...],
    save_model: str | None,
    single: bool,
    meta: bool,
    circular: bool | None,
    quiet: bool,
    **settings: Any,
) -> int:
    """Find the genes in GENOME: a FASTA, FASTQ or GenBank file of one genome, a mixture of contigs, or reads.

    With no options it is for prokaryotes. For a eukaryote, give --species or -m.

    Several files are each taken on their own. Then -o, --proteins and --nucleotides name folders.
    """
    if single and meta:
        raise OptionError("Give --single or --meta, not both.")
    hints = read_hints(hint_files) if hint_files else None
    request = Request.of(mode="single" if single else "meta" if meta else None, hints=hints, **settings)
    model = chosen_model(GeneModel.load(model_file) if model_file else None, species)
    outputs = Outputs(output, proteins, nucleotides)
    if save_model and model and model.finds_introns:
        raise OptionError("--save-model is for prokaryotes. `genes train GENOME` self-trains on a eukaryote.")
    finding = GeneFinding(request, model, circular, format, headers == "prodigal")
    if len(sources) > 1 or output.endswith("/") or os.path.isdir(output):
        if save_model:
            raise OptionError("--save-model takes one genome, and a file after -o.")
        return _report_each(sources, finding.run_each(sources, outputs, model_file, *hint_files), quiet)
    check_outputs([*outputs, save_model], *sources, model_file, *hint_files)
    saving = (lambda plan: self_trained_model(plan, model).save(save_model)) if save_model else None
    result = finding.run(sources[0], outputs, saving)
    if not quiet:
        say(str(result))
    return 0


def _report_each(sources: tuple[str, ...], results: Iterator[Result | SeqlabError], quiet: bool) -> int:
    status = 0
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, SeqlabError):
            status = 1
            say(f"Error in {source}: {result}")
        elif not quiet:
            say(f"{source}: {result}")
    return status


@genes.command()
@click.argument("sources", metavar="GENOME [ANNOTATION]...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--method", type=click.Choice(GENE_METHODS), default="finder", help="With introns, finder is the crf.")
@click.option("--introns/--no-introns", default=None, help="Whether it is a eukaryote. Default: work that out.")
@click.option("--table", type=int, metavar="N", help="The genetic code, if the annotation does not state it.")
@click.option("--unsure-starts", multiple=True, metavar="FILE", help="One of the files, whose starts are unreliable.")
@click.option("--species", metavar="NAME", help="With no annotation: the bundled model to start from.")
@click.option("-m", "--model", "model_file", metavar="MODEL", help="With no annotation: the model to start from.")
@hints_option
@options.credit
@options.seed
@options.quiet
def train(
    sources: tuple[str, ...],
    output: str,
    method: str,
    unsure_starts: tuple[str, ...],
    species: str | None,
    model_file: str | None,
    hint_files: tuple[str, ...],
    credit: str | None,
    quiet: bool,
    **settings: Any,
) -> None:
    """Learn from GenBank files, or from FASTA files each followed by its GFF3 or GTF.

    Given one genome with no annotation, it trains on the genes that it finds there.
    """
    options.check_model_output(output, *sources, *hint_files, *filter(None, [model_file]))
    if strangers := set(unsure_starts) - set(sources):
        raise OptionError(f"--unsure-starts names one of the files to train on, which {min(strangers)} is not.")
    genomes = read_annotated(sources) if sources[1:] else [(sources, read_genome(sources[0]))]
    if sources[1:] or genomes[0][1].genes:
        if species or model_file or hint_files:
            raise OptionError(
                "--species, -m and --hints are for a genome with no annotation. `genes find` takes hints."
            )
        sure, unsure = ([each for files, each in genomes if set(files).isdisjoint(unsure_starts) == k] for k in (1, 0))
        model = GeneModel.train(sure, method, unsure_starts=unsure, verbose=not quiet, **settings)
        origin = (
            f"from {sum(len(each.genes) for _, each in genomes):,} {'transcripts' if model.finds_introns else 'genes'}"
        )
    else:
        if method != "finder":
            raise OptionError(f"{sources[0]} marks no genes, and --method needs some. Give its annotation after it.")
        start, hints = (
            GeneModel.load(model_file) if model_file else None,
            read_hints(hint_files) if hint_files else None,
        )
        model = self_train(genomes[0][1], model=start, species=species, hints=hints, verbose=not quiet, **settings)
        origin = "self-trained with no annotation"
    model.credit = credit or model.credit
    model.save(output)
    if not quiet:
        print(f"Saved {output}, {origin}{', for genes with introns' * model.finds_introns}.", file=sys.stderr)


@genes.command("eval")
@click.argument("predicted")
@click.argument("reference")
@options.as_json
def evaluate(predicted: str, reference: str, as_json: bool) -> None:
    """Score the genes in PREDICTED against those in REFERENCE. Each is a GFF3, GTF or GenBank file."""
    wanted, found, lengths = read_comparable(reference, predicted)
    scores = gene_scores(wanted, found, lengths)
    if as_json:
        print(json.dumps(scores))
        return
    from seqlab.cli.tables import print_matches

    rows = SPLICED_ROWS if have_introns(wanted, 1) else ROWS
    print_matches("Matched by", {name: scores[key] for key, name in rows.items()})
