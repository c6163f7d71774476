"""Opens a source as a labelled corpus."""

from seqlab.corpus import Corpus
from seqlab.errors import DataError
from seqlab.io import conllu
from seqlab.io.files import PathLike, display_name, read_blocks


def read(source: PathLike, label: str | None = None, encoding: str = "utf-8") -> Corpus:
    """A CoNLL-U file, plain or compressed, or "-" for standard input. `label` names a column; the default is upos."""
    corpus = conllu.read_corpus(read_blocks(source, encoding), display_name(source), label)
    if not corpus.sequences:
        raise DataError(f"{display_name(source)} has no sentences.")
    return corpus
