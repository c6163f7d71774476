"""A track gives each residue a small number, from the groups of the residues around it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from seqlab.arrays import Array, ranges
from seqlab.state import State, require

_FURTHEST = 1000
_BINS = (2 * np.log2(1 + np.arange(_FURTHEST // 3))).astype(np.int32)


def spaced_out(symbols: Array, bounds: Array, gap: int) -> tuple[Array, Array]:
    """With `gap` zeros around each sequence; and where each symbol went."""
    places = ranges(bounds[:-1] + gap * np.arange(1, len(bounds)), np.diff(bounds))
    spaced = np.zeros(len(symbols) + gap * len(bounds), symbols.dtype)
    spaced[places] = symbols
    return spaced, places


def kmer_numbers(symbols: Array, offsets: Sequence[int], base: int, margin: int) -> Array:
    """The symbols at these offsets as the digits of a number, for each position but `margin` at either end."""
    numbers = np.zeros(max(0, len(symbols) - 2 * margin), np.int32)
    for offset in offsets:
        numbers *= base
        numbers += symbols[margin + offset :][: len(numbers)]
    return numbers


@dataclass(frozen=True)
class Track:
    """The k-mer at `offsets`. `groups` has spaces between groups of letters; any other residue is in group 0."""

    kind: ClassVar[str] = "kmer"

    groups: str
    offsets: list[int]
    shifts: list[int]  # A position has an attribute for the number at each of these distances.

    @cached_property
    def _base(self) -> int:
        return len(self.groups.split()) + 1

    @cached_property
    def _table(self) -> bytes:
        places = {letter: k for k, group in enumerate(self.groups.split(), 1) for letter in group}
        return bytes(places.get(chr(code).upper(), 0) if 0 < code < 128 else 0 for code in range(256))

    def _symbols(self, letters: bytes) -> Array:
        return np.frombuffer(letters.translate(self._table), np.uint8)

    @property
    def size(self) -> int:
        return self._base ** len(self.offsets)

    @property
    def reach(self) -> int:
        return 1 + max(map(abs, self.offsets), default=0)

    def numbers(self, letters: bytes, margin: int) -> Array:
        return kmer_numbers(self._symbols(letters), self.offsets, self._base, margin)

    def name(self, shift: int, number: int) -> str:
        names, digits = ["-", *self.groups.split()], np.unravel_index(number, [self._base] * len(self.offsets))
        return " + ".join(f"residue[{k + shift}]={names[g]}" for k, g in zip(self.offsets, digits, strict=True))

    def state(self) -> State:
        return {"kind": self.kind, **asdict(self)}


@dataclass(frozen=True)
class WindowSum(Track):
    """The sum of the groups from the first offset to the last, in steps."""

    kind: ClassVar[str] = "sum"

    step: int

    def __post_init__(self) -> None:
        require(type(self.step) is int and self.step > 0 and self.offsets[0] <= self.offsets[-1], "tracks")

    @property
    def size(self) -> int:
        return (self.offsets[-1] - self.offsets[0] + 1) * (self._base - 1) // self.step + 1

    def numbers(self, letters: bytes, margin: int) -> Array:
        sums = self._symbols(letters).cumsum(dtype=np.int32)
        ends, starts = (sums[margin + k :][: len(sums) - 2 * margin] for k in (self.offsets[-1], self.offsets[0] - 1))
        return (ends - starts) // self.step

    def name(self, shift: int, number: int) -> str:
        return f"sum({self.groups})[{self.offsets[0] + shift}..{self.offsets[-1] + shift}]={number * self.step}"


@dataclass(frozen=True)
class FrameRun(Track):
    """How many codons lie ahead before one of `stops` or an unknown one, on a log scale."""

    kind: ClassVar[str] = "run"

    stops: str

    @property
    def size(self) -> int:
        return int(_BINS[-1]) + 1

    @cached_property
    def _ends(self) -> Array:
        ends = (np.indices([self._base] * 3) == 0).any(axis=0)
        for stop in self.stops.split():
            ends[tuple(self._symbols(stop.encode()))] = True
        return ends.ravel()

    def __post_init__(self) -> None:
        require(len(self.offsets) == 3 and len(self._ends), "tracks")

    def numbers(self, letters: bytes, margin: int) -> Array:
        codons = super().numbers(letters, margin)
        ends = np.append(self._ends[codons], np.ones(6 - len(codons) % 3, np.bool_)).reshape(-1, 3)
        places = np.arange(len(ends), dtype=np.int32)[:, None]
        following = np.minimum.accumulate(np.where(ends, places, len(ends))[::-1])[::-1]
        return _BINS.take((following - places).ravel()[: len(codons)], mode="clip")

    def name(self, shift: int, number: int) -> str:
        return f"codons before {self.stops}[{shift}]={_BINS.searchsorted(number)}"


def restore_track(state: State) -> Track:
    require(all(type(k) is int and abs(k) <= _FURTHEST for k in [*state["offsets"], *state["shifts"]]), "tracks")
    require(len(state["groups"].split()) < 100 and len(state["offsets"]) < 30 and state["shifts"], "tracks")
    kind = {each.kind: each for each in (Track, WindowSum, FrameRun)}[state["kind"]]
    return kind(**{name: value for name, value in state.items() if name != "kind"})
