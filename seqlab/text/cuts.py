"""Learns where a run of letters may hold a word boundary, without learning a treebank's typing mistakes."""

from collections import Counter

import numpy as np

from seqlab.arrays import Array, distinct
from seqlab.features.characters import KIND, LETTER, LOWER, TABLE, decode
from seqlab.text.pieces import Pieces, contexts, cut_table

_REGULAR = 0.01  # If this share of the words start inside a run, as in Arabic, such boundaries are no mistakes.
_USUALLY = 0.75
_ENOUGH = 4  # Sightings that show a spelling to be a habit. Two do if its first word is common.
_COMMON = 0.0005  # Of all words.


def learn_cuts(text: str, starts: Array) -> tuple[Array, dict[str, int]]:
    """The contexts that cut any word (n't), and the words that are cut (cannot), with the length of their first part.

    `starts` are those of the words. A boundary that is in neither, as in "It|s" or "start|up", is never proposed.
    """
    runs = Pieces.of(text, cut_table(np.zeros((0, 3), np.int32)))
    inside = _besides(distinct(starts), runs)
    seen = contexts(runs.codes, inside)
    if not len(inside) or len(inside) > _REGULAR * len(starts):
        return np.unique(seen, axis=0), {}
    lower = decode(TABLE[runs.codes, LOWER])
    counts = Counter(lower[start:end] for start, end in runs.spans.tolist())
    around = runs.spans[runs.spans[:, 0].searchsorted(inside) - 1].tolist()
    in_letters = (TABLE[runs.codes[inside], KIND] == LETTER).tolist()
    cut = Counter(
        (lower[start:end], place - start)
        for place, (start, end), is_letter in zip(inside.tolist(), around, in_letters, strict=True)
        if is_letter and "'" not in (lower[end : end + 1], lower[start - 1 : start])
    )
    words = {
        word: size
        for (word, size), count in cut.items()
        if count >= _USUALLY * counts[word] and count >= (2 if counts[word[:size]] > _COMMON * len(starts) else _ENOUGH)
    }
    return _reliable(text, runs, seen), words


def _reliable(text: str, runs: Pieces, seen: Array) -> Array:
    """The contexts that are mostly boundaries. Three letters with case are shared by too many words to be one."""
    wanted = Counter(map(tuple, seen.tolist()))
    candidates = [row for row in wanted if not all(chr(code).islower() or chr(code) == " " for code in row)]
    finer = Pieces.of(text, cut_table(np.array(candidates, np.int32).reshape(-1, 3)))
    made = Counter(map(tuple, contexts(runs.codes, _besides(finer.spans[:, 0], runs)).tolist()))
    return np.array(sorted(row for row in candidates if 2 * wanted[row] >= made[row]), np.int32).reshape(-1, 3)


def _besides(places: Array, runs: Pieces) -> Array:
    """Those at which no run starts."""
    return places[~np.isin(places, runs.spans[:, 0], kind="table")]
