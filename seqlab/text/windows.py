"""Cuts a stream of text into windows that can be worked on apart."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

WINDOW = 100_000  # Characters, which is also the longest that a sentence can be.


class Window(NamedTuple):
    text: str
    end: int  # The text after this is only context, and starts the next window.
    offset: int
    last: bool


def windows(blocks: Iterable[str], lines: bool, last_break: Callable[[str], int]) -> Iterator[Window]:
    """`last_break` says where to end a full window. With `lines`, a complete line does not wait for the next block."""
    pending, offset = "", 0
    for block in blocks:
        pending, done = pending + block, 0
        while True:
            text = pending[done : done + WINDOW]
            if end := text.rfind("\n") + 1 if lines else 0:
                text = text[:end]
            elif len(text) == WINDOW:
                end = last_break(text)
            else:
                break
            yield Window(text, end, offset + done, False)
            done += end
        pending, offset = pending[done:], offset + done
    yield Window(pending, len(pending), offset, True)
