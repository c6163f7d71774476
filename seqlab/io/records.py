"""JSON Lines, or one JSON list: an object a sentence."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from seqlab.corpus import Spelling
from seqlab.errors import DataError
from seqlab.io.table import Column, Table


def read_table(blocks: Iterable[str], name: str) -> Table:
    text = "".join(blocks)
    whole = text.lstrip().startswith("[")
    lines = [(number, line) for number, line in enumerate([text] if whole else text.split("\n"), 1) if line.strip()]
    records = [_parse(line, name, number) for number, line in lines]
    records = records[0] if whole else records
    where = [f"record {k}" for k in range(1, len(records) + 1)] if whole else [f"line {number}" for number, _ in lines]

    def column(key: str) -> Column:
        for place, record in zip(where, records, strict=True):
            if not isinstance(record, dict) or not isinstance(record.get(key), list):
                raise DataError(f"{name}, {place}: this record has no list named {key}.")
        return [record[key] for record in records]

    if records and not isinstance(records[0], dict):
        raise DataError(f'{name}, {where[0]}: a record is an object such as {{"tokens": [...], "labels": [...]}}.')
    flat = {
        key: value for record in reversed(records[:20]) if isinstance(record, dict) for key, value in record.items()
    }
    keys = [key for key, value in flat.items() if isinstance(value, list) and not {list, dict} & set(map(type, value))]
    columns: dict[str, Callable[[], Column]] = {key: cache(partial(column, key)) for key in keys}
    texts = [record.get("text") if isinstance(record, dict) else None for record in records]
    return Table(name, columns, spellings=spellings_of(texts))


def spellings_of(texts: Sequence[Any]) -> list[Spelling]:
    """From a column of running text."""
    return [Spelling(text, False, [], []) for text in texts] if set(map(type, texts)) == {str} else []


def _parse(text: str, name: str, number: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = number + getattr(error, "lineno", 1) - 1
        raise DataError(f"{name}, line {line}: this is not JSON ({getattr(error, 'msg', error)!s:.60}).") from None
