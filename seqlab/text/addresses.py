"""Finds URLs and e-mail addresses, which are one token each whatever a treebank has taught."""

import re
from collections.abc import Iterator

import numpy as np

from seqlab.arrays import Array

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Running text can touch an address in these.
_STOPS = '\\s<>"`«»“”‘’—…\u2600-\u27bf\u3000-\u303f\uff00-\uff65\U0001f000-\U0001faff'
_MARKDOWN = r"\)[,;.]?\[|\]\("  # Between one link and the next.
_REST = f"(?:(?!{_MARKDOWN})[^{_STOPS}{_UNSPACED}]|(?<=[/=#_])[{_UNSPACED}]+)*"
_REST = f"(?:[A-Za-z0-9.-]{{1,60}}/wiki/(?:(?!{_MARKDOWN})[^{_STOPS}])*|{_REST})"  # A wiki's titles mix scripts.
_NAME = f"(?:[^\\W{_UNSPACED}]|-)"
# Each is found by a literal in its middle, which is fast, and then extended backwards: (literal, after, before).
_KINDS = [
    ("://", f"(?=[\\w/\\[]){_REST}", "[A-Za-z+]{0,15}[A-Za-z]"),
    ("www.", f"(?=\\w){_REST}", "(?![A-Za-z])"),
    ("@", f"{_NAME}+(?:\\.{_NAME}+)+", f"(?:{_NAME}|[.+%'])*[^\\W{_UNSPACED}](?::otliam)?"),
    (
        ".",
        f"(?:com|org|net|edu|gov|io)(?:\\.[a-z][a-z])?(?![A-Za-z0-9@-])(?:/{_REST})?",
        "[A-Za-z0-9-]+(?:\\.[A-Za-z0-9-]+)*",
    ),
]
_HINT = re.compile(r"\.(?:com|org|net|edu|gov|io)")
_LONGEST_START = 100
_OPENERS = {")": "(", "]": "[", "}": "{"}


def find_addresses(text: str) -> Array:
    """Rows of (start, end), in order and not overlapping."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_candidates(text)):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return np.array(spans, np.int64).reshape(-1, 2)


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    for literal, after, before in _KINDS:
        if _HINT.search(text) if literal == "." else literal in text:  # Compiling takes longer than a short text does.
            for match in re.finditer(re.escape(literal) + after, text):
                middle = match.start()
                if head := re.match(before, text[max(0, middle - _LONGEST_START) : middle][::-1]):
                    yield middle - head.end(), middle + _without_punctuation(match[0])


def _without_punctuation(address: str) -> int:
    """The length without the full stop or closing bracket of the sentence around it."""
    spare = {closer: address.count(closer) - address.count(opener) for closer, opener in _OPENERS.items()}
    end = len(address)
    while end > 1 and (address[end - 1] in ".,;:!?'*" or spare.get(address[end - 1], 0) > 0):
        end -= 1
        spare[address[end]] = spare.get(address[end], 0) - 1
    return end
