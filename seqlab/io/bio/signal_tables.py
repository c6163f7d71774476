"""Reads a table of numbers: CSV, TSV, bedGraph, or the output of `samtools depth`."""

import io
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import DataError, OptionError

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|true|false", re.IGNORECASE)
_MISSING = ["", ".", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A"]
_PREAMBLE = re.compile(r"(?:(?:track |browser |sep=.$|##|# ).*\n|[\s,;]*\n)*", re.MULTILINE)
_SPACES = re.compile(r"\n +(?=\n)")
_ROLES = {
    "contig": "chr|chrom|chromosome|contig|seq(uence)?_?(id|name)?|series(_id)?",
    "start": "(chrom|bin_?)?start",
    "end": "(chrom|bin_?)?end|stop",
    "position": "pos|position",
    "order": "|unnamed: 0|index|id|row|bin|t|time(stamp)?|date|year|step",
}


class NumberTable(NamedTuple):
    columns: list[str]
    values: Array
    contigs: dict[str, Array]  # the rows of each
    starts: Array | None  # from 0
    ends: Array | None


def read_table(text: str, name: str, stem: str, wanted: Sequence[str] | None) -> NumberTable:
    """`stem` names the one sequence of a table that names none, and the one column of a bedGraph."""
    cells = _cells(_trimmed(text), name, stem)
    roles = {
        role: column
        for column in reversed(cells)
        for role, pattern in _ROLES.items()
        if re.fullmatch(pattern, column, re.IGNORECASE) and column not in (wanted or ())
    }
    if unknown := [column for column in wanted or () if column not in cells]:
        raise OptionError(f"{name} has no column {unknown[0]!r:.40}. It has {', '.join(cells)}.")
    others = [column for column in cells if not re.fullmatch("|".join(_ROLES.values()), column, re.IGNORECASE)]
    numbers = {
        column: _numbers(cells[column], column, name)
        for column in wanted or others
        if wanted or _is_numeric(cells[column])
    }
    if not wanted:  # Row numbers and times only rise.
        numbers = {column: each for column, each in numbers.items() if not (np.diff(each) > 0).all()} or numbers
    if not numbers:
        raise DataError(
            f"{name} has no column of numbers to segment, only {', '.join(cells)}. Name one with --columns."
        )
    values = np.column_stack(list(numbers.values()))
    contigs = _rows_by_name(cells[roles["contig"]]) if "contig" in roles else {stem: np.arange(len(values))}
    return NumberTable(list(numbers), values, contigs, *_places(cells, roles, name))


def _trimmed(text: str) -> str:
    """Without what comes before the table, lines of spaces, and empty rows after it."""
    text = _SPACES.sub("\n", text[_PREAMBLE.match(text).end() :].replace("−", "-") + "\n")  # type: ignore[union-attr]
    return text[: text.index("\n", len(text.rstrip("\n\t ,;"))) + 1]


def _cells(text: str, name: str, stem: str) -> dict[str, Any]:
    """Each column as Arrow strings."""
    import pyarrow as pa
    from pyarrow import compute, csv

    first = text[: text.index("\n")]
    if not first.strip():
        raise DataError(f"{name} is empty.")
    if not (delimiter := next((each for each in "\t;," if each in first), "")):
        text, delimiter = re.sub(r"(?m)(?<=\S) +(?=\S)", "\t", text) if re.search(r"\d +[-\d]", first) else text, "\t"
    strings = csv.ConvertOptions(column_types=dict.fromkeys((f"f{k}" for k in range(len(first))), pa.string()))
    layout = csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=delimiter in text[: len(first)])
    try:
        table = csv.read_csv(
            io.BytesIO(text.encode()), csv.ReadOptions(autogenerate_column_names=True), layout, strings
        )
    except pa.ArrowInvalid as error:
        raise DataError(f"{name} is not one table of numbers: {str(error)!r:.160}.") from None
    columns = [compute.utf8_trim_whitespace(each) for each in table.columns]
    top = [each[0].as_py() for each in columns]
    if any(
        not _NUMBER.fullmatch(cell) and cell not in _MISSING and _is_numeric(each[1:])
        for cell, each in zip(top, columns, strict=True)
    ):
        if len({cell for cell in top if cell}) < len(list(filter(None, top))):
            raise DataError(f"{name} has two columns of the same name.")
        return {cell.lstrip("#"): each[1:] for cell, each in zip(top, columns, strict=True)}
    located = _unnamed_places(columns)
    rest = (
        [stem] if len(columns) == len(located) + 1 else [f"column {k + 1}" for k in range(len(located), len(columns))]
    )
    return dict(
        zip(
            located + [f"{each} " * bool(re.fullmatch("|".join(_ROLES.values()), each)) or each for each in rest],
            columns,
            strict=True,
        )
    )


def _unnamed_places(columns: list[Any]) -> list[str]:
    """With no header: a contig with a start and an end, as in bedGraph; or with one position; or neither."""
    top = [each[:200].to_pylist() for each in columns[:3]]
    if (
        len(columns) < 3
        or not all(cell.isdecimal() and len(cell) < 13 for cell in top[1])
        or len(set(top[0])) > len(top[0]) / 2 + 1
    ):
        return []
    if _is_numeric(columns[0]) and (np.diff(np.array(top[1], int)) > 0).mean() < 0.9:
        return []
    are_ends = all(b.isdecimal() and len(b) < 13 and int(a) < int(b) for a, b in zip(*top[1:], strict=True))
    return ["chrom", "start", "end"] if are_ends and len(columns) > 3 else ["chrom", "pos"]


def _is_numeric(column: Any) -> bool:
    present = [cell for cell in column[:: 1 + len(column) // 200].to_pylist() if cell not in _MISSING]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in present) > len(present)


def _numbers(column: Any, title: str, name: str) -> Array:
    import pyarrow as pa
    from pyarrow import compute

    cells = compute.if_else(compute.is_in(column, pa.array(_MISSING)), None, column)
    if compute.any(compute.match_substring(cells, ",")).as_py():
        if compute.all(compute.match_substring_regex(cells, r"^-?\d{1,3}(,\d{3})*(\.\d*)?$")).as_py():
            raise DataError(f"{name}: a comma in the column {title} may mark thousands or decimals. Write 1234.5.")
        cells = compute.replace_substring(cells, ",", ".")
    for kind in pa.float64(), pa.bool_():
        try:
            return cells.cast(kind).cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            continue
    row, cell = next(
        ((k, x) for k, x in enumerate(cells.to_pylist(), 1) if x and not _NUMBER.fullmatch(x)), (1, "true")
    )
    raise DataError(f"{name}: row {row:,} of the column {title} has {cell!r:.40}, which is no number.")


def _rows_by_name(column: Any) -> dict[str, Array]:
    encoded = column.combine_chunks().dictionary_encode()
    numbers = encoded.indices.to_numpy()
    rows = np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
    return dict(zip(encoded.dictionary.to_pylist(), rows, strict=True))


def _places(cells: dict[str, Any], roles: dict[str, str], name: str) -> tuple[Array | None, Array | None]:
    given = (
        [roles["start"], roles["end"]]
        if {"start", "end"} <= roles.keys()
        else [roles[each] for each in {"position"} & roles.keys()]
    )
    if not given:
        return None, None
    places = np.array([_numbers(cells[column], column, name) for column in given])
    starts, ends = places if len(given) == 2 else np.array([[-1], [0]]) + places + (places.min() == 0)
    if not (
        is_sound := (starts >= 0) & (starts < ends) & (ends < 1e12) & (places == np.floor(places)).all(axis=0)
    ).all():
        raise DataError(
            f"{name}: row {is_sound.argmin() + 1:,} needs whole positions from 0, with its start before its end."
        )
    return starts.astype(np.int64), ends.astype(np.int64)
