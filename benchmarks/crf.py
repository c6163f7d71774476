"""The default CRF beside CRFsuite on treebanks, on one thread."""

import seqlab
from benchmarks.measure import percent, race, speedup, timed, treebank
from benchmarks.peers import CRFsuite
from seqlab.evaluation.tokens import token_scores

TASKS = [
    ("English UPOS", "english", "upos"),
    ("English XPOS", "english", "xpos"),
    ("Chinese UPOS", "chinese", "upos"),
    ("Korean UPOS", "korean", "upos"),
    ("Gaelic UPOS", "gaelic", "upos"),
    ("Vietnamese UPOS", "vietnamese", "upos"),
]


def run():
    yield "Task", "Accuracy", "CRFsuite's", "Training", "Tagging a batch", "Tagging a sentence a call"
    seqlab.CRF().fit(*treebank("vietnamese", "train"))  # Loads the kernels.
    for title, name, label in TASKS:
        yield title, *compare(treebank(name, "train", label), treebank(name, "test", label))


def compare(train, test):
    sequences, labels = test
    our_training, ours = timed(lambda: seqlab.CRF(threads=1).fit(*train))
    their_training, theirs = timed(lambda: CRFsuite().fit(*train))
    batch = race(lambda: ours.predict(sequences), lambda: theirs.predict(sequences))
    single = race(lambda: list(map(ours.tag, sequences)), lambda: list(map(theirs.tag, sequences)))
    return (
        *(percent(token_scores(labels, model.predict(sequences))["accuracy"]) for model in (ours, theirs)),
        f"{speedup(our_training, their_training)} ({our_training:.1f} s)",
        f"{speedup(*batch)} ({sum(map(len, sequences)) / batch[0] / 1e6:.1f} M tokens/s)",
        speedup(*single),
    )
