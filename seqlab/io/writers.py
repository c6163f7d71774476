"""The formats in which tagged sentences are written."""

import json
from collections.abc import Callable
from itertools import count

from seqlab.corpus import Sentence
from seqlab.io import conllu

Writer = Callable[[Sentence], str]
FORMATS = ["slash", "conllu", "conll", "jsonl"]
SUFFIXES = {".conllu": "conllu", ".conll": "conll", ".tsv": "conll", ".jsonl": "jsonl", ".json": "jsonl"}


def make_writer(format: str, column: str) -> Writer:
    """`column` is where CoNLL-U gets the labels."""
    if format == "conllu":
        place, numbers = conllu.label_column(column), count(1)
        return lambda sentence: conllu.format_sentence(sentence, place, next(numbers))
    return {"slash": _slash, "conll": _conll, "jsonl": _json_line}[format]


def _slash(sentence: Sentence) -> str:
    pairs = zip(sentence.tokens, sentence.labels, strict=True)
    return " ".join([f"{token.replace(' ', '_')}/{label}" for token, label in pairs]) + "\n"


def _conll(sentence: Sentence) -> str:
    return (
        "".join([f"{token}\t{label}\n" for token, label in zip(sentence.tokens, sentence.labels, strict=True)]) + "\n"
    )


def _json_line(sentence: Sentence) -> str:
    record: dict[str, object] = {"tokens": sentence.tokens, "labels": sentence.labels}
    if sentence.text is not None:
        record |= {"text": sentence.text, "starts": sentence.starts, "ends": sentence.ends}
    line = json.dumps(record, ensure_ascii=False)
    if not line.isascii():  # Some readers take these for line ends.
        line = line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
    return line + "\n"
