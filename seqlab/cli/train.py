"""The `train` command."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from seqlab.cli import options
from seqlab.errors import OptionError
from seqlab.io.files import check_output, read_blocks
from seqlab.io.sources import read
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
    check_output(output, source, dev, templates, abbreviations)
    if start_from and (templates or method):
        raise OptionError("--start-from keeps the earlier model's method and templates. Leave those options out.")
    model: Any = load(start_from).set_params(warm_start=True) if start_from else METHODS[method or "crf"]()
    settings |= {"templates": templates and "".join(read_blocks(templates)).splitlines(), "verbose": not quiet}
    model.set_params(**{name: value for name, value in settings.items() if value is not None})

    started = time.perf_counter()
    corpus = read(source, label or model.column, encoding)
    held_out = read(dev, corpus.column, encoding) if dev else None
    model.column, model.credit = corpus.column, credit or model.credit
    if not quiet:
        n_tokens = sum(map(len, corpus.sequences))
        print(f"Training on {len(corpus):,} sentences, {n_tokens:,} tokens, column {corpus.column}.", file=sys.stderr)
    if model.tokenizer is None and shows_spelling(corpus):
        kept_whole = "".join(read_blocks(abbreviations)).split() if abbreviations else []
        model.tokenizer = Tokenizer.learn(corpus, kept_whole, model.seed)
    try:
        model.fit(corpus.sequences, corpus.labels, dev=held_out and (held_out.sequences, held_out.labels))
    except KeyboardInterrupt:
        _save_unfinished(model, Path(output))
        raise
    model.save(output)
    if not quiet:
        print(f"Saved {output}: {len(model.classes_)} labels, {time.perf_counter() - started:.1f} s.", file=sys.stderr)


def _save_unfinished(model: Tagger, output: Path) -> None:
    if not hasattr(model, "classes_"):
        print("Interrupted before any training. Nothing was written.", file=sys.stderr)
        return
    if output.exists() and output.stat().st_size:  # A finished model is not given up for an unfinished one.
        output = output.with_suffix(".interrupted" + output.suffix)
    model.save(output)
    print(f"Interrupted. The model so far is in {output}.", file=sys.stderr)
