"""What kernels need to know of each Unicode character, filled in as characters are met."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from seqlab.arrays import Array

LOWER, PLAIN, SHAPE, KIND, LAST_PART = range(5)  # The table's columns.
SPACE, LETTER, DIGIT, MARK, UNSPACED, EMOJI, OTHER = range(1, 8)  # Kinds. UNSPACED scripts put no space between words.

_PLAIN = dict.fromkeys("‘’‚‛ʼ´", "'") | dict.fromkeys("“”„‟«»", '"')
_UNSPACED_SCRIPTS = {"CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "YI"}
_SCRIPT_SHAPES = {"CJK": "字", "HIRAGANA": "あ", "KATAKANA": "ア", "HANGUL": "한"}
_EMOJI_BLOCKS = [(0x2194, 0x21AA), (0x231A, 0x23FF), (0x2600, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF)]
# Besides combining marks: joiners, the soft hyphen, skin tones and the tags that spell a flag.
_ATTACHED = [(0x200C, 0x200D), (0x2060, 0x2060), (0xAD, 0xAD), (0x1F3FB, 0x1F3FF), (0xE0020, 0xE007F)]

_CODE = np.dtype(np.uint32)
TABLE = np.zeros((0x110000, 5), np.uint32)  # Pages that are never written take no memory.
_DESCRIBED = np.zeros(len(TABLE), np.bool_)


def _kind_and_shape(character: str) -> tuple[int, str]:
    code, category = ord(character), unicodedata.category(character)
    if character.isspace():
        return SPACE, " "
    if category[0] == "M" or any(low <= code <= high for low, high in _ATTACHED):
        return MARK, "~"
    if any(low <= code <= high for low, high in _EMOJI_BLOCKS):
        return EMOJI, "☺"
    if category == "Nd":
        return DIGIT, "d"
    if category[0] != "L" or character in _PLAIN:
        return OTHER, _PLAIN.get(character, character)
    if category in ("Lu", "Lt", "Ll"):
        return LETTER, "x" if category == "Ll" else "X"
    script = unicodedata.name(character, "CJK").removeprefix("HALFWIDTH ").replace("-", " ").split()[0]
    return UNSPACED if script in _UNSPACED_SCRIPTS else LETTER, _SCRIPT_SHAPES.get(script, "L")


def _describe(codes: list[int]) -> None:
    rows = []
    for character in map(chr, codes):
        plain = _PLAIN.get(character, character)
        kind, shape = _kind_and_shape(character)
        parts = unicodedata.normalize("NFD", plain.lower())
        rows.append((ord(plain.lower()[0]), ord(plain), ord(shape), kind, ord(parts[-1])))
    TABLE[codes] = rows
    _DESCRIBED[codes] = True  # Last, as other threads take it to mean that the rows are ready.


def encode(text: str) -> Array:
    """The text's code points, each of which then has its row in TABLE."""
    codes = np.frombuffer(text.encode("utf-32", "surrogatepass"), _CODE, -1, 4)  # Less the byte order mark.
    if not text.isascii() and not (described := _DESCRIBED.take(codes)).all():
        _describe(sorted(set(codes[~described].tolist())))
    return codes


@lru_cache(50_000)
def is_unspaced(character: str) -> bool:
    """Whether it is of a script that is written without spaces, or is full-width punctuation."""
    if character.isascii():
        return False
    wide = unicodedata.east_asian_width(character) in "WF" and unicodedata.category(character)[0] == "P"
    return wide or _kind_and_shape(character)[0] == UNSPACED


def composed(text: str) -> str:
    """In Unicode's form NFC."""
    if unicodedata.is_normalized("NFC", text):
        return text
    # Normalising takes quadratic time in a run of marks, so an endless token is done a part at a time.
    return "".join([unicodedata.normalize("NFC", part) for part in re.findall(r"[^\0]{1,1000}|\0", text)])


def decode(codes: Array) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


_describe(list(range(128)))
