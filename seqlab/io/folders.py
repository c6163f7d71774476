"""A folder of files that are the shards of one corpus."""

import logging
import re
from pathlib import Path

from seqlab.errors import DataError, MissingSplitError
from seqlab.io.files import PathLike, suffix_of

SPLIT_NAMES = {"train": ["train"], "dev": ["dev", "validation", "valid", "devel", "val"], "test": ["test"]}
SPLIT_NAMES["validation"] = SPLIT_NAMES["dev"]
_NO_DATA = re.compile(
    r"(readme|licen[cs]e|notice|source|contributing)(\.\w+)*|(label|state|dataset_(dict|infos?))\.json|.*\.seqlab",
    re.IGNORECASE,
)
_FOR_DATASETS = {".json", ".jsonl", ".ndjson", ".parquet", ".arrow"}


def data_files(folder: PathLike) -> list[Path]:
    """At any depth, by name. Names that start with . or _ are left out, as are a README and its like."""
    files = [path for path in sorted(Path(folder).rglob("*")) if path.is_file() and not _NO_DATA.fullmatch(path.name)]
    return [path for path in files if not any(part[0] in "._" for part in path.relative_to(folder).parts)]


def is_for_datasets(folder: PathLike) -> bool:
    """Whether the `datasets` library reads it."""
    files = data_files(folder)
    return not files or any(suffix_of(path) in _FOR_DATASETS for path in files)


def shard_files(folder: PathLike) -> list[Path]:
    if not (files := data_files(folder)):
        raise DataError(f"The folder {folder} has no files of data.")
    if any(path.suffix == ".arrow" for path in files):
        raise DataError(f"{folder} holds Arrow files, which are read only whole. For shards, save it with to_parquet.")
    return files


def split_files(folder: PathLike, split: str | None, default: str) -> list[Path]:
    """Those whose path names the split; or all, if none names any and no split is asked for."""
    every = shard_files(folder)
    files = [path for path in every if suffix_of(path) == ".conllu"] or every  # A treebank also has its plain text.
    if others := ", ".join(path.name for path in sorted(set(every) - set(files))):
        logging.getLogger("seqlab").warning(f"Only the CoNLL-U files of {folder} are read, not {others:.200}.")
    words = [set(re.findall("[a-z]+", str(path.relative_to(folder)).lower())) for path in files]
    if split is None and all(each.isdisjoint(names) for each in words for names in SPLIT_NAMES.values()):
        return files
    names = SPLIT_NAMES.get(split or default, [split])
    if chosen := [path for path, each in zip(files, words, strict=True) if not each.isdisjoint(names)]:
        return chosen
    raise MissingSplitError(f"No file in {folder} is named for the {split or default} split. See --split.")
