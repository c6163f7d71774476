"""Text tagged as word/TAG, a sentence a line."""

from collections.abc import Iterable
from itertools import chain, repeat

from seqlab.errors import DataError
from seqlab.io.files import whole_lines
from seqlab.io.table import Table, table_of


def looks_slashed(lines: list[str]) -> bool:
    tokens = " ".join(lines).split()
    return 3 * sum("/" in token[1:-1] for token in tokens) > 2 * len(tokens)


def read_table(blocks: Iterable[str], name: str) -> Table:
    sentences = []
    for number, line in enumerate(chain.from_iterable(whole_lines(blocks, name)), 1):
        if tokens := line.split():
            words, _, tags = zip(*map(str.rpartition, tokens, repeat("/")), strict=True)
            if "" in words or "" in tags:
                token = tokens[words.index("") if "" in words else tags.index("")]
                raise DataError(f"{name}, line {number}: {token!r:.40} is not written as word/TAG.")
            sentences.append((words, tags))
    return table_of(name, ["word", "tag"], sentences)
