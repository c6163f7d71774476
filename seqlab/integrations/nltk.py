"""seqlab models as NLTK taggers."""

import functools
from collections.abc import Iterable
from typing import Any

from nltk.tag import SequentialBackoffTagger

import seqlab
from seqlab.errors import OptionError


class Tagger(SequentialBackoffTagger):
    """A `TaggerI`, which can also be another tagger's `backoff`. By default it gives Penn tags."""

    def __init__(self, model: Any = None) -> None:
        """`model` is a trained model or the path of one."""
        super().__init__()
        self.model = model if isinstance(model, seqlab.Tagger) else seqlab.load(model) if model else _bundled("penn")
        self._latest: tuple[list[Any], list[str]] = [], []

    def tag(self, tokens: Iterable[Any]) -> list[tuple[Any, str]]:
        return self.model.tag(tokens)

    def tag_sents(self, sentences: Iterable[Any]) -> list[list[tuple[Any, str]]]:
        return self.model.tag_sents(sentences)

    def choose_tag(self, tokens: list[Any], index: int, history: list[str]) -> str:
        known, labels = self._latest  # NLTK asks token by token, so the sentence is tagged once and remembered.
        if known != list(tokens):
            self._latest = known, labels = list(tokens), self.model.predict([tokens])[0]
        return labels[index]


@functools.cache
def _bundled(tagset: str) -> seqlab.Tagger:
    return seqlab.load(tagset=tagset)


def pos_tag(tokens: Iterable[str], tagset: str | None = None, lang: str = "eng") -> list[tuple[str, str]]:
    """As `nltk.pos_tag`: Penn tags, or NLTK's twelve with tagset="universal". "ud" gives Universal Dependencies' 17."""
    return pos_tag_sents([tokens], tagset, lang)[0]


def pos_tag_sents(
    sentences: Iterable[Any], tagset: str | None = None, lang: str = "eng"
) -> list[list[tuple[str, str]]]:
    if lang != "eng" or tagset not in (None, "universal", "ud"):
        raise OptionError("pos_tag takes lang='eng', and tagset None, 'universal' or 'ud'. For others, train a model.")
    tagged = _bundled("penn" if tagset is None else "universal").tag_sents(sentences)
    if tagset != "universal":
        return tagged
    return [[(word, _TWELVE.get(label, label)) for word, label in sentence] for sentence in tagged]


_TWELVE = {
    "AUX": "VERB",
    "CCONJ": "CONJ",
    "SCONJ": "ADP",
    "PART": "PRT",
    "PROPN": "NOUN",
    "PUNCT": ".",
    "SYM": "X",
    "INTJ": "X",
}
