"""Hugging Face data sets: on the Hub, in memory, saved to disk, or as Parquet files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from seqlab.arrays import bounds_from, split
from seqlab.errors import DataError, MissingSplitError, SeqlabError
from seqlab.io.files import PathLike
from seqlab.io.label_names import names_beside
from seqlab.io.records import spellings_of
from seqlab.io.table import Column, Table

SPLIT_NAMES = {"train": ["train"], "dev": ["dev", "validation", "valid", "devel", "val"], "test": ["test"]}
SPLIT_NAMES["validation"] = SPLIT_NAMES["dev"]
CONVERTED = "refs/convert/parquet"
TIMEOUT = 5  # Seconds to wait for the Hub's first answer.


def is_dataset(source: Any) -> bool:
    return any(kind.__module__.startswith("datasets.") for kind in type(source).__mro__)


def open_dataset(path: str, config: str | None, revision: str | None, streaming: bool) -> Any:
    """All the splits of a data set on the Hub or in a folder."""
    import datasets

    with _explained(path):
        if any(Path(path, marker).is_file() for marker in ("state.json", "dataset_dict.json")):
            return datasets.load_from_disk(path)
        if not os.path.isdir(path):
            with _offline_if_unreachable(path):
                try:
                    return datasets.load_dataset(path, config, revision=revision, streaming=streaming)
                except RuntimeError as error:
                    if revision or "script" not in str(error):
                        raise
                    with suppress(Exception):  # The Hub converts most script-based sets.
                        return datasets.load_dataset(path, config, revision=CONVERTED, streaming=streaming)
                    raise
        if (labels := names_beside(path)) and labels.parent.name == "dataset":  # It must not be taken for data.
            files = {file.stem: str(file) for file in sorted(labels.parent.glob("*.json*")) if file != labels}
            return datasets.load_dataset("json", data_files=files, streaming=streaming)
        return datasets.load_dataset(path, config, streaming=streaming)


@contextmanager
def _offline_if_unreachable(path: str) -> Iterator[None]:
    """The library retries for a long time. One quick request tells whether to go straight to its cache."""
    import datasets
    from huggingface_hub import HfApi, constants
    from huggingface_hub.errors import HfHubHTTPError

    before = constants.HF_HUB_OFFLINE, datasets.config.HF_HUB_OFFLINE
    try:
        with suppress(HfHubHTTPError, ValueError):  # It answered, or the name is wrong: loading will say which.
            HfApi().dataset_info(path, timeout=TIMEOUT)
    except Exception:
        constants.HF_HUB_OFFLINE = datasets.config.HF_HUB_OFFLINE = True
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE, datasets.config.HF_HUB_OFFLINE = before


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except SeqlabError:
        raise
    except ConnectionError:
        raise DataError(
            f"Cannot reach the Hugging Face Hub for {name}, and it is not cached. Go online, or give a file."
        ) from None
    except Exception as error:  # The library has many kinds, whose text names the cause.
        if "scripts are no longer supported" in str(error):
            remedy = f"Try --revision {CONVERTED} (its configuration may be named default), or download its files"
            raise DataError(f"{name} is loaded by a script, which datasets no longer runs. {remedy}.") from None
        raise DataError(f"Cannot load {name}: {' '.join(str(error).split()):.600}") from error


def hub_label_names(path: str, revision: str | None) -> PathLike | None:
    from huggingface_hub import hf_hub_download

    if os.path.isdir(path):
        return names_beside(path)
    with suppress(Exception), _offline_if_unreachable(path):  # Few data sets have this file.
        return hf_hub_download(path, "dataset/label.json", repo_type="dataset", revision=revision)
    return None


def dataset_table(dataset: Any, name: str, wanted: str | None, default: str) -> Table:
    """Of one split: the `wanted` one, or else the `default` one or the only one."""
    if isinstance(dataset, dict):
        names = [each for each in SPLIT_NAMES.get(wanted or default, [wanted]) if each in dataset]
        if not names and (wanted or len(dataset) != 1):
            raise MissingSplitError(
                f"{name} has no {wanted or default} split. It has {', '.join(dataset)}; give --split."
            )
        dataset = dataset[names[0]] if names else next(iter(dataset.values()))
    elif wanted:
        raise MissingSplitError(f"{name} is a single split already. Leave --split out.")
    import pyarrow

    with _explained(name):
        batches = list(dataset.with_format("arrow").iter(batch_size=50_000))
        if not batches:
            raise DataError(f"{name} has no sentences.")
        return _table(pyarrow.concat_tables(batches, promote_options="permissive"), dataset.features, name)


def parquet_table(path: PathLike) -> Table:
    from pyarrow import parquet

    with open(path, "rb") as file, _explained(str(path)):
        arrow = parquet.read_table(file)
        return _table(arrow, None, str(path))


def _table(arrow: Any, features: Any, name: str) -> Table:
    from pyarrow import types

    if features is None and b"huggingface" in (arrow.schema.metadata or {}):
        from datasets import Features

        features = Features.from_arrow_schema(arrow.schema)
    columns: dict[str, Callable[[], Column]] = {}
    for field in arrow.schema:
        if (
            hasattr(field.type, "value_type")
            and not types.is_nested(field.type.value_type)
            and not types.is_dictionary(field.type)
        ):
            feature = (features or {}).get(field.name)
            inner = feature[0] if isinstance(feature, list) else getattr(feature, "feature", None)
            columns[field.name] = cache(partial(_column, arrow[field.name], getattr(inner, "names", None), name))
    has_text = "text" in arrow.column_names and "text" not in columns
    return Table(name, columns, spellings=spellings_of(arrow["text"].to_pylist()) if has_text else [])


def _column(lists: Any, names: list[str] | None, name: str) -> Column:
    """In bulk: one flat array of values, cut by the lists' lengths."""
    from pyarrow import compute, types

    flat, lengths = compute.list_flatten(lists), compute.list_value_length(lists).fill_null(0).to_numpy()
    values = (
        flat.fill_null(-1).to_numpy() if types.is_signed_integer(flat.type) else flat.to_numpy(zero_copy_only=False)
    )
    if names is not None:
        if values.max(initial=0) >= len(names):
            raise DataError(f"{name} has the label id {values.max()}, but only {len(names)} label names.")
        values = np.array([*names, None], object)[np.maximum(values.astype(np.int64), -1)]
    return split(values.tolist(), bounds_from(lengths))
