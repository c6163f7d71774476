"""Column files: a token a line, and a blank line after each sentence, as in CoNLL-2000 to 2003 and Universal NER."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice, repeat

from seqlab.corpus import Spelling
from seqlab.errors import DataError
from seqlab.io.blocks import paragraphs
from seqlab.io.conllu import spelling_of
from seqlab.io.table import Table, table_of
from seqlab.spans import Scheme

_COMMENT = re.compile(r"#\s*(?:newdoc|newpar)\b|# [\w.]+ ?=")
_GAPS = re.compile(r"[ \t]+")
_TAG = re.compile(r"[^a-z]{1,10}")
_DOCUMENT = "-DOCSTART-"


def looks_like_columns(lines: list[str]) -> bool:
    """Whether these first lines of a file are rows with a column of tags, and not prose."""
    rows = [
        line.split("\t") if "\t" in line else line.split() for line in map(str.strip, lines) if line and line[0] != "#"
    ]
    rows = [row for row in rows if row[0] != _DOCUMENT]
    if len(rows) < 3 or len(set(map(len, rows))) > 1:
        return False
    columns = list(zip(*rows, strict=True))[1:]
    return any(
        Scheme.of([column]) or {*column} == {"O"} or (len(rows) > 5 and all(map(_TAG.fullmatch, column)))
        for column in columns
    )


def read_table(blocks: Iterable[str], name: str) -> Table:
    groups = list(chain.from_iterable(paragraphs(blocks, name)))
    sample = [line.strip() for line in islice(chain.from_iterable(lines for lines, _ in groups), 500) if line[0] != "#"]
    separator = "\t" if 2 * sum("\t" in line for line in sample) > len(sample) else None
    width = Counter(len(line.split(separator)) for line in sample).most_common(1)[0][0] if sample else 2
    sentences, spellings = [], []
    for lines, number in groups:
        skipped = 0
        while skipped < len(lines) and _is_heading(lines[skipped], separator, width):
            skipped += 1
        if skipped < len(lines):
            sentences.append(_columns(lines[skipped:], separator, width, name, number + skipped))
            spellings.append(spelling_of(lines[:skipped]) if skipped else Spelling(None, False, [], []))
    return table_of(name, [str(k) for k in range(1, width + 1)], sentences, spellings)


def _is_heading(line: str, separator: str | None, width: int) -> bool:
    """A comment or a document mark. Hashtags and the token # fill their row, and are neither."""
    if line[0] != "#":
        return line.lstrip("\ufeff").startswith(_DOCUMENT)
    if separator and separator not in line.strip():
        return line.startswith("# ") or line.strip() == "#" or bool(_COMMENT.match(line))
    return bool(_COMMENT.match(line)) or (line.split()[0] == "#" and len(line.split(separator)) != width)


def _columns(lines: list[str], separator: str | None, width: int, name: str, first: int) -> list[tuple[str, ...]]:
    rows = list(map(str.split, map(str.rstrip, lines), repeat(separator)))
    text = "\n".join(lines)
    if (
        set(map(len, rows)) != {width}
        or (separator and (" \t" in text or "\t " in text or "\n " in "\n" + text))
        or "\ufeff" in text
    ):
        rows = [_row(line, separator, width, f"{name}, line {number}") for number, line in enumerate(lines, first)]
    return list(zip(*rows, strict=True))


def _row(line: str, separator: str | None, width: int, where: str) -> list[str]:
    line = line.removeprefix("\ufeff")
    by_tabs = [cell.strip(" ") or cell for cell in line.rstrip().split("\t")]
    for row in (by_tabs if separator else [], _GAPS.split(line.strip(" \t")), by_tabs):
        if len(row) == width:
            return row
    count = len(by_tabs) if separator else len(line.split())
    raise DataError(f"{where}: {count} column(s), but the other lines have {width}. The line is {line!r:.60}.")
