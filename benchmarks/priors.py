"""What the Bayesian estimates do: for the CRF's calibration and for `suggest`, and for the size of the SVM."""

import numpy as np

import seqlab
from benchmarks.measure import catalogued, percent
from benchmarks.suggest import f1, suggested

CRFS = {"Its weights as they are": {"temperature": 1}, "Default": {}, "Bayesian averaging": {"bayesian": True}}
TREEBANKS = "vietnamese-vtb", "chinese-gsd", "english-ewt"
POOLS, ROUNDS, BATCH = ("ncbi-disease", "english-uner"), 4, 200


def splits(name):
    return [seqlab.read(catalogued(name, split)) for split in ("train", "test")]


def run():
    yield "Model", *(f"{name}: accuracy; calibration error" for name in TREEBANKS), *(f"{name}: F1" for name in POOLS)
    for title, options in CRFS.items():
        cells = []
        for train, test in map(splits, TREEBANKS):
            scores = seqlab.evaluate(seqlab.CRF(**options).fit(train.sequences, train.labels), test)
            cells.append(f"{percent(scores['accuracy'])}; {percent(scores['calibration']['error'])}")
        for train, test in map(splits, POOLS):
            cells.append(percent(np.mean([after_suggestions(options, train, test, seed) for seed in range(5)])))
        yield title, *cells
    train, test = splits("english-ewt")
    for prior in "gaussian", "laplace":
        model = seqlab.SVM(prior=prior).fit(train.sequences, train.labels)
        size = len(model.decoder_.scorer.parameters.nonzero_positions())
        yield f"SVM, {prior}", "", "", f"{percent(model.score(test.sequences, test.labels))}; {size:,} weights", "", ""


def after_suggestions(options, train, test, seed):
    chosen = np.random.default_rng(seed).permutation(len(train))[:BATCH].tolist()
    for _ in range(ROUNDS):
        chosen += suggested(fitted(options, train.only(chosen)), train, chosen, BATCH)
    return f1(fitted(options, train.only(chosen)), test)


def fitted(options, corpus):
    return seqlab.CRF(**options).fit(corpus.sequences, corpus.labels)
