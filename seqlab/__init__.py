"""Fast, accurate sequence labelling."""

from seqlab.corpus import Corpus, Token
from seqlab.errors import SeqlabError
from seqlab.features.templates import preset
from seqlab.io.sources import read
from seqlab.taggers import CRF, Tagger, load
from seqlab.text.tokenizer import Tokenizer

__all__ = ["CRF", "Corpus", "SeqlabError", "Tagger", "Token", "Tokenizer", "load", "preset", "read"]
