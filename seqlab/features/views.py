"""Views of a word, such as its lower case, a suffix or its shape: the values that templates combine."""

import re

import numpy as np

from seqlab.arrays import Array
from seqlab.features.characters import EMOJI, KIND, LAST_PART, LOWER, MARK, PLAIN, SHAPE, TABLE, decode
from seqlab.features.table import mix, seed
from seqlab.features.words import Slices
from seqlab.native.kernel import helper, kernel, signed, unsigned

UNKNOWN, OUTSIDE, FIRST_VALUE = 0, 1, 2  # Ids of a view's values. OUTSIDE lies beyond either end of a sequence.
WORD, FOLDED, PREFIX, SUFFIX, COLLAPSED, PATTERN, LENGTH, STEM, CODA, HEAD, TAIL, STAND_IN = range(12)
_PLAIN_VIEWS = {"word": WORD, "lower": FOLDED, "shape": COLLAPSED, "length": LENGTH, "coda": CODA}
_PLAIN_VIEWS |= {"head": HEAD, "tail": TAIL, "bias": PREFIX}  # The empty prefix is the same for all words.
_SIZED_VIEWS = {"prefix": PREFIX, "suffix": SUFFIX, "pattern": PATTERN, "stem": STEM}
VIEW_NAMES = [*_PLAIN_VIEWS, *(name + "N" for name in _SIZED_VIEWS)]
_LONG, _HYPHEN, _SPACE, _ZERO, _COLON, _BRACKET = 12, ord("-"), ord(" "), ord("0"), ord(":"), ord(")")


def parse_view(name: str) -> tuple[int, int] | None:
    """A view's operation and size, if there is such a view."""
    if name in _PLAIN_VIEWS:
        return _PLAIN_VIEWS[name], 0
    sized = re.fullmatch(r"([a-z]+)([1-9][0-9]?)", name)
    return (_SIZED_VIEWS[sized[1]], int(sized[2])) if sized and sized[1] in _SIZED_VIEWS else None


@helper
def hash_span(codes: Array, start: int, end: int, salt: int) -> Array:
    hashed = seed(salt)
    for k in range(start, end):
        hashed = mix(hashed, codes[unsigned(k)])
    return hashed


@helper
def hash_view(
    codes: Array, start: int, end: int, operation: int, size: int, salt: int, table: Array, spelled: Array | None
) -> Array:
    """Hash a view of the word from start to end. `spelled`, if given, gets the view's length and text."""
    column = LOWER
    if operation == PREFIX:
        end = min(end, start + size)
    elif operation == SUFFIX:
        start = max(start, end - size)
    elif operation == STEM:
        end = max(start, end - size)
    elif operation == PATTERN:
        column, end = SHAPE, min(end, start + size)
    elif operation == COLLAPSED:
        column = SHAPE
    elif operation == CODA:
        column, start = LAST_PART, max(start, end - 1)
    elif operation == STAND_IN:
        column = PLAIN
    elif operation == LENGTH:
        end = min(end, start + _LONG)
    elif operation in (HEAD, TAIL):
        for k in range(start + 1, end - 1):
            if k < end and (codes[k] == _HYPHEN or codes[k] == _SPACE):
                start, end = (start, k) if operation == HEAD else (k + 1, end)
    hashed, count, previous = seed(salt), 0, -1
    if operation == STAND_IN and end > start and table[codes[start], KIND] == EMOJI:
        return mix(mix(hashed, _COLON), _BRACKET)
    for k in range(start, end):
        character = codes[unsigned(k)]
        code = signed(
            character if operation == WORD else _ZERO if operation == LENGTH else table[character, unsigned(column)]
        )
        if operation == COLLAPSED and (code == previous or table[character, KIND] == MARK):
            continue
        hashed, previous, count = mix(hashed, code), code, count + 1
        if spelled is not None:
            spelled[count] = code
    if spelled is not None:
        spelled[0] = count
    return hashed


@kernel()
def _hash_views(spans: Array, codes: Array, views: Array, table: Array, hashes: Array) -> None:
    for t in range(len(spans)):
        for v in range(len(views)):
            hashes[v, t] = hash_view(codes, spans[t, 0], spans[t, 1], views[v, 0], views[v, 1], v, table, None)


def hash_views(words: Slices, views: Array) -> Array:
    """(views, words). Each view's place in the list salts its hashes."""
    hashes = np.empty((len(views), len(words.spans)), np.uint64)
    _hash_views(words.spans, words.codes, views, TABLE, hashes)
    return hashes


def hash_words(words: Slices) -> Array:
    return hash_views(words, np.array([[WORD, 0]]))[0]


def spell(word: str, name: str) -> str:
    """A view of one word, as text."""
    operation, size = parse_view(name) or (WORD, 0)
    codes = Slices.of([word]).codes
    spelled = np.zeros(len(codes) + 1, np.uint32)
    with np.errstate(over="ignore"):
        hash_view(codes, 0, len(codes), operation, size, 0, TABLE, spelled)
    return str(spelled[0]) if operation == LENGTH else decode(spelled[1 : spelled[0] + 1])
