"""A tokenizer that a treebank teaches: a CRF labels the pieces of text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from seqlab.arrays import Array, bounds_from, split
from seqlab.data.batch import Batch
from seqlab.data.corpus import Corpus, words_of
from seqlab.data.shards import Shards
from seqlab.errors import DataError
from seqlab.features.characters import composed
from seqlab.features.templated import TemplateFeatures
from seqlab.lattice.chain import Chain, Lattice
from seqlab.lattice.viterbi import viterbi
from seqlab.native.kernel import kernel
from seqlab.profiles import text_epochs
from seqlab.scorers.linear.learning import LinearLearning
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.state import State, require, stored_array, stored_strings
from seqlab.text.conventions import Conventions
from seqlab.text.cuts import learn_cuts
from seqlab.text.pieces import WHOLE, Pieces, cut_table
from seqlab.text.running_text import RunningText, running_text
from seqlab.text.splitter import JOIN, SENTENCE, WORD, Splitter
from seqlab.text.word_table import word_table
from seqlab.training.adagrad import adagrad
from seqlab.training.examples import Targets
from seqlab.training.losses import crf_loss
from seqlab.training.passes import run_passes

N_LABELS, DROPOUT = 3, 0.2
MOST_TOKENS = 500_000  # Of a corpus, to learn from.


@dataclass(frozen=True)
class Tokenizer(Splitter):
    """Splits raw text into sentences and words as a treebank does. Make one with `learn`.

    Parameters
    ----------
    scorer : LinearScorer
        Of a CRF that labels each piece of text as joining a word, starting one or starting a sentence.
    cuts : array
        The contexts in which a run of letters may hold a word boundary.
    joins_spaces : bool
        Whether words can hold spaces, as in Vietnamese.
    expansions : dict
        Contractions that do not spell out their words, in lower case.
    abbreviations : frozenset of str
        As `learn` takes them.
    cut_words : dict
        Words such as "cannot", in lower case, with the length of their first part.
    conventions : Conventions, optional
        The rules of punctuation that it follows. Older model files have none.

    Examples
    --------
    >>> import seqlab
    >>> tagger = seqlab.load()
    >>> tagger.tokenizer = seqlab.Tokenizer.learn(seqlab.read("corpora/sample.conllu"), ["Prof."])
    >>> tagger.tag_text("Prof. Berg left.")[0][0].text
    'Prof.'
    """

    scorer: LinearScorer
    cuts: Array
    joins_spaces: bool
    expansions: dict[str, list[str]]
    abbreviations: frozenset[str]
    cut_words: dict[str, int] = field(default_factory=dict)
    conventions: Conventions | None = None

    @classmethod
    def learn(
        cls,
        corpus: Corpus,
        abbreviations: Iterable[str] = (),
        seed: int = 0,
        earlier: Tokenizer | None = None,
        verbose: bool | None = None,
    ) -> Tokenizer:
        """Learn from a treebank's words and the text that they were written as.

        Parameters
        ----------
        corpus : Corpus
            As `seqlab.read` gives it. Only its first 500,000 tokens are used.
        abbreviations : iterable of str
            Words such as "Prof.", which keep their full stop and end no sentence. One written as "Inc.?" may end
            a sentence, and one written as "No.#" is an abbreviation only before a number.
        seed : int
            The same seed gives the same tokenizer.
        earlier : Tokenizer, optional
            One to go on from.
        verbose : bool, optional
            Whether to show progress. By default it does on a terminal.
        """
        corpus = corpus.opening(MOST_TOKENS)
        gold = running_text(corpus)
        if not gold.text.strip():
            raise DataError("A tokenizer needs a corpus with words in it.")
        starts = gold.spans[gold.spans[:, 0] < gold.spans[:, 1], 0]
        cuts, cut_words = learn_cuts(gold.text, starts)
        if earlier:
            cuts, cut_words = np.unique(np.concatenate([cuts, earlier.cuts]), axis=0), earlier.cut_words | cut_words
        pieces = Pieces.of(gold.text, cut_table(cuts), words=word_table(cut_words))
        first_words = gold.bounds[:-1][np.diff(gold.bounds) > 0]
        labels = np.isin(pieces.spans[:, 0], starts).astype(np.int32)
        labels[np.isin(pieces.spans[:, 0], gold.spans[first_words, 0])] = SENTENCE
        joins_spaces = bool((pieces.spaced & (labels == JOIN)).any())
        # Where spaces do not show the words, a dictionary of them does.
        templates = ["pieces", "runs"] if joins_spaces or pieces.spaced.mean() < 0.5 else ["pieces"]
        start, words = earlier.scorer if earlier else None, pieces.words()
        features = start.features if start else replace(TemplateFeatures.empty(templates), min_count=1)
        targets = Targets.complete(labels, len(words.bounds) - 1)
        learning = LinearLearning(features, Shards([words]), Shards([targets]), N_LABELS, start)
        problem = learning.problem(crf_loss)
        run_passes(adagrad(problem, text_epochs(len(labels)), DROPOUT, seed), [], verbose)
        expansions = _expansions(corpus, gold)
        if earlier:
            joins_spaces, expansions = joins_spaces or earlier.joins_spaces, earlier.expansions | expansions
            abbreviations = [*abbreviations, *earlier.abbreviations]
        scorer, listed = learning.linear_scorer(problem, slim=True), frozenset(abbreviations)
        conventions = Conventions.learn(gold, listed, earlier.conventions if earlier else None)
        conventions = conventions.followed_by(pieces, labels, _vocabulary(scorer))
        return cls(scorer, cuts, joins_spaces, expansions, listed, cut_words, conventions)

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self.scorer.parameters.weights.moves)

    @cached_property
    def _cut_table(self) -> Array:
        return cut_table(self.cuts)

    @cached_property
    def _cut_word_table(self) -> Array:
        return word_table(self.cut_words)

    @cached_property
    def _abbreviation(self) -> re.Pattern[str]:
        """Matches the closing full stop of one, as a search that starts with a literal is fast."""
        return re.compile(r"\.(?:" + "|".join(rf"(?<=\b{re.escape(word)})" for word in self.abbreviations) + ")")

    def _batch(self, text: str, end: int, offset: int, lines: bool) -> Batch:
        batch = super()._batch(text, end, offset, lines)
        if not (self.joins_spaces or self.expansions):
            return batch
        assert batch.places is not None
        words = [" ".join(word.split()) for word in batch.words] if self.joins_spaces else batch.words
        expanded = {word: each for word in set(words) if (each := self._expanded(word))}
        counts = np.array([len(expanded.get(word, "1")) for word in words], np.int64)
        parts = [part for word in words for part in expanded.get(word) or [word]]
        return Batch(
            split(parts, bounds_from(counts)[batch.bounds]), None, text, offset, batch.places.repeat(counts, axis=1)
        )

    def _expanded(self, token: str) -> list[str] | None:
        words = self.expansions.get(composed(token.lower()))
        return words and [words[0].capitalize() if token[0].isupper() else words[0], *words[1:]]

    def _labelled_pieces(self, text: str, lines: bool) -> tuple[Pieces, Array]:
        pieces = Pieces.of(text, self._cut_table, 1 if lines else 2, self._cut_word_table)
        if not len(pieces.spans):
            return pieces, np.zeros(0, np.int32)
        lattice = Lattice(*self.scorer.scores(pieces.words()), self._chain)
        _keep_apart(pieces.flags, pieces.spans, self.joins_spaces, lattice.scores)
        if self.conventions:
            self.conventions.apply(lattice.scores, pieces, _vocabulary(self.scorer))
        else:
            self._keep_abbreviations(text, pieces, lattice.scores)
        labels = viterbi(lattice).labels
        labels[lattice.bounds[:-1]] = SENTENCE
        return pieces, labels

    def _keep_abbreviations(self, text: str, pieces: Pieces, scores: Array) -> None:
        """The one rule of a tokenizer from an older model file, which must split as it always did."""
        starts, whole = pieces.spans[:, 0].copy(), pieces.flags & WHOLE > 0
        parted = whole | np.append(True, whole[:-1])
        for match in self._abbreviation.finditer(text) if self.abbreviations else ():
            start = match.end() - max(len(word) for word in self.abbreviations if text.endswith(word, 0, match.end()))
            first, last = np.searchsorted(starts, [start, match.end()])
            if first < last and starts[first] == start and not parted[first + 1 : last].any():
                scores[first + 1 : last, WORD:] = scores[last : last + 1, SENTENCE] = -np.inf

    def state(self) -> State:
        return {
            "model": self.scorer.state(),
            "cuts": self.cuts,
            "joins_spaces": self.joins_spaces,
            "expansions": self.expansions,
            "abbreviations": sorted(self.abbreviations),
            "cut_words": self.cut_words,
            "conventions": self.conventions and self.conventions.state(),
        }

    @classmethod
    def restore(cls, state: State) -> Tokenizer:
        """The tokenizer that has this state.

        Parameters
        ----------
        state : dict
            As `state` gives it.
        """
        scorer, expansions = LinearScorer.restore(state["model"], N_LABELS), dict(state["expansions"])
        require(isinstance(scorer.features, TemplateFeatures), "tokenizer's features")
        require(all(words and set(map(type, words)) == {str} for words in expansions.values()), "contractions")
        cuts, abbreviations = stored_array(state, "cuts", np.int32, None, 3), stored_strings(state, "abbreviations")
        listed, cut_words = frozenset(abbreviations), dict(state.get("cut_words", {}))
        require(all(type(size) is int and 0 < size < len(word) for word, size in cut_words.items()), "words to cut")
        conventions = Conventions.restore(state["conventions"], listed) if state.get("conventions") else None
        return cls(scorer, cuts, bool(state["joins_spaces"]), expansions, listed, cut_words, conventions)


@kernel(microseconds=1)
def _keep_apart(flags: Array, spans: Array, joins_spaces: bool, scores: Array) -> None:
    """Nothing joins a piece that is a token by itself, and nothing joins over a space unless words hold spaces."""
    for p in range(len(flags)):
        if p == 0 or (flags[p] | flags[p - 1]) & WHOLE or (spans[p, 0] > spans[p - 1, 1] and not joins_spaces):
            scores[p, JOIN] = -np.inf


def _vocabulary(scorer: LinearScorer) -> Array:
    """The table of the pieces that training saw."""
    assert isinstance(scorer.features, TemplateFeatures)
    return scorer.features.lexicons[0].tables[1]


def _expansions(corpus: Corpus, gold: RunningText) -> dict[str, list[str]]:
    """The forms that usually stand for several words."""
    readings: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for word, (start, end) in zip(
        chain.from_iterable(map(words_of, corpus.sequences)), gold.spans.tolist(), strict=True
    ):
        readings[start, end].append(word.lower())
    counts = Counter((composed(gold.text[start:end].lower()), *words) for (start, end), words in readings.items())
    usual = {form: words for (form, *words), _ in reversed(counts.most_common())}
    return {form: words for form, words in usual.items() if len(words) > 1}
