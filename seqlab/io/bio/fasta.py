"""FASTA: a header after >, then the lines of a sequence."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from seqlab.errors import DataError

LONGEST = 1_000_000_000  # Characters in one record.
_WIDTH = 70


class Record(NamedTuple):
    header: str
    body: str  # with its line ends
    line: int

    @property
    def id(self) -> str:
        return self.header.split(maxsplit=1)[0]

    @property
    def letters(self) -> str:
        joined = self.body.replace("\n", "")  # Splitting a chromosome into its lines would take twice the memory.
        return "".join(joined.split())


def looks_like_fasta(first_line: str) -> bool:
    return first_line.lstrip().startswith(">")


def parse(blocks: Iterable[str], name: str) -> Iterator[list[Record]]:
    """The records that each block completes."""
    line = 0
    for texts in _between_marks(blocks, name):
        batch = []
        for text in texts:
            header, _, body = text.partition("\n")
            if line == 0 and any(each.strip()[:1] not in ";#" for each in body.split("\n")):
                raise DataError(f"{name} is not FASTA: it starts with {body.strip()!r:.40}, not with >.")
            if line and not header.strip():
                raise DataError(f"{name}, line {line}: this record has no id. Write one after the >.")
            if line:
                batch.append(Record(header.strip(), body, line))
            line += text.count("\n") + 1
        yield batch


def _between_marks(blocks: Iterable[str], name: str) -> Iterator[list[str]]:
    parts, size = ["\n"], 0
    for block in filter(None, blocks):
        parts.append(block.replace("\ufeff", ""))  # Files joined end to end have one each.
        if (size := size + len(block)) > LONGEST:
            raise DataError(f"{name} has a record of over {LONGEST:,} characters, which is the limit.")
        if "\n>" in parts[-2][-1:] + parts[-1]:
            *texts, rest = "".join(parts).split("\n>")
            parts, size = [rest], len(rest)
            yield texts
    parts = ["".join(parts)]
    yield parts


def by_id(blocks: Iterable[str], name: str) -> dict[str, Record]:
    return unique(chain.from_iterable(parse(blocks, name)), name)


def unique(given: Iterable[Record], name: str) -> dict[str, Record]:
    records: dict[str, Record] = {}
    for record in given:
        if (first := records.setdefault(record.id, record)) is not record:
            repeat = f"the id {record.id!r:.60} is repeated from line {first.line}"
            raise DataError(f"{name}, line {record.line}: {repeat}. Give each sequence an id of its own.")
    return records


def format_record(header: str, letters: str) -> str:
    return "\n".join([f">{header}", *(letters[k : k + _WIDTH] for k in range(0, len(letters), _WIDTH)), ""])
