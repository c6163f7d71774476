"""The `tag` command."""

import os
import sys
from collections.abc import Iterator

import click

from seqlab.cli import options
from seqlab.errors import OptionError
from seqlab.io import conllu
from seqlab.io.files import STANDARD_STREAM, check_output, display_name, read_blocks, suffix_of, writing_text
from seqlab.io.untagged import detect_format, is_live
from seqlab.io.writers import FORMATS, SUFFIXES, Writer, make_writer
from seqlab.text.lines import WORDS, split_lines


@click.command()
@click.argument("text", nargs=-1)
@click.option("-i", "--input", "source", metavar="SOURCE", help="A file of text or CoNLL-U, plain or compressed.")
@options.model
@options.tagset
@click.option("-o", "--output", metavar="FILE", default=STANDARD_STREAM, help="Write here.")
@click.option("--format", type=click.Choice(FORMATS), help="Default: by the output's name, then by the input.")
@click.option("--tokenized", is_flag=True, help="The input has a sentence a line and spaces between tokens.")
@click.option("--lines/--wrapped", default=None, help="Whether a line break ends a sentence. Default: only in a pipe.")
@click.option("--input-format", type=click.Choice(["text", "conllu"]), help="Default: by its name or first line.")
@options.label
@options.encoding
@options.threads
def tag(
    text: tuple[str, ...],
    source: str | None,
    model_file: str | None,
    tagset: str | None,
    output: str,
    format: str | None,
    tokenized: bool,
    lines: bool | None,
    input_format: str | None,
    label: str | None,
    encoding: str,
    threads: int | None,
) -> None:
    """Tag TEXT, a file (-i) or standard input."""
    text = () if text == (STANDARD_STREAM,) else text
    if text:
        _check_text(text, source)
    source = source or STANDARD_STREAM
    if output != STANDARD_STREAM:
        check_output(output, None if text else source, model_file)
    model, column = options.open_model(model_file, tagset, label, threads)
    if text:
        kind, blocks = "text", iter([" ".join(text)])
    else:
        kind, blocks = _open(source, encoding, "text" if tokenized else input_format)
        lines = is_live(source) if lines is None else lines
    if kind == "conllu":
        batches = conllu.read_sentences(blocks, display_name(source))
    else:
        batches = split_lines(blocks, WORDS) if tokenized else model.split_text(blocks, bool(lines))
    write = _writer(format, output, kind, column)
    with writing_text(output) as stream:
        for batch in model.tag_batches(batches):
            stream.write("".join(map(write, batch)))
            if output == STANDARD_STREAM:
                stream.flush()


def _check_text(text: tuple[str, ...], source: str | None) -> None:
    if source is not None:
        raise OptionError("Give text or -i SOURCE, not both.")
    if all(map(os.path.isfile, text)):
        raise OptionError(f"{text[0]} is a file. To tag what it holds, use: tag -i {text[0]}")


def _open(source: str, encoding: str, kind: str | None) -> tuple[str, Iterator[str]]:
    if source == STANDARD_STREAM and sys.stdin.isatty():
        print("Type text to tag. End with Ctrl-D.", file=sys.stderr)
    blocks = read_blocks(source, encoding)
    return (kind, blocks) if kind else detect_format(source, blocks)


def _writer(format: str | None, output: str, kind: str, column: str) -> Writer:
    format = format or SUFFIXES.get(suffix_of(output)) or ("conllu" if kind == "conllu" else None)
    if format is None and output == STANDARD_STREAM and sys.stdout.isatty():
        from seqlab.cli.terminal import interlinear

        return interlinear
    return make_writer(format or "slash", column)
