"""Small tables that users type: costs and tag dictionaries. Columns are split at tabs, or else at spaces."""

import math
from collections.abc import Iterator

from seqlab.errors import DataError
from seqlab.io.files import PathLike, read_blocks


def _rows(path: PathLike) -> Iterator[tuple[str, list[str]]]:
    """Each row, with where it is."""
    for number, line in enumerate("".join(read_blocks(path)).split("\n"), 1):
        first, *rest = line.strip().split("\t" if "\t" in line.strip() else None, 1) or [""]
        if first:
            yield f"{path}, line {number}", [first.strip(), *"".join(rest).split()]


def read_costs(path: PathLike) -> Iterator[tuple[str, str, float]]:
    for where, row in _rows(path):
        try:
            true, chosen, cost = row[0], row[1], float("".join(row[2:3]))
        except (IndexError, ValueError):
            cost = math.nan
        if len(row) != 3 or not math.isfinite(cost):
            raise DataError(f"{where}: write the true label, the chosen label and a cost, as in: NOUN VERB 2.5")
        yield true, chosen, cost


def read_tag_dictionary(path: PathLike) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    for where, (word, *labels) in _rows(path):
        if not labels:
            raise DataError(f"{where}: write a word and then its labels, as in: run NOUN VERB")
        entries.setdefault(word, []).extend(labels)
    return entries
