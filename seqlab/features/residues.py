"""The extractor for DNA and proteins: tracks, read straight from the bytes, at and around each position."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from seqlab.arrays import Array, bounds_from, bounds_of
from seqlab.errors import DataError, InputTypeError
from seqlab.features.attributes import ALL_ONE, Attributes
from seqlab.features.tracks import Track, restore_track, spaced_out
from seqlab.native.kernel import kernel, unsigned
from seqlab.state import State, require

ALPHABETS = {"dna": "ACGTUN", "protein": "ACDEFGHIKLMNPQRSTVWYX"}
RESIDUE_PRESETS = {"dna": "dna", "protein": "protein", "membrane": "protein"}  # Each with its alphabet.
_PRESETS = Path(__file__).parent / "presets"


def as_bytes(sequence: Any) -> bytes:
    try:
        text = sequence if isinstance(sequence, str) else "".join(sequence)
    except TypeError:
        text = ""
    if len(text) != len(sequence):
        raise InputTypeError(f"This model takes a string of residues for each sequence, not {sequence!r:.60}.")
    return text.encode("ascii", "replace")


def in_capitals(sequences: Sequence[Any]) -> list[Any]:
    """A residue is the same in either case. None, for a missing one, stays."""
    return [
        each.upper() if isinstance(each, str) and each.isascii() else list(map(_capital, each)) for each in sequences
    ]


def _capital(token: Any) -> Any:
    return token.upper() if isinstance(token, str) else token


def alphabet_of(sequences: Sequence[Any]) -> str | None:
    """Which kind of residues these sequences of characters are, if any."""
    if any(None in each for each in sequences[:200] if not isinstance(each, str)):
        return None
    sample = b"".join(as_bytes(each[:1000]) for each in sequences[:200])
    if len(sample) < 20 * len(sequences[:200]):  # Words are shorter.
        return None
    for name, letters in ALPHABETS.items():
        if len(sample.upper().translate(None, letters.encode())) <= 0.01 * len(sample) and len(set(sample)) >= 4:
            return name
    return None


def check_alphabet(sequences: Sequence[Any], wanted: str) -> None:
    sample = [each[:1000] for each in sequences[:20] if isinstance(each, str)]
    letters = "".join(sample).upper()
    if wanted == "dna" and sum(map(letters.count, "EFILPQ")) > 0.1 * len(letters) + 1:
        raise DataError(f"This model labels DNA, but {sample[0]!r:.30} looks like protein.")
    if wanted == "protein" and len(letters) > 50 and alphabet_of(sample) == "dna":
        raise DataError(f"This model labels proteins, but {sample[0]!r:.30} looks like DNA.")


@dataclass(frozen=True)
class ResidueFeatures:
    kind: ClassVar[str] = "residues"

    alphabet: str
    tracks: list[Track]

    @classmethod
    def preset(cls, name: str) -> ResidueFeatures:
        tracks = tomllib.loads((_PRESETS / f"{name}.toml").read_text("utf-8"))
        return cls.restore({"alphabet": RESIDUE_PRESETS[name], **tracks})

    @cached_property
    def _columns(self) -> tuple[Array, Array, Array]:
        """Of each attribute of a position: its track, its shift, and its first id."""
        tracks, shifts = np.array(
            [(k, shift) for k, track in enumerate(self.tracks) for shift in track.shifts]
        ).T.copy()
        return tracks, shifts, 1 + bounds_from(np.array([self.tracks[k].size for k in tracks]))

    @property
    def size(self) -> int:
        return int(self._columns[2][-1])

    def extract(self, sequences: Sequence[Any]) -> Attributes:
        tracks, shifts, firsts = self._columns
        margin = max(track.reach for track in self.tracks)
        gap, bounds = margin + int(np.abs(shifts).max()), bounds_of(sequences)
        spaced, places = spaced_out(np.frombuffer(b"".join(map(as_bytes, sequences)), np.uint8), bounds, gap)
        letters = spaced.tobytes().ljust(2 * gap, b"\0")
        numbers = [track.numbers(letters, margin) for track in self.tracks]
        ids, table = np.empty((len(places), len(tracks)), np.int32), np.stack(numbers)
        _gather(ids, places, table.ravel(), tracks * table.shape[1] + shifts - margin, firsts)
        return Attributes(ids.ravel(), ALL_ONE, np.arange(0, ids.size + 1, len(tracks)), bounds)

    def names(self, attributes: Iterable[int], labels: Sequence[str]) -> list[str]:
        tracks, shifts, firsts = self._columns
        columns = np.searchsorted(firsts, ids := list(attributes), "right") - 1
        return [
            self.tracks[tracks[k]].name(shifts[k], id_ - firsts[k]) or "bias"
            for id_, k in zip(ids, columns, strict=True)
        ]

    def state(self) -> State:
        return {"alphabet": self.alphabet, "tracks": [track.state() for track in self.tracks]}

    @classmethod
    def restore(cls, state: State) -> ResidueFeatures:
        tracks = list(map(restore_track, state["tracks"]))
        require(0 < sum(track.size * len(track.shifts) for track in tracks) < 2**28, "tracks")
        return cls(str(state["alphabet"]), tracks)


@kernel(microseconds=1)
def _gather(ids: Array, places: Array, numbers: Array, steps: Array, firsts: Array) -> None:
    for t in range(len(ids)):
        for k in range(ids.shape[1]):
            ids[t, k] = firsts[k] + numbers[unsigned(places[t] + steps[k])]
