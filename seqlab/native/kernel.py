"""Kernels are plain Python functions, compiled by Numba when that first pays.

Importing Numba takes longer than interpreting a short job, so a process interprets the same source until the
work adds up. Kernels and their helpers never allocate: callers pass in results and scratch space.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from seqlab.native.forks import LOADING

# Casts for use in kernels, where scalars of all widths count as int or float.
signed: Any = np.int64
single: Any = np.float32
unsigned: Any = np.uint64  # As an index it spares Numba's test for a negative one, which slows a tight loop.

HELPERS: set[Callable[..., Any]] = set()


class Kernel:
    """A function for Python to call. It releases the GIL once compiled."""

    allowance = 300_000.0  # Microseconds of interpreting left to this process: half of what loading Numba costs.

    def __init__(self, function: Callable[..., Any], microseconds: float | None) -> None:
        self.function = function
        self.microseconds = microseconds
        self.compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self.compiled is not None:
            return self.compiled(*arguments)
        if self.microseconds is not None:
            Kernel.allowance -= self.microseconds * (arguments[0].size + 1)
            if Kernel.allowance > 0:
                with np.errstate(over="ignore", invalid="ignore"):  # Hashes wrap around, and -inf meets -inf.
                    return self.function(*arguments)
        Kernel.allowance = 0
        with LOADING:
            if self.compiled is None:
                from seqlab.native.compiler import compile_kernel

                self.compiled = compile_kernel(self.function, HELPERS)
        return self.compiled(*arguments)


def interpreting() -> bool:
    return Kernel.allowance > 0


def kernel(microseconds: float | None = None) -> Callable[[Callable[..., Any]], Kernel]:
    """Make a kernel. `microseconds` is the cost of interpreting it, for each element of its first argument.

    Without that figure it is always compiled.
    """
    return lambda function: Kernel(function, microseconds)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that kernels call. It is compiled into them, and stays a plain function otherwise."""
    HELPERS.add(function)
    return function
