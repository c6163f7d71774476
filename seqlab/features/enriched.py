"""Templates together with the user's own knowledge of words: lists of names, and word vectors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from seqlab.arrays import Array
from seqlab.errors import InputTypeError, OptionError
from seqlab.features.attributes import Attributes
from seqlab.features.template_learning import Deferred
from seqlab.features.templated import TemplateFeatures
from seqlab.features.word_vectors import OFFSETS, WithVectors, WordVectors
from seqlab.features.words import Words
from seqlab.state import State, require, stored_array, stored_strings


@dataclass(frozen=True)
class EnrichedFeatures:
    """The lists make one more column, which says where a token lies in a listed name. Vector attributes come first."""

    kind: ClassVar[str] = "enriched"

    templated: TemplateFeatures
    lists: dict[str, list[str]]  # phrases in lower case, with spaces between their tokens
    vectors: WordVectors

    @classmethod
    def of(cls, base: TemplateFeatures, lists: Any, vectors: Any) -> EnrichedFeatures:
        if not all(isinstance(each, Mapping | None) for each in (lists, vectors)) or str in map(
            type, (lists or {}).values()
        ):
            raise OptionError(
                "word_lists maps each name to a list of phrases, and word_vectors each word to its numbers."
            )
        phrases = {
            str(name): sorted({" ".join(each.lower().split()) for each in entries} - {""})
            for name, entries in (lists or {}).items()
        }
        if phrases:
            column = base.n_columns
            added = [f"word[{offset}, {column}]" for offset in OFFSETS] + [f"word[0, {column}] + shape[0]"]
            base = replace(TemplateFeatures.empty([*map(str, base.templates), *added]), min_count=base.min_count)
        return cls(base, phrases, WordVectors.of(vectors))

    @property
    def _shift(self) -> int:
        return self.vectors.n_attributes

    @property
    def size(self) -> int:
        return self.templated.size + self._shift

    @cached_property
    def _trie(self) -> dict[Any, Any]:
        """By token. The key None holds the lists that a phrase ending there is in."""
        root: dict[Any, Any] = {}
        for name, phrases in self.lists.items():
            for phrase in phrases:
                node = root
                for part in phrase.split(" ") if " " in phrase else dict.fromkeys([phrase]):
                    node = node.setdefault(part, {})
                node[None] = f"{node[None]}+{name}" if None in node else name
        return root

    def _marks(self, words: list[str]) -> list[str]:
        """The longest listed phrases from left to right. One written without spaces may span several tokens."""
        marks, lower, t = [""] * len(words), [word.lower() for word in words], 0
        while t < len(words):
            node, end, names, joined = self._trie, t + 1, None, ""
            for k in range(t, min(len(words), t + self._longest)):
                node, joined = node.get(lower[k], {}), joined + lower[k]
                if found := node.get(None) or (not joined.isascii() and self._trie.get(joined, {}).get(None)):
                    end, names = k + 1, found
                elif not node and joined.isascii():
                    break
            if names:
                marks[t:end] = (
                    [f"S {names}"] if end == t + 1 else [f"B {names}", *[f"I {names}"] * (end - t - 2), f"E {names}"]
                )
            t = end
        return marks

    _longest = 20  # Tokens in a phrase.

    def words(self, sequences: Sequence[Any]) -> Words:
        """With the lists' column."""
        if not self.lists:
            return Words.of(sequences, self.templated.n_columns)
        width = self.templated.n_columns - 1
        rows = [[token[:width] if isinstance(token, tuple) else (token,) for token in tokens] for tokens in sequences]
        for row in chain.from_iterable(rows):
            if len(row) != width or not isinstance(row[0], str):
                raise InputTypeError(f"This model takes tokens with {width} column(s) of text, not {row!r:.60}.")
        marks = (self._marks([row[0] for row in each]) for each in rows)
        marked = [[(*row, mark) for row, mark in zip(*pair, strict=True)] for pair in zip(rows, marks, strict=True)]
        return Words.of(marked, width + 1)

    def with_vectors(self, others: Attributes | Deferred, words: Words) -> Attributes | Deferred | WithVectors:
        if not self._shift:
            return others
        return WithVectors(others, self.vectors.rows(words.columns[0]), self.vectors.values, words.bounds, words.bounds)

    def around(self, templated: TemplateFeatures, moved: Array) -> tuple[EnrichedFeatures, Array]:
        """With templates that have learned more, and the new id of each earlier attribute."""
        return replace(self, templated=templated), np.concatenate([np.arange(self._shift + 1), moved[1:] + self._shift])

    def extract(self, sequences: Sequence[Any]) -> Attributes:
        words = self.words(sequences)
        data = self.with_vectors(self.templated.extract(words), words)
        return data if isinstance(data, Attributes) else data.take(words.bounds[:-1], np.diff(words.bounds))

    def names(self, attributes: Iterable[int], labels: Sequence[str]) -> list[str]:
        size = self.vectors.values.shape[1]
        return [
            f"vector[{OFFSETS[(k - 1) // size]}] dimension {(k - 1) % size}"
            if k <= self._shift
            else self.templated.names([k - self._shift], labels)[0]
            for k in attributes
        ]

    def state(self) -> State:
        vectors = {"words": self.vectors.words, "vectors": self.vectors.values}
        return {"templated": self.templated.state(), "lists": self.lists} | vectors

    @classmethod
    def restore(cls, state: State) -> EnrichedFeatures:
        words, templated = stored_strings(state, "words"), TemplateFeatures.restore(state["templated"])
        lists = {name: stored_strings(state["lists"], name) for name in state["lists"]}
        require(templated.n_columns > bool(lists), "word lists")
        return cls(
            templated, lists, WordVectors(words, stored_array(state, "vectors", np.float16, len(words) + 1, None))
        )
