"""The model file: a compressed .npz of arrays and one JSON document, with a version and a checksum. No pickles."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import ModelFileError, UnavailableError
from seqlab.io.files import PathLike, replacing
from seqlab.io.model_migration import from_format_1
from seqlab.state import State

VERSION = 2
LARGEST = 8 * 2**30  # Bytes, once decompressed.


def write_model(path: PathLike, state: State) -> None:
    with replacing(path) as draft:
        _pack(draft, state)


def packed_size(state: State) -> int:
    _pack(file := io.BytesIO(), state)
    return len(file.getvalue())


def fingerprint(state: State) -> str:
    return _members(state)["checksum"].tobytes().hex()


def _pack(file: PathLike | BinaryIO, state: State) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_ZSTANDARD, compresslevel=7) as archive:
        for name, array in _members(state).items():
            # Hashes would not shrink, and an encoder's weights hardly.
            archive.compression = zipfile.ZIP_STORED if _is_incompressible(array) else zipfile.ZIP_ZSTANDARD
            with archive.open(name + ".npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _is_incompressible(array: Array) -> bool:
    return array.dtype == np.uint64 or (array.dtype == np.float16 and array.ndim > 1)


def _members(state: State) -> dict[str, Array]:
    arrays: dict[str, Array] = {}

    def store(value: Any) -> Any:
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            return value.tolist() if isinstance(value, np.generic | np.ndarray) else list(value)
        narrow = value.dtype.kind == "i" and value.min(initial=0) >= 0
        name = f"array{len(arrays)}"
        arrays[name] = value.astype(np.min_scalar_type(value.max(initial=0))) if narrow else value
        return {"$array": [[name, value.dtype.name]]}  # No map of users' strings has such a value.

    document = json.dumps(state, default=store, separators=(",", ":")).encode()
    members = {"model": np.frombuffer(document, np.uint8), **arrays}
    return members | {"checksum": _checksum(members.values()), "version": np.array([VERSION])}


def read_model[Restored](file: BinaryIO, name: str, restore: Callable[[State], Restored]) -> Restored:
    if file.read(2) != b"PK":
        raise ModelFileError(f"{name} is not a seqlab model. Make one with `seqlab train` or `model.save`.")
    try:
        with zipfile.ZipFile(file) as archive:
            return restore(_state(archive))
    except ModelFileError as error:
        raise ModelFileError(f"Cannot use the model {name}: {error}.") from None
    except UnavailableError:
        raise
    except Exception as error:  # Whatever is wrong inside, the remedy is the same.
        raise ModelFileError(f"The model {name} is damaged or cut short ({error!r:.80}). Copy it again.") from error


def _state(archive: zipfile.ZipFile) -> State:
    def read(name: str) -> Array:
        with archive.open(name + ".npy") as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            if math.prod(shape) * dtype.itemsize > archive.getinfo(name + ".npy").file_size:
                raise ValueError("an array claims more than it holds")
            member.seek(0)
            return np.lib.format.read_array(member, allow_pickle=False)

    if "version.npy" not in archive.namelist():
        raise ModelFileError("it is some other kind of archive")
    if sum(member.file_size for member in archive.infolist()) > LARGEST:
        raise ModelFileError(f"it unpacks to more than the limit of {LARGEST >> 30} GB")
    if (version := int(read("version")[0])) not in (1, VERSION):
        raise ModelFileError(f"it has format {version}, and this seqlab reads formats up to {VERSION}. Upgrade seqlab")
    members = {name: read(name) for name in ["model", *(f"array{k}" for k in range(len(archive.namelist()) - 3))]}
    if not np.array_equal(_checksum(members.values()), read("checksum")):
        raise ModelFileError("it was altered after it was saved, as its checksum shows")

    def fetch(value: dict[str, Any]) -> Any:
        match value:
            case {"$array": [[str(name), str(dtype)]]} if np.dtype(dtype).kind in "biuf":
                return members.pop(name).astype(dtype, copy=False)
        return value

    state = json.loads(members.pop("model").tobytes(), object_hook=fetch)
    return from_format_1(state) if version == 1 else state


def _checksum(arrays: Iterable[Array]) -> Array:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return np.frombuffer(digest.digest(), np.uint8)
