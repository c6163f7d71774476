"""The formats in which tagged sentences are written."""

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count, repeat

from seqlab.corpus import Sentence, words_of
from seqlab.io import conllu, page, residues
from seqlab.io.fasta import Record
from seqlab.spans import Scheme

Writer = Callable[[Sentence], str]
FORMATS = ["slash", "conllu", "conll", "jsonl", "csv", "html", "fasta"]
SUFFIXES = {".conllu": "conllu", ".conll": "conll", ".tsv": "conll", ".jsonl": "jsonl", ".json": "jsonl"}
SUFFIXES |= {".csv": "csv", ".html": "html", ".htm": "html", ".fasta": "fasta", ".3line": "fasta"}
OPENINGS = {"csv": "sentence_id,word,tag\n", "html": page.OPENING}
_FORMULA = re.compile(r"(?![-+]?[0-9.,]*$)\s*[-+=@].")


def make_writer(format: str, column: str, scheme: Scheme | None = None) -> Writer:
    """`column` is where CoNLL-U gets the labels."""
    numbers = count(1)
    if format == "fasta":
        return lambda sentence: residues.format_sentence(sentence, next(numbers))
    if format == "conllu":
        place = conllu.label_column(column)
        return lambda sentence: conllu.format_sentence(sentence, place, next(numbers))
    return {
        "slash": each_path(_slash, "{:.6g}\t", "\n"),
        "conll": each_path(_conll, "# probability = {:.6g}\n"),
        "jsonl": _json_line,
        "csv": lambda sentence: _csv_rows(sentence, next(numbers)),
        "html": each_path(lambda sentence: page.format_sentence(sentence, scheme), "<p>Probability {:.3g}</p>"),
    }[format]


def each_path(write: Writer, heading: str, closing: str = "") -> Writer:
    """A writer that repeats a sentence for each of its paths, if it has several."""

    def write_all(sentence: Sentence) -> str:
        if sentence.paths is None:
            return write(sentence)
        copies = [(replace(sentence, labels=labels, confidence=None), chance) for labels, chance in sentence.paths]
        return (
            "".join(("" if chance is None else heading.format(chance)) + write(copy) for copy, chance in copies)
            + closing
        )

    return write_all


def _with_confidence(sentence: Sentence, separator: str) -> list[object]:
    if sentence.confidence is None:
        return sentence.labels
    return [
        f"{label}{separator}{chance:.3f}" for label, chance in zip(sentence.labels, sentence.confidence, strict=True)
    ]


def _slash(sentence: Sentence) -> str:
    pairs = zip(words_of(sentence.tokens), _with_confidence(sentence, "/"), strict=True)
    return " ".join([f"{token.replace(' ', '_')}/{label}" for token, label in pairs]) + "\n"


def _conll(sentence: Sentence) -> str:
    tokens = [token if isinstance(token, str) else "\t".join(token) for token in sentence.tokens]
    pairs = zip(tokens, _with_confidence(sentence, "\t"), strict=True)
    return "".join([f"{token}\t{label}\n" for token, label in pairs]) + "\n"


def _csv_rows(sentence: Sentence, number: int) -> str:
    """What a spreadsheet would run as a formula gets an apostrophe before it."""
    columns = words_of(sentence.tokens), map(str, sentence.labels)
    cells = (["'" + cell if _FORMULA.match(cell) else cell for cell in column] for column in columns)
    csv.writer(rows := io.StringIO(), lineterminator="\n").writerows(zip(repeat(number), *cells))
    return rows.getvalue()


def _json_line(sentence: Sentence) -> str:
    record: dict[str, object] = {"tokens": list(words_of(sentence.tokens)), "labels": sentence.labels}
    if isinstance(sentence.source, Record):
        record["id"] = sentence.source.id
    if sentence.text is not None:
        record |= {"text": sentence.text, "starts": sentence.starts, "ends": sentence.ends}
    if sentence.confidence is not None:
        record["confidence"] = sentence.confidence
    if sentence.paths is not None:
        record["paths"] = [
            {"labels": labels} | ({} if p is None else {"probability": p}) for labels, p in sentence.paths
        ]
    if sentence.spans is not None:
        located = [span.located(sentence.starts, sentence.ends) for span in sentence.spans]
        record["spans"] = [
            {key: value for key, value in span._asdict().items() if value is not None} for span in located
        ]
    line = json.dumps(record, ensure_ascii=False)
    if not line.isascii():  # Some readers take these for line ends.
        line = line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
    return line + "\n"
