"""Lines grouped into sentences by blank lines, as CoNLL-U and column files have them."""

from collections.abc import Iterable, Iterator
from itertools import compress, count
from operator import not_

from seqlab.errors import DataError
from seqlab.io.files import whole_lines

LONGEST_SENTENCE = 1_000_000  # Lines.


def paragraphs(blocks: Iterable[str], name: str) -> Iterator[list[tuple[list[str], int]]]:
    """Batches of (lines, number of the first), each as soon as its closing blank line has arrived."""
    open_lines: list[str] = []
    number = 1
    for lines in whole_lines(blocks, name):
        batch, start = [], 0
        for blank in compress(count(), map(not_, map(str.strip, lines))):
            open_lines += lines[start:blank]
            if open_lines:
                batch.append((open_lines, number))
            open_lines, number, start = [], number + len(open_lines) + 1, blank + 1
        open_lines += lines[start:]
        if len(open_lines) > LONGEST_SENTENCE:
            raise DataError(
                f"{name}, line {number}: a sentence of over {LONGEST_SENTENCE:,} lines, which is the limit."
            )
        yield batch
    if open_lines:
        yield [(open_lines, number)]
