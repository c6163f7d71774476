"""Text that needs no tokenizer: one sequence a line."""

import re
from collections.abc import Iterable, Iterator

from seqlab.corpus import Sentence
from seqlab.io.files import whole_lines

WORDS, CHARACTERS = re.compile(r"\S+"), re.compile(r"\S")


def split_lines(blocks: Iterable[str], token: re.Pattern[str]) -> Iterator[list[Sentence]]:
    """Batches of sentences whose tokens are the matches of a pattern. Blank lines give empty ones."""
    offset = 0
    for lines in whole_lines(blocks, "The input"):
        batch = []
        for line in lines:
            matches = list(token.finditer(line))
            starts, ends = [offset + match.start() for match in matches], [offset + match.end() for match in matches]
            batch.append(Sentence([match[0] for match in matches], [], line.strip(), starts, ends))
            offset += len(line) + 1
        yield batch
