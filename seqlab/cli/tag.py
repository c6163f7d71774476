"""The `tag` command."""

import sys
from dataclasses import fields
from typing import Any

import click

from seqlab.cli import decoding, options, text_input
from seqlab.errors import OptionError
from seqlab.io.conllu import LABEL_COLUMNS
from seqlab.io.files import STANDARD_STREAM, check_output, suffix_of, writing_text
from seqlab.io.writers import FORMATS, OPENINGS, SUFFIXES, Writer, each_path, make_writer


@click.command()
@text_input.options
@options.model
@options.tagset
@click.option("-o", "--output", metavar="FILE", default=STANDARD_STREAM, help="Write here.")
@click.option("--format", type=click.Choice(FORMATS), help="Default: by the output's name, then by the input.")
@options.label
@decoding.options
@options.threads
def tag(
    model_file: str | None,
    tagset: str | None,
    output: str,
    format: str | None,
    label: str | None,
    threads: int | None,
    **given: Any,
) -> None:
    """Tag TEXT, a file (-i) or standard input."""
    text = text_input.TextInput(**{field.name: given.pop(field.name) for field in fields(text_input.TextInput)})
    check_output(output, text.source, model_file)
    model, column = options.open_model(model_file, tagset, label, threads)
    format = format or SUFFIXES.get(suffix_of(output))
    decoder = decoding.Decoding(model, **given)
    kind, batches = text.sentences(model)
    if format is None and kind != "text":  # A corpus comes back as one.
        format = (
            "jsonl"
            if decoder.adds_fields or kind == "jsonl"
            else kind
            if kind in ("conllu", "fasta", "slash")
            else "conll"
        )
    decoder.with_spans = format in ("jsonl", "html")
    write = _writer(format, output, column if label or column in LABEL_COLUMNS else "xpos", decoder)
    with writing_text(output) as stream:
        stream.write(OPENINGS.get(format or "", ""))
        for batch in filter(None, batches):
            decoder.label(batch)
            stream.write("".join(map(write, batch)))
            if output == STANDARD_STREAM:
                stream.flush()


def _writer(format: str | None, output: str, column: str, decoder: decoding.Decoding) -> Writer:
    if format in ("conllu", "csv", "fasta") and decoder.adds_fields:
        raise OptionError(
            f"{format} has no place for probabilities or further paths. Use --format jsonl, conll or slash."
        )
    if format is None and output == STANDARD_STREAM and sys.stdout.isatty():
        from seqlab.cli.terminal import interlinear

        return each_path(interlinear, "{:.1%}\n")
    return make_writer(format or "slash", column, decoder.model.scheme_)
