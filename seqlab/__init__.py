"""Fast, accurate sequence labelling."""

from seqlab import emissions
from seqlab.corpus import Corpus, Token
from seqlab.errors import SeqlabError
from seqlab.features.templates import preset
from seqlab.io.sources import read
from seqlab.spans import Span
from seqlab.taggers import CRF, HMM, MEMM, Tagger, load
from seqlab.text.tokenizer import Tokenizer

__all__ = [
    "CRF",
    "HMM",
    "MEMM",
    "Corpus",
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
