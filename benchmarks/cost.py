"""What word vectors and very many labels cost, as ratios to the same work without them."""

import tracemalloc

import numpy as np

import seqlab
from benchmarks.measure import race, speedup, treebank

DIMENSIONS, N_SENTENCES = 128, 500  # The sentences have about 10,000 tokens.


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run():
    yield "With", "Against", "Training time", "Training memory", "Tagging time"
    (sequences, labels), (dev, _) = treebank("english", "train"), treebank("english", "dev")
    random, words = np.random.default_rng(0), sorted({word for tokens in sequences + dev for word in tokens})
    vectors = dict(zip(words, random.normal(size=(len(words), DIMENSIONS)), strict=True))
    plain = seqlab.CRF(threads=1), sequences, labels
    given = seqlab.CRF(threads=1, word_vectors=vectors), sequences, labels
    yield f"Word vectors of {DIMENSIONS} dimensions", "None", *ratios(given, plain, dev)

    def numbered(n_labels):
        """Each word has one of so many labels."""
        ids, few = (
            dict(zip(words, random.integers(n_labels, size=len(words)).tolist(), strict=True)),
            sequences[:N_SENTENCES],
        )
        return seqlab.CRF(threads=1), few, [[ids[word] for word in tokens] for tokens in few]

    for n_labels in 500, 1500:
        yield f"{n_labels:,} labels", "150 labels", *ratios(numbered(n_labels), numbered(150), dev[:N_SENTENCES])


def ratios(case, base, dev):
    fits = [lambda model=model, data=data: model.fit(*data) for model, *data in (case, base)]
    times, peaks = race(*fits, rounds=3), list(map(peak_bytes, fits))
    tagging = race(lambda: case[0].predict(dev), lambda: base[0].predict(dev))
    return (speedup(*reversed(pair)) for pair in (times, peaks, tagging))
