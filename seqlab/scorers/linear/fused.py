"""From words to the best path in one kernel call, with reused arrays.

It chains the same steps as a lattice does. Called apart, they would spend most of a sentence's time in Python, and
threads would wait for one another between them.

A kernel takes the path to fill, the tokens, and a held pair of the model and scratch space.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_of
from seqlab.features.attributes import ALL_ONE
from seqlab.features.combinations import TILE, list_attributes
from seqlab.features.lexicon import describe_tokens
from seqlab.features.templated import TemplateFeatures
from seqlab.features.views import OUTSIDE
from seqlab.features.word_vectors import find_rows
from seqlab.features.words import encode_joined, encode_sentences, split_at_nul
from seqlab.lattice.chain import Chain
from seqlab.lattice.viterbi import find_best_paths
from seqlab.native.held import Held, contents
from seqlab.native.kernel import Kernel, helper, kernel
from seqlab.training.sharing import SharedRoom, Sharing, sum_parts
from seqlab.training.vector_steps import add_neighbours
from seqlab.training.weights import Parameters, Weights, score_positions

ROWS = 1000  # Tokens, and the gaps between their sentences, that are worked on at a time.


class Fused:
    """Its answers are None for tokens that need a lattice, which also says what is wrong with bad ones."""

    def __init__(self, fused: Kernel, model: tuple[object, ...], chain: Chain) -> None:
        self._kernel, self._model, self._width = fused, model, chain.moves.shape[1]
        self._idle: list[Held] = []  # With scratch space for each thread that has been here at once.

    def of_one(self, tokens: Any, wants_scores: bool = False) -> Array | None:
        """The best path of one sentence, or the position scores that it was chosen by."""
        raise NotImplementedError

    def best_paths(self, sequences: Sequence[Any]) -> Array | None:
        return None

    def _run(self, n_tokens: int, encoded: tuple[Array, ...], wants_scores: bool = False) -> Array | None:
        try:
            held = self._idle.pop()
        except IndexError:
            held = Held((self._model, self._new_scratch()))
        path = np.empty(n_tokens, np.int32)
        found = self._kernel(path, encoded, held)
        answer = contents(held)[1].scores[:n_tokens].copy() if wants_scores else path
        self._idle.append(held)
        return answer if found else None

    def _new_scratch(self) -> tuple[Any, ...]:
        raise NotImplementedError


class _Model(NamedTuple):
    gap: int  # rows of OUTSIDE around each sentence, for templates that look past its ends
    lexicon: tuple[object, ...]
    combinations: tuple[Array, Array, Array]
    weights: Weights
    attribute_values: Array
    chain: tuple[Array, Array, Array]
    vectors: tuple[Array, Array, Array] | None


class _Scratch(NamedTuple):
    rows: Array  # each token's row of `views`; from ROWS on, the lexicon's own space
    views: Array  # (row, view of the word)
    flat_views: Array
    keys: Array  # hashes of combinations of views
    ids: Array  # the tokens' attributes; then Viterbi's own space
    offsets: Array  # where each token's attributes start
    bounds: Array  # of the sentences in hand
    scores: Array  # (token, label); from ROWS on, Viterbi's own space
    totals: Array  # the score of each sentence's best path
    shared: tuple[Any, ...] | None  # the sharing, and room for its sums and for the scores of the parts


_ONE_SENTENCE = list(np.column_stack([np.zeros(ROWS, np.int64), np.arange(ROWS)]))  # The bounds for each length.


class FusedWords(Fused):
    def __init__(
        self,
        features: TemplateFeatures,
        parameters: Parameters,
        chain: Chain,
        sharing: Sharing | None = None,
        vectors: tuple[Array, Array, Array] | None = None,
    ) -> None:
        """With `sharing`, the weights are those of the labels' parts. `vectors` are as in `_add_vectors`."""
        self._sharing = sharing
        self._features, combinations = features, (*features.combinations.tables, features.groups)
        weights = parameters.weights
        model = _Model(features.gap, features.lexicons[0].tables, combinations, weights, ALL_ONE, chain.tables, vectors)
        super().__init__(_best_paths, model, chain)

    def of_one(self, tokens: Any, wants_scores: bool = False) -> Array | None:
        try:
            codes, bounds = encode_joined(tokens), _ONE_SENTENCE[n := len(tokens)]
        except TypeError, IndexError:
            return None
        return self._run(n, (codes, np.empty((n, 2), np.int64), bounds), wants_scores)

    def best_paths(self, sequences: Sequence[Any]) -> Array | None:
        try:
            codes, bounds = encode_sentences(sequences), bounds_of(sequences)
        except TypeError:
            return None
        return self._run(bounds[-1], (codes, np.empty((bounds[-1], 2), np.int64), bounds))

    def _new_scratch(self) -> _Scratch:
        features = self._features
        views = np.full((ROWS + features.gap, len(features.lexicons[0].fields)), OUTSIDE, np.int32)
        return _Scratch(
            rows=np.empty(ROWS + views.shape[1], np.uint64),
            views=views,
            flat_views=views.ravel(),
            keys=np.empty((TILE, features.n_spanning), np.uint64),
            ids=np.empty(max(ROWS * len(features.templates), self._width), np.int32),
            offsets=np.empty(ROWS + 1, np.int64),
            bounds=np.empty(ROWS + 1, np.int64),
            scores=np.empty((2 * ROWS, self._width), np.float32),
            totals=np.empty(ROWS),
            shared=self._sharing and tuple(SharedRoom.make(self._sharing, ROWS)),
        )


@kernel()
def _best_paths(path: Array, text: tuple[Array, Array, Array], held: Held) -> bool:
    codes, spans, bounds = text  # The characters, room for where each word lies, and the sentences' bounds.
    model, scratch = contents(held)
    plan, table, groups = model.combinations
    gap, width, ids = model.gap, scratch.views.shape[1], scratch.ids
    if not split_at_nul(codes, spans):
        return False
    sentence = 0
    while sentence < len(bounds) - 1:
        # Take as many sentences as fit, and clear the gap after each.
        first, count, n = bounds[sentence], 0, 0
        scratch.bounds[0] = 0
        while sentence < len(bounds) - 1 and bounds[sentence + 1] - first + (gap + 1) * (count + 1) <= ROWS:
            sentence, count = sentence + 1, count + 1
            n = scratch.bounds[count] = bounds[sentence] - first
            for k in range((n + gap * count) * width, (n + gap * (count + 1)) * width):
                scratch.flat_views[k] = OUTSIDE
        if count == 0:  # One sentence alone is too long.
            return False
        taken, rows, words = scratch.bounds[: count + 1], scratch.rows[:n], spans[first : first + n]
        describe_tokens(rows, codes, words, taken, gap, model.lexicon, scratch.views, 0, scratch.rows[ROWS:])
        list_attributes(rows, scratch.flat_views, width, plan, table, groups, scratch.keys, ids, scratch.offsets)
        _score(model, scratch, scratch.shared, n)
        _add_vectors(model.vectors, codes, words, taken, rows, scratch.scores)
        if not _decode(model, scratch, scratch.shared, taken, path[first:]):
            return False
    return True


@helper
def _score(model: _Model, scratch: _Scratch, shared: tuple[Any, ...] | None, n: int) -> None:
    """Of the labels, or of their parts."""
    scored = scratch.scores if shared is None else shared[2]
    score_positions(model.weights, scratch.ids, model.attribute_values, scratch.offsets[: n + 1], 0, n, scored)


@helper
def _add_vectors(
    vectors: tuple[Array, Array, Array] | None, codes: Array, words: Array, bounds: Array, rows: Array, scores: Array
) -> None:
    if vectors is not None:
        table, characters, folded = vectors
        find_rows(rows, codes, words, table, characters, len(folded))
        add_neighbours(scores, rows, bounds, folded)


@helper
def _decode(model: _Model, scratch: _Scratch, shared: tuple[Any, ...] | None, bounds: Array, path: Array) -> bool:
    """From the scores of the sentences in hand. Whether each has a path."""
    n, ids, scores = bounds[-1], scratch.ids, scratch.scores
    if shared is None:
        return find_best_paths(scores[:n], bounds, model.chain, scores[ROWS:], ids, path, scratch.totals) < 0
    one = scratch.offsets[:2]
    for s in range(len(bounds) - 1):  # A sentence at a time, so that its many labels stay in the processor's cache.
        one[0], one[1] = 0, bounds[s + 1] - bounds[s]
        sum_parts(shared[2][bounds[s] : bounds[s + 1]], shared[0], shared[1], scores)
        if find_best_paths(scores, one, model.chain, scores[ROWS:], ids, path[bounds[s] :], scratch.totals) >= 0:
            return False
    return True
