"""Fast, accurate sequence labelling."""

from seqlab.data.corpus import Corpus, Token
from seqlab.data.shards import Shards
from seqlab.data.spans import Span
from seqlab.errors import SeqlabError
from seqlab.features.templates import preset
from seqlab.models.linear.decision import SVM, Perceptron
from seqlab.models.linear.likelihood import CRF, MEMM, Logistic
from seqlab.models.loading import english, load
from seqlab.models.tagger import Tagger
from seqlab.text.tokenizer import Tokenizer

# These are imported on first use, to keep start-up short.
lazy from seqlab import bio, emissions
lazy from seqlab.comparison import compare, compare_genes
lazy from seqlab.corpora import read
lazy from seqlab.evaluation.predictions import score_predictions
lazy from seqlab.models.hmm.model import HMM
lazy from seqlab.models.hmm.naive_bayes import NaiveBayes
lazy from seqlab.models.hmm.refined import RefinedHMM
lazy from seqlab.models.hmm.selection import StateChoice, choose_states
lazy from seqlab.models.pipeline.document import Document, Word
lazy from seqlab.models.pipeline.model import Pipeline
lazy from seqlab.workflows.distilling import distil
lazy from seqlab.workflows.folders import read_shards, tag_folder
lazy from seqlab.workflows.scoring import evaluate
lazy from seqlab.workflows.segmenting import Segmentation, segment
lazy from seqlab.workflows.suggesting import suggest
lazy from seqlab.workflows.tagging import tag_file, tag_records

__all__ = [
    "CRF",
    "HMM",
    "MEMM",
    "SVM",
    "Corpus",
    "Document",
    "Logistic",
    "NaiveBayes",
    "Perceptron",
    "Pipeline",
    "RefinedHMM",
    "Segmentation",
    "SeqlabError",
    "Shards",
    "Span",
    "StateChoice",
    "Tagger",
    "Token",
    "Tokenizer",
    "Word",
    "bio",
    "choose_states",
    "compare",
    "compare_genes",
    "distil",
    "emissions",
    "english",
    "evaluate",
    "load",
    "preset",
    "read",
    "read_shards",
    "score_predictions",
    "segment",
    "suggest",
    "tag_file",
    "tag_folder",
    "tag_records",
]


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
