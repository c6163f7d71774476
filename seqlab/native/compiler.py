"""Compiles kernels with Numba, through a disk cache that is safe to lose, damage or lack."""

import contextlib
import hashlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from seqlab.native import llvm
from seqlab.native.kernel import HELPERS

# Reference counts on array arguments would cost more than most helpers do, and threads would contend for them.
# Of the fast-math flags only fused multiply-add is on: the others break tests for -inf.
OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}

_registered: set[Callable[..., Any]] = set()


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    helpers = _helpers_of(function)
    for helper in helpers - _registered:
        register_jitable(forceinline=True, **OPTIONS)(helper)
        _registered.add(helper)
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No writable folder: compile in each process.
        dispatcher._cache = _Cache(function, _fingerprint({function, llvm.lower, compile_kernel, *helpers}))
    return dispatcher


def _names_used(function: Callable[..., Any]) -> list[Any]:
    used = inspect.getclosurevars(function)
    return [*used.globals.values(), *used.nonlocals.values()]


def _helpers_of(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    direct = {value for value in _names_used(function) if inspect.isfunction(value) and value in HELPERS}
    return direct.union(*map(_helpers_of, direct))


def _fingerprint(functions: set[Callable[..., Any]]) -> str:
    """Numba watches only a kernel's own file. This covers its helpers and the constants that they import."""
    files = sorted({inspect.getfile(function) for function in functions})
    constants = sorted(repr(v) for function in functions for v in _names_used(function) if isinstance(v, int | float))
    return hashlib.sha256(repr(([Path(file).read_bytes() for file in files], constants)).encode()).hexdigest()


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any], fingerprint: str) -> None:
        super().__init__(function)
        # Kernels made by one factory share a name, so their helpers' names tell the files apart.
        variant = [helper.__name__ for helper in inspect.getclosurevars(function).nonlocals.values()]
        if numba.config.BOUNDSCHECK:
            variant.append("checked")
        name = ".".join([self._impl.filename_base, *variant])
        self._cache_file = IndexDataCacheFile(self._cache_path, name, fingerprint)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Unlike Numba's own, it does not first import all that compiling needs, which is half of a short job."""
        rtsys.initialize(context)
        try:
            loaded = self._load_overload(signature, context)
        except Exception:  # A damaged file can make unpickling raise anything.
            loaded = None
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            logging.getLogger("seqlab").info("Compiling for this machine. This happens once and takes some seconds.")
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):  # A full disk or a damaged index only costs the next run its time.
            super().save_overload(signature, compiled)
