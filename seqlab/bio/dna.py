"""DNA as arrays: a base is a bit for each of A, C, G and T that it may be, and a triplet is a number."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import product

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import DataError
from seqlab.native.kernel import kernel, unsigned

LETTERS = "?ACMGRSVTWYHKDBN"  # IUPAC's codes, by their bits
NO_BASE, ANY_BASE = 0, 15
CODONS = ["".join(bases) for bases in product("ACGT", repeat=3)]
UNKNOWN, EDGE, N_TRIPLETS = 64, 65, 66  # After the codons: one that is ambiguous, and one that is not all there.
GC_COUNTS = np.array([[base in "GC" for base in codon] for codon in CODONS], np.int64)
MIRRORED = np.array([CODONS.index(codon[::-1].translate(str.maketrans("ACGT", "TGCA"))) for codon in CODONS])

_CODES = {letter: bits for bits, letter in enumerate(LETTERS) if bits} | {"U": 8, "X": ANY_BASE, "-": ANY_BASE}
_BITS = bytes(_CODES.get(chr(code).upper(), NO_BASE) for code in range(256))
_COMPLEMENTS = bytes(int(f"{bits % 16:04b}"[::-1], 2) for bits in range(256))
_BLOCK = 1_000_000
_NAMES = (LETTERS * 16).encode()


def encode_plainly(letters: str | bytes) -> bytes:
    """Any letter that is no base becomes NO_BASE."""
    return bytes(letters.encode("ascii", "replace") if isinstance(letters, str) else letters).translate(_BITS)


def check(sequences: Mapping[str, str]) -> None:
    """Raise as `encode` would, with no copy of a whole chromosome."""
    encode_all({contig: letters for contig, letters in sequences.items() if len(letters) <= _BLOCK})
    for contig, letters in sequences.items():
        for start in range(0, len(letters), _BLOCK) if len(letters) > _BLOCK else ():
            encode(letters[start : start + _BLOCK], contig, start)


def encode(letters: str | bytes, contig: str, offset: int = 0) -> bytes:
    """In any case, with U for T. `offset` is where the letters stand in their contig."""
    bases = encode_plainly(letters)
    odd, sample = bases.find(NO_BASE), bases[:10_000].translate(None, bytes([ANY_BASE]))
    plain = sum(map(sample.count, (1, 2, 4, 8)))
    if len(sample) >= 10 and plain < 0.6 * len(sample):
        raise DataError(f"{contig!r:.60} looks like protein, not DNA: it starts with {letters[:20]!r}.")
    if odd >= 0:
        place = f"at position {offset + odd + 1:,}"
        raise DataError(f"{contig!r:.60} has {letters[odd : odd + 1]!r} {place}, which is no DNA base.")
    return bases


def encode_all(sequences: Mapping[str, str]) -> list[bytes]:
    """Plain DNA needs no check of each contig, which would be most of the time for reads."""
    try:
        joined = encode_plainly("\n".join(sequences.values()))
    except TypeError:
        return list(map(encode, sequences.values(), sequences))
    contigs = joined.split(bytes([NO_BASE])) if sequences else []
    n_ambiguous = len(joined.translate(None, bytes([NO_BASE, 1, 2, 4, 8, ANY_BASE])))
    if len(contigs) != len(sequences) or n_ambiguous > len(joined) / 100:
        return list(map(encode, sequences.values(), sequences))
    return contigs


def decode(bases: bytes) -> str:
    return bases.translate(_NAMES).decode()


def reverse_complement(bases: bytes) -> bytes:
    return bases.translate(_COMPLEMENTS)[::-1]


def gc_content(bases: bytes) -> float:
    """Within the range that genomes have."""
    codes = np.frombuffer(bases, np.uint8)
    a, c, g, t = (np.count_nonzero(codes == bits) for bits in (1, 2, 4, 8))
    return float(np.clip((c + g + 1) / (a + c + g + t + 2), 0.1, 0.9))


def gaps(bases: bytes | bytearray, shortest: int) -> list[tuple[int, int]]:
    """Where the runs of N start and end."""
    run = bytes([ANY_BASE])
    return [match.span() for match in re.finditer(run * shortest + b"+", bases)] if run in bases else []


def triplets_of(bases: bytes) -> Array:
    """The triplet that starts at each position."""
    triplets = np.full(len(bases), EDGE, np.uint8)
    _read_triplets(np.frombuffer(bases, np.uint8), _triplet_table(), triplets)
    return triplets


@cache
def _triplet_table() -> Array:
    table = np.full((16, 16, 16), UNKNOWN, np.uint8)
    table[NO_BASE] = table[:, NO_BASE] = table[:, :, NO_BASE] = EDGE
    for spelling, codon in zip([*CODONS, "TAR", "TRA"], [*CODONS, "TAA", "TAA"], strict=True):  # Stops either way.
        table[tuple(map(LETTERS.index, spelling))] = CODONS.index(codon)
    return table.ravel()


@kernel(microseconds=1)
def _read_triplets(bases: Array, table: Array, triplets: Array) -> None:
    for t in range(len(bases) - 2):
        here = unsigned(t)
        bits = int(bases[here]) << 8 | int(bases[here + unsigned(1)]) << 4 | int(bases[here + unsigned(2)])
        triplets[here] = table[unsigned(bits)]
