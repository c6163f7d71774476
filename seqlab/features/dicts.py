"""The extractor for features that users build themselves, as CRFsuite takes them.

{"k": "v"} is the attribute k:v; {"k": 2.5} is k with that value; nested keys join with ":"; a list of strings is
one attribute each; a list of numbers is k[0], k[1] and so on. A token may also be a plain list of attribute names.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, count
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from seqlab.arrays import Array, bounds_from, bounds_of
from seqlab.errors import DataError, InputTypeError
from seqlab.features.attributes import ALL_ONE, LARGEST_VALUE, Attributes
from seqlab.features.flat_dicts import hash_flat
from seqlab.features.table import find_all, make_table
from seqlab.state import State, require, stored_strings

# An attribute and its value travel as one integer: the id, and above it the value's float32 bits XOR those of 1.
_ONE_BITS, _HIGH = 0x3F800000, np.int64(2**32)
_FLOAT, _INTEGER = struct.Struct("f"), struct.Struct("i")
_LISTS = (list, tuple, set, frozenset)
BLOCK = 2000  # Tokens at a time, as a code in a list takes five times the memory that it does in an array.


class DictFeatures:
    kind: ClassVar[str] = "dicts"

    def __init__(self, attributes: Iterable[str] = ()) -> None:
        self.attributes = list(attributes)

    @property
    def size(self) -> int:
        return len(self.attributes) + 1

    @cached_property
    def _encoder(self) -> _Encoder:
        return _Encoder(_Known(zip(self.attributes, range(1, self.size), strict=True)))

    def learn(self, sequences: Sequence[Any]) -> tuple[DictFeatures, Attributes]:
        index = defaultdict(count(self.size).__next__, zip(self.attributes, range(1, self.size), strict=True))
        attributes = _Encoder(index).attributes(sequences)
        if set(map(type, index)) != {str}:
            for name in index:
                _require_name(name)
        return DictFeatures(index), attributes

    def extract(self, sequences: Sequence[Any]) -> Attributes:
        hashed = hash_flat(list(chain.from_iterable(sequences)))
        if hashed is None or self.table is None:
            return self._encoder.attributes(sequences)
        return Attributes(find_all(hashed.keys, self.table), hashed.values, hashed.offsets, bounds_of(sequences))

    @cached_property
    def table(self) -> Array | None:
        """From the hashes of names to ids. None on a Python where the fast way does not work."""
        hashed = hash_flat([list(map(str, self.attributes))])
        return None if hashed is None else make_table(hashed.keys, np.arange(1, self.size))

    def names(self, attributes: Iterable[int], labels: Sequence[str]) -> list[str]:
        return [self.attributes[attribute - 1] for attribute in attributes]

    def state(self) -> State:
        return {"attributes": self.attributes}

    @classmethod
    def restore(cls, state: State) -> DictFeatures:
        attributes = stored_strings(state, "attributes")
        require(len(set(attributes)) == len(attributes), "attributes")
        return cls(attributes)

    def __reduce__(self) -> tuple[object, ...]:
        return DictFeatures, (self.attributes,)


class _Known(dict[str, int]):
    def __missing__(self, name: str) -> int:
        _require_name(name)
        return 0


def _require_name(name: object) -> None:
    if not isinstance(name, str):
        raise InputTypeError(f"A token given as a list must hold feature names, which are strings, not {name!r:.60}.")


class _Values(dict[object, int]):
    """The codes of one key's values. It keeps only what the model knows, so it stays bounded."""

    __slots__ = ("index", "key", "keys_")

    def __init__(self, key: str, index: dict[str, int], keys: dict[str, _Values]) -> None:
        self.key, self.index, self.keys_ = key, index, keys

    def __missing__(self, value: object) -> int:
        if isinstance(value, str):
            code, lasting = self.index[f"{self.key}:{value}"], True
        elif isinstance(value, Real | np.bool_):
            number: Any = value.item() if isinstance(value, np.generic) else value
            if not -LARGEST_VALUE <= number <= LARGEST_VALUE:
                raise DataError(
                    f"The feature {self.key!r:.60} is {value!s:.20}. Values must lie within ±{LARGEST_VALUE:g}."
                )
            code = self.index[self.key] | (_INTEGER.unpack(_FLOAT.pack(number))[0] ^ _ONE_BITS) << 32
            lasting = len(self) < 256
        else:
            raise TypeError
        if lasting and code & 0xFFFFFFFF:
            self[value] = code
            self.keys_[self.key] = self
        return code


class _Encoder(dict[str, _Values]):
    """Two dictionary look-ups turn a key and a value into a code, with no string built."""

    def __init__(self, index: dict[str, int]) -> None:
        self.index = index
        self._dimensions: dict[tuple[str, int], Array] = {}  # The ids for a list of numbers, by its key and length.

    def __missing__(self, key: object) -> _Values:
        return _Values(key if isinstance(key, str) else str(key), self.index, self)

    def attributes(self, sequences: Sequence[Any]) -> Attributes:
        tokens = sequences[0] if len(sequences) == 1 else list(chain.from_iterable(sequences))
        blocks = [self._block(tokens[first : first + BLOCK]) for first in range(0, max(1, len(tokens)), BLOCK)]
        ids, bits, sizes = map(np.concatenate, zip(*blocks, strict=True)) if len(blocks) > 1 else blocks[0]
        values = np.bitwise_xor(bits, _ONE_BITS, out=bits).view(np.float32) if bits.any() else ALL_ONE
        return Attributes(ids, values, bounds_from(sizes), bounds_of(sequences))

    def _block(self, tokens: Sequence[Any]) -> tuple[Array, Array, Array]:
        """The two halves of the codes, and how many each token has."""
        kinds = set(map(type, tokens))
        try:
            if kinds == {dict}:
                codes: Iterable[int] = [self[key][value] for token in tokens for key, value in token.items()]
            elif kinds == {list}:
                codes = map(self.index.__getitem__, chain.from_iterable(tokens))
            else:
                raise TypeError
            packed, sizes = np.fromiter(codes, np.int64), np.fromiter(map(len, tokens), np.int64)
        except TypeError:  # Something is nested, so a token has more attributes than items.
            nested = [self._token(token) for token in tokens]
            packed, sizes = np.frombuffer(b"".join(nested), np.int64), np.fromiter(map(len, nested), np.int64)
        return packed.astype(np.int32), (packed >> 32).astype(np.int32), sizes

    def _token(self, token: object) -> array[int]:
        codes = array("q")
        if isinstance(token, Mapping):
            self._add_items("", token, codes)
        elif isinstance(token, _LISTS):
            for name in token:
                _require_name(name)
            codes.extend(map(self.index.__getitem__, _in_order(token)))
        else:
            raise InputTypeError(f"This model takes tokens that are feature dicts or lists, but one is {token!r:.60}.")
        return codes

    def _add_items(self, prefix: str, items: Mapping[Any, Any], codes: array[int]) -> None:
        for key, value in items.items():
            self._add(f"{prefix}{key}", value, codes)

    def _add(self, key: str, value: object, codes: array[int]) -> None:
        if isinstance(value, str | int | float | Real | np.bool_):
            codes.append(self[key][value])
        elif isinstance(value, Mapping):
            self._add_items(key + ":", value, codes)
        elif isinstance(value, bytes):
            self._add(key, value.decode(errors="surrogateescape"), codes)
        elif (vector := _as_vector(value)) is not None:
            codes.frombytes((self._ids_of(key, len(vector)) | (vector.view(np.int32) ^ _ONE_BITS) * _HIGH).tobytes())
        elif isinstance(value, np.ndarray):
            self._add(key, value.ravel().tolist(), codes)
        elif isinstance(value, _LISTS):
            for place, item in enumerate(_in_order(value)):
                self._add(key if isinstance(item, str) else f"{key}[{place}]", item, codes)
        elif value is not None:
            raise InputTypeError(f"The feature {key!r:.60} is {value!r:.60}. Give a string, number, list or dict.")

    def _ids_of(self, key: str, size: int) -> Array:
        if (ids := self._dimensions.get((key, size))) is None:
            ids = np.array([self.index[f"{key}[{place}]"] for place in range(size)], np.int64)
            if ids.all():
                self._dimensions[key, size] = ids
        return ids


def _as_vector(value: object) -> Array | None:
    """float32, if it is all numbers within bounds. Others take the slow way, which says what is wrong."""
    if isinstance(value, list | tuple) and set(map(type, value)) == {float}:
        value = np.array(value)
    if not isinstance(value, np.ndarray) or value.dtype.kind != "f" or not value.size:
        return None
    return np.asarray(value, np.float32).ravel() if float(np.abs(value).max()) <= LARGEST_VALUE else None


def _in_order[Item](items: Iterable[Item]) -> Iterable[Item]:
    """A set's order changes from run to run, and would change the model with it."""
    return sorted(items, key=str) if isinstance(items, set | frozenset) else items
