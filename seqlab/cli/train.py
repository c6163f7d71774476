"""The `train` command."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from seqlab.cli import options
from seqlab.cli.text_input import TextInput
from seqlab.corpus import Corpus
from seqlab.errors import OptionError
from seqlab.io.files import STANDARD_STREAM, check_output, read_blocks
from seqlab.io.sources import read
from seqlab.io.tables import read_tag_dictionary
from seqlab.taggers import METHODS, Tagger, load
from seqlab.text.running_text import shows_spelling
from seqlab.text.tokenizer import Tokenizer


@click.command()
@click.argument("source")
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--method", type=click.Choice(list(METHODS)), help="The kind of model. Default: crf.")
@options.label
@click.option("--dev", metavar="SOURCE", help="Held-out data to stop early on.")
@click.option("--templates", metavar="FILE", help="Feature templates, one a line.")
@click.option("--algorithm", type=click.Choice(["adagrad", "lbfgs"]), help="Default: adagrad, or lbfgs with a penalty.")
@click.option("--max-iter", type=int, metavar="N", help="The most passes over the data.")
@click.option("--c1", type=float, help="The L1 penalty, for lbfgs.")
@click.option("--c2", type=float, help="The L2 penalty, for lbfgs.")
@click.option("--order", type=int, metavar="N", help="For an HMM: how many labels back a move depends on, 1 or 2.")
@click.option("--transition-prior", type=float, metavar="COUNT", help="For an HMM: added to every move's count.")
@click.option("--emission-prior", type=float, metavar="COUNT", help="For an HMM: added to every word's count.")
@click.option("--states", "n_states", type=int, metavar="N", help="For an HMM: learn N states from unlabelled SOURCE.")
@click.option("--tag-dictionary", metavar="FILE", help="For an HMM: lines of a word and the labels it may have.")
@click.option("--unlabelled", metavar="SOURCE", help="For an HMM: text or CoNLL-U to learn from without labels.")
@click.option("--restarts", type=int, metavar="N", help="For an HMM without labels: keep the best of N starts.")
@click.option("--start-from", metavar="MODEL", help="Go on training this model.")
@click.option("--abbreviations", metavar="FILE", help="Words such as Prof., whose full stop ends no sentence.")
@click.option("--credit", help="The data's makers and licence, to keep in the model.")
@options.encoding
@options.threads
@options.seed
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
def train(
    source: str,
    output: str,
    method: str | None,
    label: str | None,
    dev: str | None,
    templates: str | None,
    tag_dictionary: str | None,
    unlabelled: str | None,
    start_from: str | None,
    abbreviations: str | None,
    credit: str | None,
    encoding: str,
    quiet: bool,
    **settings: Any,
) -> None:
    """Train a tagger on the corpus SOURCE.

    It gets a tokenizer too if the corpus shows how its words were written.
    """
    if output == STANDARD_STREAM:
        raise OptionError("A model is written to a file. Give a file name, not -.")
    check_output(output, source, dev, templates, abbreviations, tag_dictionary, unlabelled)
    if start_from and (templates or method):
        raise OptionError("--start-from keeps the earlier model's method and templates. Leave those options out.")
    model: Any = load(start_from).set_params(warm_start=True) if start_from else METHODS[method or "crf"]()
    settings["templates"] = templates and "".join(read_blocks(templates)).splitlines()
    settings["tag_dictionary"] = tag_dictionary and read_tag_dictionary(tag_dictionary)
    _configure(model, settings | {"verbose": not quiet}, {"dev": dev, "unlabelled": unlabelled})

    started = time.perf_counter()
    without_labels = settings["n_states"] or (tag_dictionary and not label and not unlabelled)
    corpus = _unlabelled(source, encoding) if without_labels else read(source, label or model.column, encoding)
    extras = {"dev": read(dev, corpus.column, encoding)} if dev else {}
    model.column, model.credit = corpus.column, credit or model.credit
    if not quiet:
        n_tokens, column = sum(map(len, corpus.sequences)), f", column {corpus.column}" if corpus.column else ""
        print(f"Training on {len(corpus):,} sentences, {n_tokens:,} tokens{column}.", file=sys.stderr)
    kept_whole = "".join(read_blocks(abbreviations)).split() if abbreviations else []
    if shows_spelling(corpus):
        model.tokenizer = Tokenizer.learn(corpus, kept_whole, model.seed, model.tokenizer)
    elif abbreviations:
        raise OptionError("--abbreviations is for a tokenizer, and this corpus has no text to learn one from.")
    more = _unlabelled(unlabelled, encoding, model.tokenizer) if unlabelled else Corpus([], [])
    try:
        model.fit(corpus.sequences + more.sequences, corpus.labels + more.labels, **extras)
    except KeyboardInterrupt:
        _save_unfinished(model, Path(output))
        raise
    model.save(output)
    if not quiet:
        print(f"Saved {output}: {len(model.classes_)} labels, {time.perf_counter() - started:.1f} s.", file=sys.stderr)


def _configure(model: Tagger, settings: dict[str, Any], sources: dict[str, str | None]) -> None:
    given = {name: value for name, value in (settings | sources).items() if value is not None}
    for name in given.keys() - model.get_params().keys() - {"unlabelled" if model.method == "hmm" else "dev"}:
        option = "--" + name.removeprefix("n_").replace("_", "-")
        raise OptionError(f"{option} does not apply to --method {model.method}.")
    if given.get("algorithm") == "adagrad":  # An earlier model's penalties do not apply to it.
        model.set_params(c1=None, c2=None)
    model.set_params(**{name: value for name, value in given.items() if name not in sources})


def _unlabelled(source: str, encoding: str, tokenizer: Tokenizer | None = None) -> Corpus:
    splitter = load()
    splitter.tokenizer = tokenizer or splitter.tokenizer
    _, batches = TextInput(source=source, encoding=encoding).sentences(splitter)
    sequences = [sentence.tokens for batch in batches for sentence in batch]
    return Corpus(sequences, [[None] * len(tokens) for tokens in sequences])


def _save_unfinished(model: Tagger, output: Path) -> None:
    if not hasattr(model, "classes_"):
        print("Interrupted before any training. Nothing was written.", file=sys.stderr)
        return
    if output.exists() and output.stat().st_size:  # A finished model is not given up for an unfinished one.
        output = output.with_suffix(".interrupted" + output.suffix)
    model.save(output)
    print(f"Interrupted. The model so far is in {output}.", file=sys.stderr)
