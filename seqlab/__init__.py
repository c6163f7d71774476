"""Fast, accurate sequence labelling."""

from importlib import import_module
from typing import Any

from seqlab import emissions
from seqlab.corpus import Corpus, Token
from seqlab.errors import SeqlabError
from seqlab.features.templates import preset
from seqlab.io.sources import read
from seqlab.spans import Span
from seqlab.taggers import CRF, HMM, MEMM, SVM, Logistic, NaiveBayes, Perceptron, RefinedHMM, Tagger, load
from seqlab.text.tokenizer import Tokenizer

__all__ = [
    "CRF",
    "HMM",
    "MEMM",
    "SVM",
    "Corpus",
    "Logistic",
    "NaiveBayes",
    "Perceptron",
    "RefinedHMM",
    "SeqlabError",
    "Span",
    "Tagger",
    "Token",
    "Tokenizer",
    "emissions",
    "load",
    "preset",
    "read",
]


def __getattr__(name: str) -> Any:
    """`seqlab.bio` is imported on first use, to keep start-up short for text."""
    if name != "bio":
        raise AttributeError(f"module 'seqlab' has no attribute {name!r}")
    return import_module("seqlab.bio")
