"""The `eval` command."""

import json
from dataclasses import replace
from itertools import chain
from typing import Any

import click

from seqlab.cli import options, source
from seqlab.corpus import Corpus, words_of
from seqlab.errors import OptionError, missing_columns
from seqlab.evaluation.raw_text import raw_text_scores
from seqlab.evaluation.spans import span_scores
from seqlab.evaluation.tokens import token_scores
from seqlab.io.sources import Source
from seqlab.spans import Scheme
from seqlab.taggers import Tagger


@click.command("eval")
@source.options
@options.model
@click.option("--tagset", help="The bundled model's tags (universal, penn); with -m, an NLTK corpus's (universal).")
@click.option("--raw", is_flag=True, help="Also score from raw text, with the model's tokenizer.")
@options.as_json
@options.threads
def evaluate(
    model_file: str | None, tagset: str | None, raw: bool, as_json: bool, threads: int | None, **given: Any
) -> None:
    """Score a model on the labelled corpus SOURCE."""
    where = source.take_source(given, tagset=model_file and tagset, default_split="test")
    model, column = options.open_model(model_file, None if model_file else tagset, str(where.label or ""), threads)
    corpus = _read(where, model, column)
    predicted = model.predict(corpus.sequences)
    if scheme := model.scheme_ and (Scheme.of(corpus.labels) or model.scheme_):
        assert model.scheme_
        predicted = [
            scheme.labels(model.scheme_.spans(path), len(path)) for path in predicted
        ]  # As the corpus has them.
    elif set(model.classes_).isdisjoint(chain.from_iterable(corpus.labels)):
        raise OptionError(f"Column {corpus.column} has none of the model's labels. Choose another with --label.")
    scores: dict[str, Any] = dict(token_scores(corpus.labels, predicted))
    scores |= span_scores(corpus.labels, predicted, scheme) if scheme else {}
    scores |= raw_text_scores(corpus, model.tag_text) if raw else {}
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        shown = f"{value:.2%}" if isinstance(value, float) else f"{value:,}" if isinstance(value, int) else value
        print(f"{name.replace('_', ' ').capitalize().replace('f1', 'F1'):<20}{shown:>10}")


def _read(where: Source, model: Tagger, column: str) -> Corpus:
    """With the columns that the model was trained on, where the corpus has them by those names."""
    corpus = replace(where, likely_label=column, likely_features=model.feature_columns).corpus()
    if len(corpus.features) < len(model.feature_columns):
        raise (missing_columns(model.feature_columns, where.name))
    if corpus.features and not model.feature_columns:
        corpus.sequences = list(map(words_of, corpus.sequences))
    return corpus
