"""Plain data: signals along sequences, and the runs of states in them."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array


class Signal(NamedTuple):
    """The observations along one sequence."""

    name: str
    values: Array | str  # a row of numbers for each position, or DNA
    starts: Array | None = None  # where each position starts and ends, if they are not 0, 1, 2 and so on
    ends: Array | None = None

    def located(self, firsts: Array, lasts: Array) -> tuple[Array, Array]:
        """The coordinates of runs of positions."""
        return (
            (firsts, lasts) if self.starts is None or self.ends is None else (self.starts[firsts], self.ends[lasts - 1])
        )

    def numbers(self, part: slice = slice(None)) -> Array:
        """For DNA, 1 for G or C, and 0 for A or T."""
        if not isinstance(self.values, str):
            return self.values[part]
        table = np.full(256, np.nan)
        table[list(b"GCgc")], table[list(b"ATUatu")] = 1, 0
        return table[np.frombuffer(self.values[part].encode("ascii", "replace"), np.uint8), None]


class Signals(NamedTuple):
    parts: list[Signal]
    columns: list[str]
    notes: str = ""  # on how a file was read


class Run(NamedTuple):
    """A stretch in one state. Positions count from 0 and leave out the end, as in BED."""

    contig: str
    start: int
    end: int
    state: str
