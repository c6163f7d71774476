"""Cuts text into pieces: the smallest units that a tokenizer joins or parts.

A piece is a run of letters or of digits, an address, a whole emoji, or any other character with its marks. A run is
also cut wherever the three characters around a place were seen at a word boundary, as in did|n't, and where
a table of whole words says so, as in can|not.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.features.characters import DIGIT, EMOJI, KIND, LETTER, LOWER, MARK, SPACE, TABLE, decode, encode
from seqlab.features.table import extend, find, hash_rows, make_table, seed
from seqlab.features.words import Slices, Words
from seqlab.native.kernel import helper, kernel, unsigned
from seqlab.text.addresses import find_addresses
from seqlab.text.word_table import look_up_lower, word_table

PARAGRAPH, WHOLE, LINE = 1, 2, 4  # A piece's flags: it starts a paragraph; it is a token by itself; it starts a line.
_NO_WORDS, _ONE_BLANK = word_table({}), encode(" ")
_LINE_FEED, _RETURN, _FORM_FEED, _PARAGRAPH_SEPARATOR, _JOINER, _BLANK = 0x0A, 0x0D, 0x0C, 0x2029, 0x200D, 0x20
_LINE_ENDS = (_LINE_FEED, 0x85, 0x2028)
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER, _EMOJI_STYLE, _APOSTROPHE = 0x1F1E6, 0x1F1FF, 0xFE0F, 0x27


class Pieces(NamedTuple):
    codes: Array
    spans: Array
    flags: Array

    @classmethod
    def of(cls, text: str, cuts: Array, line_breaks: int = 2, words: Array = _NO_WORDS) -> Pieces:
        """`cuts` comes from `cut_table`. A paragraph ends at `line_breaks` of them in a row.

        `words` is a word table of those to cut, in lower case, with the length of their first part.
        """
        codes = encode(text)
        spans, flags = np.empty((len(codes), 2), np.int64), np.empty(len(codes), np.uint8)
        count = _cut(codes, TABLE, cuts, words, find_addresses(text), line_breaks, spans, flags)
        return cls(codes, spans[:count], flags[:count])

    @property
    def spaced(self) -> Array:
        """Whether white space comes before each piece."""
        return np.append(True, self.spans[1:, 0] > self.spans[:-1, 1])[: len(self.spans)]

    def words(self) -> Words:
        """Paragraphs as sequences, whose tokens have two columns: the piece, and one blank or none."""
        blanks, bounds = np.empty(self.spans.shape, np.int64), np.empty(len(self.spans) + 1, np.int64)
        bounds = bounds[: _lay_out(self.flags, self.spans, blanks, bounds) + 1]
        pieces = Slices(self.codes, self.spans)
        if not unicodedata.is_normalized("NFC", decode(self.codes)):
            pieces = Slices.of(pieces.strings(np.arange(len(self.spans))))
        return Words([pieces, Slices(_ONE_BLANK, blanks)], bounds)


@kernel(microseconds=1)
def _lay_out(flags: Array, spans: Array, blanks: Array, bounds: Array) -> int:
    """Each piece's span of a blank, and the bounds of the paragraphs, whose number it returns."""
    count = 0
    for p in range(len(flags)):
        blanks[p, 0], blanks[p, 1] = 0, p == 0 or spans[p, 0] > spans[p - 1, 1]
        bounds[count] = p
        count += int(flags[p] & PARAGRAPH > 0)
    bounds[count] = len(flags)
    return count


def contexts(codes: Array, places: Array) -> Array:
    found = np.empty((len(places), 3), np.int32)
    for row, place in zip(found, places.tolist(), strict=True):
        row[:] = _context(codes, place, TABLE)
    return found


def cut_table(seen: Array) -> Array:
    return make_table(hash_rows(seen), np.ones(len(seen), np.int32))


@helper
def _folded(codes: Array, k: int, characters: Array) -> int:
    code = codes[unsigned(k)] if k < len(codes) else np.uint32(_BLANK)
    return _BLANK if characters[code, KIND] == SPACE else characters[code, LOWER]


@helper
def _context(codes: Array, k: int, characters: Array) -> tuple[int, int, int]:
    """Three characters around a place. Before an apostrophe they start there, so that n't is cut from any word."""
    here, after = _folded(codes, k, characters), _folded(codes, k + 1, characters)
    if after == _APOSTROPHE:
        return here, after, _folded(codes, k + 2, characters)
    return _folded(codes, k - 1, characters), here, after


@helper
def is_cut(codes: Array, k: int, characters: Array, cuts: Array) -> bool:
    a, b, c = _context(codes, k, characters)
    return find(cuts, extend(extend(extend(seed(0), a), b), c)) > 0


@kernel(microseconds=12)
def _cut(
    codes: Array,
    characters: Array,
    cuts: Array,
    words: Array,
    addresses: Array,
    line_breaks: int,
    spans: Array,
    flags: Array,
) -> int:
    count, address, breaks, k = 0, 0, line_breaks, 0
    while k < len(codes):
        code, start = codes[k], k
        kind = characters[code, KIND]
        k += 1
        if kind == SPACE:
            ends_line = code in _LINE_ENDS or (code == _RETURN and (k == len(codes) or codes[k] != _LINE_FEED))
            breaks += 2 if code in (_FORM_FEED, _PARAGRAPH_SEPARATOR) else int(ends_line)
            continue
        whole, limit = kind == EMOJI, addresses[address, 0] if address < len(addresses) else len(codes)
        if start == limit:
            k, whole, address = addresses[address, 1], True, address + 1
        elif _FIRST_FLAG_LETTER <= code <= _LAST_FLAG_LETTER and k < limit:  # Two of these spell a flag.
            k += int(_FIRST_FLAG_LETTER <= codes[k] <= _LAST_FLAG_LETTER)
        while k < limit:
            following = characters[codes[unsigned(k)], KIND]
            if following == kind and kind in (LETTER, DIGIT):
                if is_cut(codes, k, characters, cuts):
                    break
            elif following == MARK:
                whole = whole or codes[k] == _EMOJI_STYLE
            elif not (following == EMOJI and kind == EMOJI and codes[k - 1] == _JOINER):
                break
            k += 1
        first_part = look_up_lower(words, codes, start, k, characters) if kind == LETTER and not whole else 0
        if 0 < first_part < k - start:
            k = start + first_part
        spans[count, 0], spans[count, 1] = start, k
        flags[count] = PARAGRAPH * int(breaks >= line_breaks) + WHOLE * int(whole) + LINE * int(breaks > 0)
        count, breaks = count + 1, 0
    return count
