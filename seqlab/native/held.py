"""Arguments that a kernel gets at every call, handed over as one pointer.

Numba spends a tenth of a microsecond on each array that it is passed. For a model's dozens, that is a good part of a
sentence's time. `llvm.py` has the machine code.
"""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.native.forks import LOADING
from seqlab.native.kernel import kernel
lazy from seqlab.native.llvm import HeldType

ROOM = 2**13  # Bytes: enough to describe a hundred arrays.


class Held:
    """A tuple of arrays and numbers, which a kernel opens with `contents`."""

    def __init__(self, value: tuple[Any, ...]) -> None:
        self._value, self._memory = value, np.zeros(ROOM // 8, np.int64)  # Both must live as long as the pointer.
        _stow(self._memory, value)
        with LOADING:
            self.address, self._numba_type_ = self._memory.ctypes.data, HeldType(value)


def contents(held: Held) -> Any:
    return held._value


def stow(memory: Array, value: tuple[Any, ...]) -> None:
    """In a kernel: write down where the arrays lie, and the numbers."""


@kernel()
def _stow(memory: Array, value: tuple[Any, ...]) -> None:
    stow(memory, value)
