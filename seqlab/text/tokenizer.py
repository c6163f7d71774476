"""Tokenizing and sentence splitting as labelling: each piece of text joins a word, or starts a word or a sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from seqlab.arrays import Array
from seqlab.corpus import Corpus, Sentence, words_of
from seqlab.errors import DataError
from seqlab.features.characters import composed
from seqlab.features.templated import TemplateFeatures
from seqlab.lattice.viterbi import viterbi
from seqlab.models.crf import CRF
from seqlab.state import State, require, stored_array, stored_strings
from seqlab.text.pieces import PARAGRAPH, WHOLE, Pieces, contexts, cut_table
from seqlab.text.running_text import RunningText, running_text
from seqlab.training.problem import Targets

CLASSES = ["join", "word", "sentence"]
JOIN, WORD, SENTENCE = range(3)
WINDOW = 100_000  # Characters tokenized at a time, which is also the longest that a sentence can be.


@dataclass(frozen=True)
class Tokenizer:
    model: CRF
    cuts: Array  # the contexts in which a run of letters may hold a word boundary
    joins_spaces: bool  # words can hold spaces, as in Vietnamese
    expansions: dict[str, list[str]]  # contractions that do not spell out their words, in lower case
    abbreviations: frozenset[str]  # they keep their full stop, which ends no sentence

    @classmethod
    def learn(
        cls,
        corpus: Corpus,
        abbreviations: Iterable[str] = (),
        seed: int = 0,
        earlier: "Tokenizer | None" = None,
        verbose: bool | None = None,
    ) -> "Tokenizer":
        """From a treebank's words and the text that they were written as; on top of an `earlier` one, if given."""
        gold = running_text(corpus)
        pieces = Pieces.of(gold.text, cut_table(np.zeros((0, 3), np.int32)))
        if not len(pieces.spans):
            raise DataError("A tokenizer needs a corpus with words in it.")
        starts = gold.spans[gold.spans[:, 0] < gold.spans[:, 1], 0]
        cuts = contexts(pieces.codes, starts[~np.isin(starts, pieces.spans[:, 0])])
        cuts = np.unique(np.concatenate([cuts, earlier.cuts]) if earlier else cuts, axis=0)
        pieces = Pieces.of(gold.text, cut_table(cuts))
        first_words = gold.bounds[:-1][np.diff(gold.bounds) > 0]
        labels = np.isin(pieces.spans[:, 0], starts).astype(np.int32)
        labels[np.isin(pieces.spans[:, 0], gold.spans[first_words, 0])] = SENTENCE
        words, model = pieces.words(), copy(earlier.model) if earlier else CRF()
        joins_spaces = bool((pieces.spaced & (labels == JOIN)).any())
        # Where spaces do not show the words, a dictionary of them does.
        templates = ["pieces", "runs"] if joins_spaces or pieces.spaced.mean() < 0.5 else ["pieces"]
        features = model.features_ if earlier else replace(TemplateFeatures.empty(templates), min_count=1)
        targets = Targets.complete(labels, len(words.bounds) - 1)
        model.set_params(seed=seed, verbose=verbose, dropout=0.2).fit_encoded(
            features, words, targets, CLASSES, warm=bool(earlier)
        )
        expansions = _expansions(corpus, gold)
        if earlier:
            joins_spaces, expansions = joins_spaces or earlier.joins_spaces, earlier.expansions | expansions
            abbreviations = [*abbreviations, *earlier.abbreviations]
        return cls(model, cuts, joins_spaces, expansions, frozenset(abbreviations))

    @cached_property
    def _cut_table(self) -> Array:
        return cut_table(self.cuts)

    @cached_property
    def _abbreviation(self) -> re.Pattern[str]:
        """Matches the closing full stop of one, as a search that starts with a literal is fast."""
        return re.compile(r"\.(?:" + "|".join(rf"(?<=\b{re.escape(word)})" for word in self.abbreviations) + ")")

    def split(self, blocks: Iterable[str], lines: bool = False) -> Iterator[list[Sentence]]:
        """Batches of the sentences in a stream of text. A blank line ends one; with `lines`, any line break does.

        With `lines`, each complete line is answered before the next block is asked for.
        """
        pending, offset = "", 0
        for block in blocks:
            pending, done = pending + block, 0
            while True:
                window = pending[done : done + WINDOW]
                end = window.rfind("\n") + 1 if lines else 0
                if not end and len(window) < WINDOW:
                    break
                sentences = self._sentences(window[:end] if end else window, offset + done, lines)
                if not end:
                    sentences, end = self._finished(sentences, window, offset + done, lines)
                yield sentences
                done += end
            pending, offset = pending[done:], offset + done
        yield self._sentences(pending, offset, lines)

    def _finished(self, sentences: list[Sentence], window: str, offset: int, lines: bool) -> tuple[list[Sentence], int]:
        """Those that the text after the window cannot change, and where the rest starts."""
        for held in (2, 1):
            if len(sentences) > held and (end := sentences[-held].starts[0] - offset) >= len(window) // 2:
                return sentences[:-held], end
        if len(sentences) > 1:
            return sentences[:-1], sentences[-1].starts[0] - offset
        if not sentences or sentences[0].starts[0] > offset:
            return [], sentences[0].starts[0] - offset if sentences else len(window)
        end = sentences[0].starts[-1] - offset or len(window)  # One sentence fills the window: end it at a token.
        return self._sentences(window[:end], offset, lines), end

    def _sentences(self, text: str, offset: int, lines: bool) -> list[Sentence]:
        pieces = Pieces.of(text, self._cut_table, 1 if lines else 2)
        if not len(pieces.spans):
            return []
        lattice, whole = self.model.lattice(pieces.words()), pieces.flags & WHOLE > 0
        parted = whole | np.append(True, whole[:-1])
        lattice.scores[parted if self.joins_spaces else parted | pieces.spaced, JOIN] = -np.inf
        self._keep_abbreviations(text, pieces, parted, lattice.scores)
        labels = viterbi(lattice).labels
        labels[pieces.flags & PARAGRAPH > 0] = SENTENCE
        firsts = np.flatnonzero(labels != JOIN)
        starts, ends = pieces.spans[firsts, 0], pieces.spans[np.append(firsts[1:], len(labels)) - 1, 1]
        tokens = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        if self.joins_spaces:
            tokens = [" ".join(token.split()) for token in tokens]
        bounds = [*np.flatnonzero(labels[firsts] == SENTENCE).tolist(), len(tokens)]
        lefts, rights = (starts + offset).tolist(), (ends + offset).tolist()
        sentences = [
            Sentence(tokens[a:b], [], text[lefts[a] - offset : rights[b - 1] - offset], lefts[a:b], rights[a:b])
            for a, b in pairwise(bounds)
        ]
        for sentence in sentences if self.expansions else []:
            self._expand(sentence)
        return sentences

    def _keep_abbreviations(self, text: str, pieces: Pieces, parted: Array, scores: Array) -> None:
        starts = pieces.spans[:, 0]
        for match in self._abbreviation.finditer(text) if self.abbreviations else ():
            start = match.end() - max(len(word) for word in self.abbreviations if text.endswith(word, 0, match.end()))
            first, last = np.searchsorted(starts, [start, match.end()])
            if first < last and starts[first] == start and not parted[first + 1 : last].any():
                scores[first + 1 : last, WORD:] = scores[last : last + 1, SENTENCE] = -np.inf

    def _expand(self, sentence: Sentence) -> None:
        for t, token in reversed(list(enumerate(sentence.tokens))):
            if words := self.expansions.get(composed(token.lower())):
                sentence.tokens[t : t + 1] = [words[0].capitalize() if token[0].isupper() else words[0], *words[1:]]
                sentence.starts[t : t + 1] *= len(words)
                sentence.ends[t : t + 1] *= len(words)

    def state(self) -> State:
        return {
            "model": self.model.state(),
            "cuts": self.cuts,
            "joins_spaces": self.joins_spaces,
            "expansions": self.expansions,
            "abbreviations": sorted(self.abbreviations),
        }

    @classmethod
    def restore(cls, state: State) -> "Tokenizer":
        model, expansions = CRF.restore(state["model"]), dict(state["expansions"])
        features = model.features_
        require(model.classes_ == CLASSES and isinstance(features, TemplateFeatures), "tokenizer's labels")
        require(all(words and set(map(type, words)) == {str} for words in expansions.values()), "contractions")
        cuts, abbreviations = stored_array(state, "cuts", np.int32, None, 3), stored_strings(state, "abbreviations")
        return cls(model, cuts, bool(state["joins_spaces"]), expansions, frozenset(abbreviations))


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
