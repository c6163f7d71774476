"""JSON Lines, or one JSON list: an object a sentence. Also the names of labels that are given as numbers."""

import json
import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from seqlab.corpus import Corpus, Spelling
from seqlab.errors import DataError
from seqlab.io.files import PathLike, read_blocks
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
    """From a column of running text, unless it is only the tokens with spaces between."""
    written = all(isinstance(text, str) for text in texts) and not any(text.endswith(" .") for text in texts[:20])
    return [Spelling(text, False, [], []) for text in texts] if written else []


def _parse(text: str, name: str, number: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = number + getattr(error, "lineno", 1) - 1
        raise DataError(f"{name}, line {line}: this is not JSON ({getattr(error, 'msg', error)!s:.60}).") from None


def names_beside(source: PathLike) -> Path | None:
    """The label.json of a data set in T-NER's layout."""
    folder = Path(source) if Path(source).is_dir() else Path(source).parent
    return next((path for path in (folder / "label.json", folder / "dataset" / "label.json") if path.is_file()), None)


def name_labels(corpus: Corpus, names: Any, source: str) -> None:
    """Replace label ids by names: a list, or a JSON file with one or with {name: id}. A negative id is no label."""
    ids = {label for label in dict.fromkeys(chain.from_iterable(corpus.labels)) if isinstance(label, int)}
    if not ids:
        return
    if isinstance(names, str | Path):
        names = _parse("".join(read_blocks(names)), str(names), 1)
    if isinstance(names, dict):
        by_id = (
            {int(key): name for key, name in names.items()}
            if all(map(str.isdigit, names))
            else {k: name for name, k in names.items()}
        )
    else:
        by_id = dict(enumerate(names)) if names else {k: k for k in ids}
    if not names:
        logging.getLogger("seqlab").warning(
            f"The labels of {source} are bare numbers. To name them, give --label-names FILE."
        )
    if missing := sorted(k for k in ids - by_id.keys() if k >= 0):
        raise DataError(f"{source} has the label id {missing[0]}, which has no name among the {len(by_id)} given.")
    by_id |= {k: None for k in ids if k < 0}
    corpus.labels = [list(map(by_id.get, labels, labels)) for labels in corpus.labels]
