"""Text cut into sentences at blank lines, as CoNLL-U and column files have them."""

import re
from collections.abc import Iterable, Iterator

from seqlab.errors import DataError
from seqlab.io.files import LONGEST_RECORD

_BLANK_LINES = re.compile(r"\n((?:[^\S\n]*+\n)++)")


def paragraphs(blocks: Iterable[str], name: str) -> Iterator[list[tuple[str, int]]]:
    """Batches of (lines, the number of the first), each as soon as its closing blank line has arrived."""
    waiting: list[str] = []
    number, size = 1, 0
    for block in _closed(blocks):
        waiting.append(block)
        if (size := size + len(block)) > LONGEST_RECORD:
            raise DataError(
                f"{name}, line {number}: a sentence of over {LONGEST_RECORD:,} characters, which is the limit."
            )
        if not _BLANK_LINES.search("".join(each[-200:] for each in waiting[-3:-1]) + block):
            continue
        *parts, rest = _BLANK_LINES.split("".join(waiting))
        batch = []
        for text, gap in zip(parts[::2], parts[1::2], strict=True):
            if text[:1].isspace():
                blank = text[: text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1]
                text, number = text[len(blank) :], number + blank.count("\n")
            if text.strip():
                batch.append((text, number))
            number += text.count("\n") + 1 + gap.count("\n")
        waiting, size = [rest], len(rest)
        yield batch


def _closed(blocks: Iterable[str]) -> Iterator[str]:
    yield from blocks
    yield "\n\n"
