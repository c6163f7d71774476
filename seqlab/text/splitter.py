"""What all tokenizers share: each piece of text joins a word, or starts a word or a sentence."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from seqlab.arrays import Array
from seqlab.data.batch import Batch, Job
from seqlab.data.packed import pack
from seqlab.native.kernel import kernel
from seqlab.state import State
from seqlab.text.pieces import Pieces
from seqlab.text.windows import windows

JOIN, WORD, SENTENCE = range(3)
PROBE = 2000  # Characters at the end of a window.


class Splitter(ABC):
    @abstractmethod
    def _labelled_pieces(self, text: str, lines: bool) -> tuple[Pieces, Array]:
        """The pieces of a text, and for each JOIN, WORD or SENTENCE."""

    @abstractmethod
    def state(self) -> State:
        """What the model file keeps of it."""

    def split(self, blocks: Iterable[str], lines: bool = False) -> Iterator[Job]:
        """The sentences in a stream of text, as calls that each give a batch of them.

        Parameters
        ----------
        blocks : iterable of str
            The text, cut anywhere.
        lines : bool
            Whether any line break ends a sentence. A blank line always does.
        """
        for text, end, offset, _ in windows(blocks, lines, partial(self._last_break, lines=lines)):
            yield partial(self._batch, text, end, offset, lines)

    def _last_break(self, window: str, lines: bool) -> int:
        """The start of a sentence that the text after the window cannot change, sought near its end first."""
        if (paragraph := window.rfind("\n\n")) > len(window) // 2:
            return paragraph + 2
        for first in dict.fromkeys([max(0, len(window) - PROBE), 0]):
            places, bounds = self._tokens(window[first:], len(window), lines)[1:]
            starts = (first + places[0, bounds[:-1]]).tolist()
            if len(starts) > 2 and starts[-2] >= len(window) // 2:
                return starts[-2]
        if not starts:
            return len(window)
        return starts[-1] or int(places[0, -1]) or len(window)  # If one sentence fills the window, it ends at a token.

    def _batch(self, text: str, end: int, offset: int, lines: bool) -> Batch:
        codes, places, bounds = self._tokens(text, end, lines)
        return Batch(pack(codes, places[0], places[1], bounds), None, text, offset, places)

    def _tokens(self, text: str, end: int, lines: bool) -> tuple[Array, Array, Array]:
        """The text's codes, where the tokens before `end` start and end, and the bounds of their sentences."""
        pieces, labels = self._labelled_pieces(text, lines)
        places, bounds = np.empty((2, len(labels)), np.int64), np.empty(len(labels) + 1, np.int64)
        n_tokens, n_sentences = _gather(labels, pieces.spans, end, places, bounds)
        return pieces.codes, places[:, :n_tokens].copy(), bounds[: n_sentences + 1]


@kernel(microseconds=2)
def _gather(labels: Array, spans: Array, end: int, places: Array, bounds: Array) -> tuple[int, int]:
    """The pieces that start before `end`, into tokens and sentences. Returns how many there are of each."""
    n_tokens = n_sentences = 0
    for p in range(len(labels)):
        if spans[p, 0] >= end:
            break
        if labels[p] == SENTENCE:
            bounds[n_sentences], n_sentences = n_tokens, n_sentences + 1
        if labels[p] != JOIN:
            places[0, n_tokens], n_tokens = spans[p, 0], n_tokens + 1
        if n_tokens:
            places[1, n_tokens - 1] = min(spans[p, 1], end)
    bounds[n_sentences] = n_tokens
    return n_tokens, n_sentences
