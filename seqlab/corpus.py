"""Plain data: corpora, sentences and tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from seqlab.spans import Span


class Token(NamedTuple):
    """A tagged token of raw text: `text[start:end]` is how it was written."""

    text: str
    label: str
    start: int
    end: int


class Spelling(NamedTuple):
    """How a corpus's sentence was written. A tokenizer learns from this."""

    text: str | None
    starts_paragraph: bool
    unspaced: list[int]  # the words that no space follows
    contractions: list[tuple[int, int, str]]  # (first word, last word + 1, their form together), as du for de le


@dataclass(repr=False)
class Corpus:
    sequences: list[Any]
    labels: list[list[Any]]  # None stands for a token that has no label
    column: str | None = None  # where the labels came from
    spellings: list[Spelling] = field(default_factory=list)  # one a sequence, in formats that have them
    features: list[str] = field(default_factory=list)  # the further columns in each token, which is then a tuple

    def __len__(self) -> int:
        return len(self.sequences)

    def only(self, picks: Sequence[int]) -> "Corpus":
        """These sequences, without their spellings."""
        return replace(
            self, sequences=[self.sequences[s] for s in picks], labels=[self.labels[s] for s in picks], spellings=[]
        )

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sequences, {sum(map(len, self.sequences)):,} tokens>"


def words_of(tokens: list[Any]) -> list[str]:
    """Without any further columns."""
    return [token[0] for token in tokens] if tokens and isinstance(tokens[0], tuple) else tokens


@dataclass(slots=True)
class Sentence:
    """One sentence on its way from a reader, through a model, to a writer."""

    tokens: list[Any]
    labels: list[Any] = field(default_factory=list)
    text: str | None = None  # for raw text, with the offsets of its tokens in the whole input
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    confidence: list[float] | None = None  # of each label
    paths: list[tuple[list[Any], float | None]] | None = None  # the n best with their probabilities, or samples
    spans: list[Span] | None = None
    source: Any = None  # what its reader needs to write it back unchanged
