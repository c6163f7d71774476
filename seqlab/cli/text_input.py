"""Unlabelled input, for the commands that take it: arguments, a file or standard input."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import click

from seqlab.cli.options import together
from seqlab.cli.source import data_set_options
from seqlab.corpus import Sentence
from seqlab.errors import OptionError
from seqlab.io import conllu, residues
from seqlab.io.files import STANDARD_STREAM, read_blocks
from seqlab.io.sources import FORMATS, TABLE_READERS, Source
from seqlab.io.table import Table
from seqlab.io.untagged import detect_format, is_live
from seqlab.taggers import Tagger
from seqlab.text.lines import WORDS, split_lines

BATCH = 2000  # Sentences of a corpus to a batch.
options = together(
    click.argument("text", nargs=-1),
    click.option("-i", "--input", "source", metavar="SOURCE", help="A file of text, or any corpus."),
    click.option("--tokenized", is_flag=True, help="The input has a sentence a line and spaces between tokens."),
    click.option("--lines/--wrapped", default=None, help="Whether a line break ends a sentence. Default: in a pipe."),
    click.option("--input-format", type=click.Choice(["text", *FORMATS]), help="Default: by its name or first line."),
    data_set_options,
)


@dataclass
class TextInput:
    text: tuple[str, ...] = ()
    source: str | None = None
    tokenized: bool = False
    lines: bool | None = None
    input_format: str | None = None
    encoding: str = "utf-8"
    tokens: str | None = None
    split: str | None = None
    config: str | None = None
    revision: str | None = None
    streaming: bool = False

    def __post_init__(self) -> None:
        self.text = () if self.text == (STANDARD_STREAM,) else self.text
        if self.text and self.source is not None:
            raise OptionError("Give text or -i SOURCE, not both.")
        if self.text and all(map(os.path.isfile, self.text)):
            command = click.get_current_context().info_name
            raise OptionError(f"{self.text[0]} is a file. To read what it holds, use: {command} -i {self.text[0]}")
        self.source = None if self.text else self.source or STANDARD_STREAM

    def sentences(self, model: Tagger, default_split: str = "test") -> tuple[str, Iterator[list[Sentence]]]:
        """The input's format, and batches of its sentences."""
        kind, blocks, lines = "text", iter([" ".join(self.text)]), bool(self.lines)
        if self.source is not None:
            where = Source(
                self.source,
                split=self.split,
                config=self.config,
                revision=self.revision,
                streaming=self.streaming,
                default_split=default_split,
            )
            if not where.is_text_file:
                return "table", self._batches(where.table(), model)
            if self.source == STANDARD_STREAM and sys.stdin.isatty():
                print("Type text, and end with Ctrl-D.", file=sys.stderr)
            blocks, lines = (
                read_blocks(self.source, self.encoding),
                is_live(self.source) if self.lines is None else lines,
            )
            if not self.tokenized:
                kind, blocks = (
                    (self.input_format, blocks)
                    if self.input_format
                    else detect_format(self.source, blocks, bool(model.residues_))
                )
            if kind == "conllu":
                return kind, conllu.read_sentences(blocks, where.name, model.feature_columns)
            if kind == "fasta":
                return kind, residues.read_sentences(blocks, where.name)
            if kind != "text":
                return kind, self._batches(TABLE_READERS[kind].read_table(blocks, where.name), model)
        model.require_no_columns()
        return kind, split_lines(blocks, WORDS) if self.tokenized else model.split_text(blocks, lines)

    def _batches(self, table: Table, model: Tagger) -> Iterator[list[Sentence]]:
        sequences = table.untagged(self.tokens, list(model.feature_columns))
        return (list(map(Sentence, sequences[k : k + BATCH])) for k in range(0, len(sequences), BATCH))
