"""Ids for the symbols of categorical emissions: strings or whole numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count, repeat
from numbers import Integral
from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import InputTypeError
from seqlab.features.characters import encode

MISSING, UNSEEN, FIRST_SYMBOL = 0, 1, 2
_TABLE_SIZE = 0x110000  # Characters, and numbers below this, are looked up in an array.
_AMBIGUOUS = "NRYSWKMBDHV"


class Symbols:
    def __init__(self, symbols: Sequence[Any]) -> None:
        self.symbols = list(symbols)
        self._index = {None: MISSING} | dict(
            zip(symbols, range(FIRST_SYMBOL, FIRST_SYMBOL + len(symbols)), strict=True)
        )
        if _are_bases(capitals := [str(symbol).upper() for symbol in symbols]):
            aliases = dict.fromkeys(_AMBIGUOUS, MISSING) | dict(zip(capitals, count(FIRST_SYMBOL)))
            self._index |= aliases | {letter.lower(): number for letter, number in aliases.items()}

    def as_known(self, found: Counter[Any]) -> Counter[Any]:
        """If these are the first symbols and are DNA, just its four bases."""
        capitals = Counter[Any]()
        for symbol, number in found.items():
            capitals[symbol.upper() if isinstance(symbol, str) else symbol] += number
        bases = Counter({symbol: n for symbol, n in capitals.items() if symbol not in {None, *_AMBIGUOUS}})
        is_dna = _are_bases(list(bases)) and sum(capitals[letter] for letter in _AMBIGUOUS[1:]) <= bases.total() / 100
        return bases if is_dna and not self.symbols else found

    def with_more(self, found: Iterable[Any]) -> list[Any]:
        """The symbols, followed by the new ones in sorted order."""
        return self.symbols + sorted(
            map(_checked, set(found) - self._index.keys()), key=lambda s: (isinstance(s, str), s)
        )

    def encode(self, sequences: list[Any]) -> Array:
        if (numbers := _as_numbers(sequences)) is not None:
            by_number, by_code_point = self._tables
            return (by_code_point if isinstance(sequences[0], str) else by_number).take(numbers, mode="clip")
        tokens = _tokens(sequences)
        ids = np.fromiter(map(self._index.get, tokens, repeat(UNSEEN)), np.intp, len(tokens))
        for t in np.flatnonzero(ids == UNSEEN):  # A symbol may be new, but not of the wrong type.
            _checked(tokens[t])
        return ids

    @cached_property
    def _tables(self) -> list[Array]:
        """By number and by code point. The last entry of each stands for all greater ones."""
        numbers = {s: k for s, k in self._index.items() if isinstance(s, int) and 0 <= s < _TABLE_SIZE}
        codes = {ord(s): k for s, k in self._index.items() if isinstance(s, str) and len(s) == 1}
        tables = [np.full(max(known, default=0) + 2, UNSEEN, np.intp) for known in (numbers, codes)]
        for table, known in zip(tables, (numbers, codes), strict=True):
            table[list(known)] = list(known.values())
        return tables


def _are_bases(symbols: list[Any]) -> bool:
    return len(symbols) == 4 and set(symbols) in ({*"ACGT"}, {*"ACGU"})


def count_symbols(sequences: list[Any]) -> Counter[Any]:
    if (numbers := _as_numbers(sequences)) is None:
        return Counter(_tokens(sequences))
    counts, spell = np.bincount(numbers), chr if isinstance(sequences[0], str) else int
    return Counter({spell(number): int(counts[number]) for number in np.flatnonzero(counts)})


def _as_numbers(sequences: list[Any]) -> Array | None:
    """Strings as code points, or arrays of small whole numbers, end to end."""
    kinds = set(map(type, sequences))
    if kinds == {str}:
        return encode("".join(sequences))
    if kinds == {np.ndarray} and all(each.dtype.kind == "i" and each.size == len(each) for each in sequences):
        numbers = np.concatenate(sequences, axis=None)
        return numbers if numbers.min(initial=0) >= 0 and numbers.max(initial=0) < _TABLE_SIZE else None
    return None


def _tokens(sequences: list[Any]) -> list[Any]:
    flat = [
        each.ravel().tolist() if isinstance(each, np.ndarray) and each.size == len(each) else each for each in sequences
    ]
    tokens = list(chain.from_iterable(flat))
    for kind in set(map(type, tokens)):
        if kind.__hash__ is None:
            _checked(next(token for token in tokens if type(token) is kind))
    return tokens


def _checked(symbol: object) -> str | int:
    if not isinstance(symbol, str | Integral):
        raise InputTypeError(f"Categorical emissions take strings or whole numbers, not {symbol!r:.60}.")
    return str(symbol) if isinstance(symbol, str) else int(symbol)
