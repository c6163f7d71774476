"""The `compare` command."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from seqlab.bio.gene_models import GENE_METHODS
from seqlab.cli import options, source
from seqlab.cli.tables import print_rows
from seqlab.comparison import compare as compare_models
from seqlab.comparison import compare_genes
from seqlab.comparison.results import Comparison, percent
from seqlab.corpora import read_corpus
from seqlab.errors import OptionError, needing
from seqlab.io.bio.genome_files import marks_genes, read_annotated
from seqlab.io.catalogue import read_catalogue
from seqlab.io.files import STANDARD_STREAM, check_output, read_blocks, writing_text
from seqlab.io.formats import files_of
from seqlab.io.source import Source
from seqlab.models.linear.likelihood import CRF
from seqlab.models.loading import METHODS, class_for
from seqlab.models.tagger import Tagger

DEFAULT_METHODS = [name for name in METHODS if name != "refined-hmm"]


@click.command()
@click.argument("places", metavar="TRAIN [TEST]", nargs=-1)
@source.reading_options
@options.features
@options.encoder
@click.option("--methods", metavar="NAMES", help=f"With commas between. Default: {', '.join(DEFAULT_METHODS)}.")
@click.option("--folds", type=int, metavar="N", help="Without TEST: cross-validate. Default: 5, or 2 for a genome.")
@click.option("--curves/--no-curves", default=None, help="Also train on parts of the data. Default: with --report.")
@click.option("--templates", metavar="FILE", help="Feature templates for every method, one a line.")
@click.option("--report", metavar="FILE", help="Write an HTML page.")
@click.option("--catalogue", metavar="FILE", help="Run every corpus of a catalogue, and print a table in Markdown.")
@click.option("--corpora", envvar="SEQLAB_CORPORA", metavar="FOLDER", help="The catalogue's. Default: $SEQLAB_CORPORA.")
@options.as_json
@options.threads
@options.seed
@options.quiet
def compare(
    places: tuple[str, ...],
    methods: str | None,
    templates: str | None,
    encoder: str | None,
    fine_tune: bool | None,
    curves: bool | None,
    report: str | None,
    catalogue: str | None,
    corpora: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Train several methods on TRAIN and score them on TEST, or by cross-validation.

    For genes, give annotated genomes as for `genes train`. The last of several is the test.
    """
    where = source.take_source(given, place=None)
    names = methods and list(dict.fromkeys(name.strip() for name in methods.split(",") if name.strip()))
    lines = templates and "".join(read_blocks(templates)).splitlines()
    added = {"crf+encoder": CRF(encoder=encoder, fine_tune=bool(fine_tune))} if encoder or fine_tune else {}
    trials = _Trials(names or None, added, lines or None, curves=bool(report) if curves is None else curves, **given)
    if bool(places) == bool(catalogue) or (catalogue and report):
        raise OptionError("Give TRAIN and perhaps TEST; or --catalogue, which makes no report.")
    if catalogue:
        _run_catalogue(catalogue, corpora or str(Path(catalogue).parent), trials, as_json)
        return
    if report:
        check_output(report, templates, *(file for place in places for file in files_of(replace(where, place=place))))
    comparison = trials.run(places, where)
    if report:
        with writing_text(report) as page:
            page.write(comparison.html("Methods compared on " + Path(places[0]).name))
    if as_json and report != STANDARD_STREAM:
        print(json.dumps(comparison.as_json()))
    elif report != STANDARD_STREAM:
        _print(comparison)


class _Trials:
    def __init__(
        self,
        names: list[str] | None,
        added: Mapping[str, Tagger],
        templates: list[str] | None,
        threads: int | None,
        quiet: bool,
        **shared: Any,
    ) -> None:
        self.names, self.added, self.templates, self.threads = names, added, templates, threads
        self.shared = shared | {"verbose": not quiet}

    def run(self, places: tuple[str, ...], where: Source) -> Comparison:
        if any(map(marks_genes, places)):
            if self.templates or self.added or where.choice.label:
                raise OptionError("--templates, --encoder and --label do not apply to genomes.")
            return self.on_genomes(places, self.names)
        return self.on_corpus(places, where, self.names or DEFAULT_METHODS)

    def on_genomes(self, files: tuple[str, ...], names: list[str] | None) -> Comparison:
        genomes = [genome for _, genome in read_annotated(files)]
        return compare_genes(genomes, names, threads=self.threads, **self.shared)

    def on_corpus(self, places: tuple[str, ...], where: Source, names: list[str]) -> Comparison:
        if len(places) > 2:
            raise OptionError(f"Give TRAIN and at most one TEST, not {len(places)} corpora.")
        settings = {"templates": self.templates, "threads": self.threads, "seed": self.shared["seed"]}
        models = {name: _model(name) for name in names} | dict(self.added)
        models = {name: model.set_params(**settings) for name, model in models.items()}
        where = replace(where, place=places[0])
        train = read_corpus(where)
        test = read_corpus(where.like(train).beside(places[1], "test"), train.tokenizer) if places[1:] else None
        return compare_models(models, train, test, **self.shared)


def _model(name: str) -> Tagger:
    if name in METHODS:
        return class_for(name)()
    if not name.startswith("sklearn:"):
        raise OptionError(f"There is no method {name!r:.40}. Choose from {', '.join(METHODS)} and sklearn:NAME.")
    with needing("sklearn"):
        from seqlab.integrations.sklearn import Chained
    return Chained.named(name.removeprefix("sklearn:"))


def _print(comparison: Comparison) -> None:
    print_rows(comparison.rows())
    print("\n" + comparison.verdict)
    if comparison.curves:
        print()
        print_rows(comparison.curves.rows(comparison.task.unit))
        print("\n" + "\n".join(comparison.curves.findings(comparison.task.unit)))


def _run_catalogue(path: str, folder: str, trials: _Trials, as_json: bool) -> None:
    done: dict[str, dict[str, Any]] = {}
    folds = trials.shared["folds"]
    for name in set(trials.names or ()) - {"finder"}:
        _model(name)  # A mistake in a name shows before the work starts.
    for entry in read_catalogue(path, folder):
        names = [name for name in trials.names or [*DEFAULT_METHODS, "finder"] if name != "finder" or entry.is_genome]
        names = [name for name in names if name in GENE_METHODS or not entry.is_genome]
        if trials.shared["verbose"]:
            print(entry.name + (f": skipped, as {entry.missing} is missing" if entry.missing else ""), file=sys.stderr)
        if names and not entry.missing:
            files, where = entry.files, Source.of(None, **entry.options)
            trials.shared["folds"] = folds if entry.is_genome or len(files) == 1 else None
            comparison = trials.on_genomes(files, names) if entry.is_genome else trials.on_corpus(files, where, names)
            done[entry.name] = comparison.as_json()
    if not done:
        raise OptionError(f"None of the corpora of {path} is in {folder}. Give their folder with --corpora.")
    if as_json:
        print(json.dumps({"corpora": done}))
        return
    scores = [{result["method"]: percent(result["score"]) for result in each["results"]} for each in done.values()]
    methods = list(dict.fromkeys(name for each in scores for name in each))
    rows = [
        [name, done[name]["metric"], *(row.get(k, "") for k in methods)] for name, row in zip(done, scores, strict=True)
    ]
    print_rows([["Corpus", "Score", *methods], *rows], left=(0, 1), markdown=True)
