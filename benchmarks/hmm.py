"""The HMM tagger beside NLTK's TnT and rustling, and the MEMM beside the CRF, on English UPOS."""

from nltk.tag.tnt import TnT
from rustling.hmm import HiddenMarkovModel

import seqlab
from benchmarks.measure import percent, race, speedup, treebank
from seqlab.evaluation.tokens import token_scores


def run():
    train, (sequences, labels) = treebank("english", "train"), treebank("english", "test")
    pairs = [list(zip(*each, strict=True)) for each in zip(*train, strict=True)]

    def tnt():
        tagger = TnT()
        tagger.train(pairs)
        return lambda batch: [[label for _, label in tagger.tag(words)] for words in batch]

    def rustling():
        tagger = HiddenMarkovModel(n_states=17)
        tagger.fit(*train)
        return tagger.predict

    def fitted(model_class, **options):
        return lambda: model_class(threads=1, **options).fit(*train).predict

    def compare(fit_ours, fit_theirs):
        ours, theirs = fit_ours(), fit_theirs()
        tagging = race(lambda: ours(sequences), lambda: theirs(sequences))
        names = dict(enumerate(sorted({label for path in train[1] for label in path})))
        guesses = [[[names.get(label, label) for label in path] for path in tag(sequences)] for tag in (ours, theirs)]
        return (
            *(percent(token_scores(labels, each)["accuracy"]) for each in guesses),
            speedup(*race(lambda: fit_ours()(sequences[:2]), lambda: fit_theirs()(sequences[:2]), rounds=3)),
            f"{speedup(*tagging)} ({sum(map(len, sequences)) / tagging[0] / 1e6:.1f} M tokens/s)",
        )

    yield "Model", "Peer", "Accuracy", "Peer's", "Training", "Tagging"
    yield "HMM", "NLTK TnT", *compare(fitted(seqlab.HMM), tnt)
    yield "HMM, first order", "rustling's HMM", *compare(fitted(seqlab.HMM, order=1), rustling)
    yield "MEMM", "seqlab's CRF", *compare(fitted(seqlab.MEMM), fitted(seqlab.CRF))
