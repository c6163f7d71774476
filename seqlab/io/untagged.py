"""Opens a source of text to be tagged."""

import sys
from collections.abc import Iterator
from itertools import chain

from seqlab.io import conllu
from seqlab.io.files import STANDARD_STREAM, suffix_of

_PEEK = 10_000  # Characters in which to look for the first line.


def is_live(source: str) -> bool:
    """Whether someone may be waiting for the answer to one line before they send the next."""
    return source == STANDARD_STREAM and (sys.stdin.isatty() or not sys.stdin.seekable())


def detect_format(source: str, blocks: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Either "conllu" or "text", by the file's name or its first line; and the same blocks again."""
    if suffix_of(source) == ".conllu":
        return "conllu", blocks
    seen: list[str] = []
    for block in blocks:
        seen.append(block)
        head = "".join(seen)
        # A line like "# remark" may head CoNLL-U, so it waits for the next. A hashtag does not.
        if any(line.strip() and not line.startswith("# ") for line in head.split("\n")[:-1]) or len(head) > _PEEK:
            break
    lines = "".join(seen)[:_PEEK].lstrip().split("\n")
    first = next((line for line in lines if line and not line.startswith("#")), lines[0])
    return "conllu" if conllu.looks_like_conllu(first) else "text", chain(seen, blocks)
