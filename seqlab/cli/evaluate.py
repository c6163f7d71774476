"""The `eval` command."""

import json
from itertools import chain

import click

from seqlab.cli import options
from seqlab.errors import OptionError
from seqlab.evaluation.raw_text import raw_text_scores
from seqlab.evaluation.tokens import token_scores
from seqlab.io.sources import read


@click.command("eval")
@click.argument("source")
@options.model
@options.tagset
@options.label
@click.option("--raw", is_flag=True, help="Also score from raw text, with the model's tokenizer.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with scores from 0 to 1.")
@options.encoding
@options.threads
def evaluate(
    source: str,
    model_file: str | None,
    tagset: str | None,
    label: str | None,
    raw: bool,
    as_json: bool,
    encoding: str,
    threads: int | None,
) -> None:
    """Score a model on the labelled corpus SOURCE."""
    model, column = options.open_model(model_file, tagset, label, threads)
    corpus = read(source, column, encoding)
    if set(model.classes_).isdisjoint(chain.from_iterable(corpus.labels)):
        raise OptionError(f"The {column} column has none of the model's labels. Choose another with --label.")
    scores = token_scores(corpus.labels, model.predict(corpus.sequences))
    if raw:
        scores |= raw_text_scores(corpus, model.tag_text)
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        shown = f"{value:,}" if isinstance(value, int) else f"{value:.2%}"
        print(f"{name.replace('_', ' ').capitalize().replace('f1', 'F1'):<20}{shown:>8}")
