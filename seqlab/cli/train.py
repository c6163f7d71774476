"""The `train` command."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from seqlab.cli import options, source
from seqlab.data.spans import SCHEMES
from seqlab.errors import OptionError
from seqlab.io.files import read_blocks
from seqlab.io.formats import files_of
from seqlab.io.lists import read_tag_dictionary, read_word_list, read_word_vectors
from seqlab.io.source import Source
from seqlab.models.hmm.model import HMM
from seqlab.models.hmm.refined import RefinedHMM
from seqlab.models.loading import METHODS, class_for, load_tagger
from seqlab.models.pipeline.model import Pipeline
from seqlab.models.pipeline.parts import LEMMA
from seqlab.models.tagger import Tagger
from seqlab.workflows.training import Training, train_pipeline


@click.command()
@source.options
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--method", type=click.Choice(list(METHODS)), help="The kind of model. Default: crf.")
@options.features
@options.encoder
@options.entities
@click.option("--tagset", help="Map an NLTK corpus's tags, as with universal.")
@click.option("--scheme", type=click.Choice(["auto", "none", *SCHEMES]), help="Of span labels. Default: auto.")
@click.option("--word-list", "lists", multiple=True, metavar="FILE", help="Names of one kind, one a line. Repeatable.")
@click.option("--word-vectors", "vectors", metavar="FILE", help="In the text format of GloVe or word2vec.")
@click.option("--dev", metavar="SOURCE", help="Held-out data to stop early on. Default: a data set's own.")
@click.option("--templates", metavar="FILE", help="Feature templates, one a line.")
@click.option("--algorithm", type=click.Choice(["adagrad", "lbfgs"]), help="Default: adagrad, or lbfgs with a penalty.")
@click.option("--max-iter", type=int, metavar="N", help="The most passes over the data.")
@click.option("--c1", type=float, help="The L1 penalty, for lbfgs or the Laplace prior.")
@click.option("--c2", type=float, help="The L2 penalty, for lbfgs.")
@click.option("--prior", type=click.Choice(["gaussian", "laplace"]), help="For an SVM: laplace gives a sparse model.")
@click.option("--bayesian", is_flag=True, default=None, help="For a CRF: average over a posterior of the weights.")
@click.option("--temperature", type=float, help="For a CRF: more makes it less sure. Default: by the data.")
@click.option("--durations", metavar="N|learned", help="For a CRF or an HMM: the least length of runs, or learn them.")
@click.option("--variational", is_flag=True, default=None, help="For an HMM without labels: variational Bayes.")
@click.option("--order", type=int, metavar="N", help="For an HMM: how many labels back a move depends on, 1 or 2.")
@click.option("--transition-prior", type=float, metavar="COUNT", help="For an HMM: added to every move's count.")
@click.option("--emission-prior", type=float, metavar="COUNT", help="For an HMM: added to every word's count.")
@click.option("--states", "n_states", type=int, metavar="N", help="For an HMM: learn N states from unlabelled SOURCE.")
@click.option("--tag-dictionary", metavar="FILE", help="For an HMM: lines of a word and the labels it may have.")
@click.option("--unlabelled", metavar="SOURCE", help="For an HMM: text or CoNLL-U to learn from without labels.")
@click.option("--restarts", type=int, metavar="N", help="For an HMM without labels: keep the best of N starts.")
@click.option("--margin", type=float, help="For refined-hmm: 0, the default, is conditional likelihood; try 1.")
@click.option("--start-from", metavar="MODEL", help="Go on training this model.")
@click.option("--abbreviations", metavar="FILE", help="Words such as Prof., whose full stop ends no sentence.")
@options.credit
@options.threads
@options.scheduler
@options.seed
@options.quiet
def train(
    output: str,
    method: str | None,
    entities: str | None,
    lists: tuple[str, ...],
    vectors: str | None,
    dev: str | None,
    templates: str | None,
    tag_dictionary: str | None,
    unlabelled: str | None,
    start_from: str | None,
    abbreviations: str | None,
    credit: str | None,
    scheduler: str | None,
    quiet: bool,
    **settings: Any,
) -> None:
    """Train a tagger on the corpus SOURCE.

    SOURCE has tokens with labels, or documents with spans. The model gets a tokenizer too if SOURCE shows how its
    words were written. Several labels, as in --label upos,xpos,feats,lemma, make a pipeline.
    """
    where = source.take_source(settings)
    inputs = [templates, abbreviations, tag_dictionary, vectors, *lists]
    inputs += [str(file) for place in (dev, unlabelled, entities) if place for file in files_of(Source(place))]
    options.check_model_output(output, *files_of(where), *inputs)
    outputs = _pipeline_outputs(where, entities)
    if outputs and (method or start_from or scheduler or where.choice.features):
        raise OptionError("--method, --start-from, --scheduler and --features do not apply to a pipeline.")
    if start_from:
        model: Any = _earlier(start_from, method, bool(templates or lists or vectors))
    else:
        model = Pipeline(outputs) if outputs else class_for(method or "crf")()
    settings["templates"] = templates and "".join(read_blocks(templates)).splitlines()
    if str(settings["durations"]).isdecimal():
        settings["durations"] = int(settings["durations"])
    settings["tag_dictionary"] = tag_dictionary and read_tag_dictionary(tag_dictionary)
    settings["word_lists"] = {Path(path).name: read_word_list(path) for path in lists} or None
    settings["word_vectors"] = vectors and read_word_vectors(vectors)
    _configure(model, settings | {"verbose": not quiet}, {"dev": dev, "unlabelled": unlabelled})

    if scheduler and getattr(model, "algorithm", "") is None:  # The only one that can sum over shards.
        model.algorithm = "lbfgs"
    model.credit, started = credit or model.credit, time.perf_counter()
    labelled = not (settings["n_states"] or (tag_dictionary and not where.choice.label and not unlabelled))
    kept_whole = "".join(read_blocks(abbreviations)).split() if abbreviations else []
    history = getattr(model, "history_", None)
    try:
        with options.cluster(scheduler) as client:
            if outputs:
                train_pipeline(model, where, entities, dev, kept_whole)
            else:
                Training(where, labelled, dev, unlabelled, kept_whole, client).run(model)
    except KeyboardInterrupt:
        _save_unfinished(model if getattr(model, "history_", None) is not history else None, Path(output))
        raise
    model.save(output)
    if not quiet:
        learned = ", ".join(model.parts_.names) if outputs else f"{len(model.classes_)} labels"
        print(f"Saved {output}: {learned}, {time.perf_counter() - started:.1f} s.", file=sys.stderr)


def _pipeline_outputs(where: Source, entities: str | None) -> list[str]:
    """There are none, unless several are asked for, or lemmas. A file of labels may have a comma in its name."""
    label = str(where.choice.label or "")
    names = [] if Path(label).is_file() else [name.strip() for name in label.split(",") if name.strip()]
    if entities and not names:
        raise OptionError("--entities adds to a pipeline. Name its other outputs, as with --label upos,lemma.")
    names = [name.lower() if name.lower() == LEMMA else name for name in names]
    return names if len(names) > 1 or entities or names == [LEMMA] else []


def _earlier(path: str, method: str | None, new_features: bool) -> Any:
    model = load_tagger(path, "--start-from")
    if method == RefinedHMM.method and type(model) is HMM and not new_features:
        return RefinedHMM.of(model)
    if new_features or method not in (None, model.method):
        raise OptionError("--start-from keeps the earlier model's method and features. Leave those options out.")
    return model.set_params(warm_start=True)


def _configure(model: Tagger, settings: dict[str, Any], sources: dict[str, str | None]) -> None:
    given = {name: value for name, value in (settings | sources).items() if value is not None}
    takes = {*model.get_params(), "dev", *(["unlabelled"] if getattr(model, "generative", False) else [])}
    if foreign := given.keys() - takes:
        option = "--" + min(foreign).removeprefix("n_").replace("_", "-")
        raise OptionError(
            f"{option} does not apply to {'a' if isinstance(model, Pipeline) else '--method'} {model.method}."
        )
    if given.get("algorithm") == "adagrad":  # An earlier model's penalties do not apply to it.
        model.set_params(c1=None, c2=None)
    model.set_params(**{name: value for name, value in given.items() if name not in sources})


def _save_unfinished(model: Tagger | None, output: Path) -> None:
    if model is None:
        print("Interrupted before any training. Nothing was written.", file=sys.stderr)
        return
    if output.exists() and output.stat().st_size:  # A finished model is not given up for an unfinished one.
        output = output.with_suffix(".interrupted" + output.suffix)
    model.save(output)
    print(f"Interrupted. The model so far is in {output}.", file=sys.stderr)
