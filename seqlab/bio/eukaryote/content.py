"""How much DNA looks like coding sequence: Markov chains of period 3, against a chain of the DNA between exons."""

import numpy as np

from seqlab.arrays import Array, ranges
from seqlab.bio.eukaryote.sites import interpolated
from seqlab.bio.eukaryote.stretches import NO_WORD, Stretch
from seqlab.native.kernel import kernel, unsigned

ORDERS = 5, 2
SHAPE = len(ORDERS), 3, NO_WORD + 1
SMOOTHING = 150
UNIT = 256  # Scores are whole multiples of 1 / UNIT, so that a sum does not depend on where it began.


def count_words(stretch: Stretch, codons: tuple[Array, Array], is_plain: Array) -> Array:
    """[the place in its codon of a word's last base, or 3 if not coding, word]. `codons` are spans of whole codons."""
    firsts, lasts = codons
    lengths = np.maximum(lasts - firsts - 5, 0)
    places = ranges(firsts, lengths)
    frames = (places - np.repeat(firsts, lengths) + 5) % 3
    coding = np.bincount(frames * (NO_WORD + 1) + stretch.words[places], minlength=3 * (NO_WORD + 1))
    others = np.bincount(stretch.words[np.append(is_plain, is_plain[::-1])], minlength=NO_WORD + 1)
    return np.append(coding, others).reshape(4, -1)[:, :NO_WORD].astype(np.int32)


def odds_tables(counts: Array) -> Array:
    """[order, place in the codon, word]: the log odds of a word's last base."""
    tables = np.zeros(SHAPE, np.float32)
    for table, order in zip(tables, ORDERS, strict=True):
        shorter = counts.reshape(4, -1, *[4] * (order + 1)).sum(axis=1)
        chains = np.log(interpolated(shorter, SMOOTHING)).reshape(4, -1)
        table[:, :NO_WORD] = np.tile(chains[:3] - chains[3], NO_WORD // chains.shape[1])
    return tables


def running_sums(stretch: Stretch, table: Array) -> Array:
    """sums[b] - sums[a], in UNITs, scores the codons from a to b. Only such differences have a meaning."""
    sums = np.zeros(len(stretch.words), np.int32)
    _add_codons(stretch.words, np.rint(table * UNIT).astype(np.int32), sums)
    return sums


def between(sums: Array, firsts: Array, lasts: Array) -> Array:
    """The score of the whole codons from each first position to its last."""
    return (sums[firsts + np.maximum(lasts - firsts, 0) // 3 * 3] - sums[firsts]) / UNIT


@kernel()
def _add_codons(words: Array, table: Array, sums: Array) -> None:
    for t in range(len(words) - 8):  # The codon before t + 8 ends the words at t, t + 1 and t + 2.
        codon = table[0, words[unsigned(t)]] + table[1, words[unsigned(t + 1)]] + table[2, words[unsigned(t + 2)]]
        sums[unsigned(t + 8)] = sums[unsigned(t + 5)] + codon
