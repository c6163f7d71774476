"""CSV and TSV with a header: a token a row, and a column that says which sentence it is in."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter

from seqlab.errors import DataError
from seqlab.io.files import whole_lines
from seqlab.io.table import TOKEN_NAMES, Table, table_of

_SENTENCE_ID = re.compile(r"(sent(ence)?|seq(uence)?|utt(erance)?|s)[ _.-]?(id|idx|index|no\.?|nr|num(ber)?|#)?")
_DOCUMENT_ID = re.compile(r"(doc(ument)?|file|article)[ _.-]?(id|idx|index|no\.?|nr|num(ber)?|#)?")
_LABEL = re.compile(r"(.*[ _])?(tags?|labels?|[ux]?pos|ner|chunk|entity)")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def find_header(lines: list[str]) -> tuple[int, str] | None:
    """Its line, counted from 0, and its delimiter. A title may come before it."""
    for number, line in enumerate(lines[:10]):
        for delimiter in "\t,;|":
            cells = [cell.strip(' "').lower() for cell in line.split(delimiter)]
            named = [
                cell for cell in cells if cell in TOKEN_NAMES or _SENTENCE_ID.fullmatch(cell) or _LABEL.fullmatch(cell)
            ]
            if len(set(named)) > 1 and any(cell in TOKEN_NAMES or cell.startswith("sent") for cell in named):
                return number, delimiter
    return None


def read_table(blocks: Iterable[str], name: str) -> Table:
    lines = list(chain.from_iterable(whole_lines(blocks, name)))
    if not (found := find_header(lines)):
        raise DataError(f"{name} needs a header that names its columns, such as: sentence_id,word,tag")
    rows = _rows(lines, *found, name)
    header = [cell.strip() for cell in next(rows)[1]]
    width = max(k + 1 for k, cell in enumerate(header) if cell)
    header, lowered = header[:width], [cell.lower() for cell in header[:width]]
    if repeated := [cell for cell in header if cell and lowered.count(cell.lower()) > 1]:
        raise DataError(f"{name}, line {found[0] + 1}: two columns are named {repeated[0]}.")
    others = [k for k, cell in enumerate(lowered) if not _SENTENCE_ID.fullmatch(cell) and not _LABEL.fullmatch(cell)]
    by_name = [lowered.index(each) for each in TOKEN_NAMES if each in lowered and (each != "sentence" or not others)]
    if not by_name and len(others) != 1:
        raise DataError(f"{name}: name the column of tokens word or token. The header has {', '.join(header)}.")
    token = (by_name or others)[0]
    ids = [k for k, cell in enumerate(lowered) if k != token and _SENTENCE_ID.fullmatch(cell)][:1]
    keys = ids + [k for k, cell in enumerate(lowered) if ids and _DOCUMENT_ID.fullmatch(cell)]
    sentences: dict[object, list[list[str]]] = {}
    key: object = 0
    current: list[list[str]] = []
    key_of, written = itemgetter(*keys) if keys else None, object()
    for number, row in rows:
        if len(row) == width and key_of and key_of(row) == written and row[token].strip():  # As the row before.
            current.append(row)
            continue
        if (len(row) > width and any(map(str.strip, row[width:]))) or (1 < len(row) < width and any(row)):
            raise DataError(
                f"{name}, line {number}: {len(row)} columns, but the header has {width}. Is a quote missing?"
            )
        cells = list(map(str.strip, row[:width]))
        if not any(cells) or cells == header:
            key = key if ids else number
            continue
        if len(cells) < width or not cells[token]:
            raise DataError(f"{name}, line {number}: this row has no {header[token]}, or no other column.")
        if key_of and cells[ids[0]]:  # Some files give the id on a sentence's first row only.
            key = key_of(cells)
        if sentences.get(key, current) is not current:
            raise DataError(f"{name}, line {number}: sentence {key} comes back after others. Keep its rows together.")
        current, written = sentences.setdefault(key, []), key_of and key_of(row)
        current.append(cells)
    if not sentences:
        raise DataError(f"{name} has a header but no sentences.")
    if not ids and len(sentences) == 1 and len(lines) > 200:
        raise DataError(f"{name} has neither a sentence_id column nor blank rows between its sentences.")
    table = table_of(
        name, header, [[map(str.strip, cells) for cells in zip(*each, strict=True)] for each in sentences.values()]
    )
    table.columns = {
        cell: column for k, (cell, column) in enumerate(table.columns.items()) if cell not in [header[k] for k in keys]
    }
    return table


def _rows(lines: list[str], first: int, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    if delimiter == "\t":  # Here a lone quote is usually a token, so only a cell that is wholly quoted loses them.
        rows = [_unquoted(line) if '"' in line else line.split("\t") for line in lines[first:]]
        return enumerate(rows, first + 1)
    return _csv_rows(lines, first, delimiter, name)


def _unquoted(line: str) -> list[str]:
    return [match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell for cell in line.split("\t")]


def _csv_rows(lines: list[str], first: int, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[first:], delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for number, row in enumerate(reader, first + 1):
            if reader.line_num + first != number:
                raise DataError(f'{name}, line {number}: a quote is not closed. The token " is written """".')
            yield number, row
    except csv.Error as error:
        raise DataError(f'{name}, near line {first + reader.line_num}: {error}. The token " is written """".') from None
