"""One sklearn-crfsuite program, run on that library and on seqlab's layer, with the user's own feature dicts."""

import os

import sklearn_crfsuite

from benchmarks.measure import percent, race, speedup, timed, treebank
from benchmarks.peers import word_features
from seqlab.integrations import crfsuite

OPTIONS = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "all_possible_transitions": True}


def as_dicts(sequences):
    return [
        [{k: v or True for k, _, v in (f.partition("=") for f in token)} for token in word_features(s)]
        for s in sequences
    ]


def run():
    (train, labels), (test, gold) = ((as_dicts(x), y) for x, y in (treebank("english", s) for s in ("train", "test")))
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # The layer has no option for threads.
    crfsuite.CRF(**OPTIONS).fit(train[:50], labels[:50])
    fits = [timed(lambda each=each: each.CRF(**OPTIONS).fit(train, labels)) for each in (crfsuite, sklearn_crfsuite)]
    times, (ours, theirs) = zip(*fits, strict=True)
    yield "Accuracy", "CRFsuite's", "Training", "`predict`", "`Tagger.tag`"
    yield (
        *(percent(model.score(test, gold)) for model in (ours, theirs)),
        speedup(*times),
        speedup(*race(lambda: ours.predict(test), lambda: theirs.predict(test))),
        speedup(*race(lambda: list(map(ours.tagger_.tag, test)), lambda: list(map(theirs.tagger_.tag, test)))),
    )
    os.sched_setaffinity(0, cores)
