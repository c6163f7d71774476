"""Entities, chunks and word segmentation beside CRFsuite, on one thread."""

import seqlab
from benchmarks.measure import catalogued, percent, race, speedup, timed
from benchmarks.peers import CRFsuite, character_features, chunk_features, word_features
from seqlab.evaluation.spans import span_scores


def as_labelled(corpus):
    return corpus.sequences, corpus.labels


def as_characters(corpus):
    paths = [
        list("".join("B" + "M" * (len(w) - 2) + "E" if w[1:] else "S" for w in words)) for words in corpus.sequences
    ]
    return list(map("".join, corpus.sequences)), paths


TASKS = [
    ("NCBI disease", "ncbi-disease", as_labelled, word_features),
    ("Chinese entities", "chinese-uner", as_labelled, word_features),
    ("WNUT-17", "wnut17", as_labelled, word_features),
    ("CoNLL-2000 chunks", "conll2000", as_labelled, chunk_features),
    ("Chinese word segmentation", "chinese-uner", as_characters, character_features),
]


def run():
    yield "Task", "F1", "CRFsuite's", "Training", "Tagging"
    seqlab.CRF().fit(*as_labelled(seqlab.read(catalogued("wnut17", "dev"))))  # Loads the kernels.
    for title, name, prepare, features in TASKS:
        yield title, *compare(*(prepare(seqlab.read(catalogued(name, split))) for split in ("train", "test")), features)


def compare(train, test, features):
    sequences, labels = test
    our_training, ours = timed(lambda: seqlab.CRF(threads=1).fit(*train))
    their_training, theirs = timed(lambda: CRFsuite(features).fit(*train))
    return (
        *(percent(span_scores(labels, model.predict(sequences), ours.scheme_)["f1"]) for model in (ours, theirs)),
        f"{speedup(our_training, their_training)} ({our_training:.1f} s)",
        speedup(*race(lambda: ours.predict(sequences), lambda: theirs.predict(sequences))),
    )
