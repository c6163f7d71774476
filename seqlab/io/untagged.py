"""Tells what kind of input is to be tagged."""

import select
import sys
from collections.abc import Iterator
from itertools import chain

from seqlab.io import columns, conllu, fasta
from seqlab.io.files import STANDARD_STREAM, suffix_of
from seqlab.io.sources import PEEK, first_lines, first_row, format_of

_COLUMN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".tsv")


def is_live(source: str) -> bool:
    """Whether someone may be waiting for the answer to one line before they send the next."""
    return source == STANDARD_STREAM and not sys.stdin.closed and (sys.stdin.isatty() or not sys.stdin.seekable())


def has_arrived() -> bool:
    """Whether standard input has more to read right now. Windows cannot tell."""
    return sys.platform != "win32" and bool(select.select([sys.stdin], [], [], 0)[0])


def detect_format(source: str, blocks: Iterator[str], residues: bool) -> tuple[str, Iterator[str]]:
    """A corpus format or "text", and the same blocks again."""
    if residues:
        lines, blocks = first_lines(blocks)
        return "fasta" if fasta.looks_like_fasta(first_row(lines)) else format_of(source, lines) or "text", blocks
    if not is_live(source):
        lines, blocks = first_lines(blocks)
        in_columns = suffix_of(source) in _COLUMN_SUFFIXES or columns.looks_like_columns(lines[:200])
        return format_of(source, lines) or ("columns" if in_columns else "text"), blocks
    seen: list[str] = []
    for block in blocks:
        seen.append(block)
        # A line like "# remark" may head CoNLL-U, so it waits for the next. A hashtag does not.
        lines = [line for line in "".join(seen)[:PEEK].split("\n")[:-1] if line.strip() and not line.startswith("# ")]
        if lines or sum(map(len, seen)) > PEEK:
            break
    first = first_row("".join(seen)[:PEEK].split("\n"))
    return "conllu" if conllu.looks_like_conllu(first) else "text", chain(seen, blocks)
