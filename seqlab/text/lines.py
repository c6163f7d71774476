"""Text that needs no tokenizer: one sequence a line, of words or of characters."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from seqlab.batch import Batch, Job
from seqlab.features.characters import KIND, SPACE, TABLE, encode
from seqlab.packed import pack
from seqlab.text.windows import windows


def split_lines(blocks: Iterable[str], characters: bool) -> Iterator[Job]:
    """Blank lines give empty sequences. A line that fills a window goes on in the next batch."""

    def last_break(window: str) -> int:
        return len(window) - (not characters and not window[-1].isspace()) * len(window.rsplit(None, 1)[-1]) or len(
            window
        )

    inside = False
    for text, end, offset, last in windows(blocks, True, last_break):
        if text or inside:
            inside = not last and text[end - 1] != "\n"
            yield partial(_batch, text[:end], offset, characters, inside)


def _batch(text: str, offset: int, characters: bool, unfinished: bool) -> Batch:
    codes = encode(text)
    solid = TABLE[:, KIND][codes] != SPACE
    if characters:
        places = np.flatnonzero(solid) + np.arange(2)[:, None]
    else:
        places = np.flatnonzero(np.diff(solid, prepend=False, append=False)).reshape(-1, 2).T
    line_ends = np.append(np.flatnonzero(codes[:-1] == ord("\n")), len(codes))
    bounds = np.append(0, places[0].searchsorted(line_ends))
    return Batch(pack(codes, places[0], places[1], bounds), None, text, offset, places, unfinished)
