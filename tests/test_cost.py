"""The short cuts that keep vectors and many labels cheap give the plain route's results, in bounded memory."""

import tracemalloc

import numpy as np
import pytest
from support import made_up_corpus

import seqlab
from seqlab.features.dicts import DictFeatures
from seqlab.scorers.linear import enriched
from seqlab.scorers.linear.scorer import LinearScorer

WORDS, LABELS = made_up_corpus(300)
RANDOM = np.random.default_rng(0)


def peak_bytes(work):
    work()  # Loads the kernels.
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def vectors_of(size):
    return {word: RANDOM.normal(size=size) for word in sorted({word for words in WORDS for word in words})[::2]}


@pytest.mark.parametrize("most_folded", [0, 2**26])
@pytest.mark.parametrize("algorithm", ["adagrad", "lbfgs"])
def test_folded_word_vectors_score_as_their_attributes_do(algorithm, most_folded, monkeypatch):
    monkeypatch.setattr(enriched, "MOST_FOLDED", most_folded)
    model = seqlab.CRF(word_vectors=vectors_of(5), algorithm=algorithm, max_iter=5).fit(WORDS, LABELS)
    scorer, sequences = model.decoder_.scorer, [*made_up_corpus(20, seed=1)[0], [], [WORDS[0][0].upper()]]
    plain = LinearScorer(scorer.features, scorer.parameters).scores(sequences)[0]
    np.testing.assert_allclose(scorer.scores(sequences)[0], plain, atol=1e-3)
    assert model.predict(sequences) == [paths[0].labels for paths in model.predict_nbest(sequences, 1)]


def test_word_vectors_take_no_memory_for_each_token():
    sequences, labels, vectors = WORDS * 10, LABELS * 10, vectors_of(300)
    without, given = (
        peak_bytes(lambda each=each: seqlab.CRF(word_vectors=each, max_iter=1).fit(sequences, labels))
        for each in (None, vectors)
    )
    assert given < 2 * without


def test_vectors_in_dicts_are_as_keys_for_each_dimension():
    rows = RANDOM.normal(size=(5000, 100))
    sequences = [[{"w": "a", "v": row if t % 2 else row.tolist()} for t, row in enumerate(rows)]]
    spelled = [[{"w": "a"} | {f"v[{k}]": value for k, value in enumerate(row)} for row in rows]]
    (features, attributes), (same, expected) = DictFeatures().learn(sequences), DictFeatures().learn(spelled)
    assert features.attributes == same.attributes
    assert all(map(np.array_equal, attributes, expected))
    assert peak_bytes(lambda: DictFeatures().learn(sequences)) < 24 * rows.size
    with pytest.raises(seqlab.SeqlabError, match=r"v\[1\]"):
        DictFeatures().learn([[{"v": [0.5, float("nan")]}]])


def test_a_crf_learns_hundreds_of_labels():
    sequences = [[f"w{k}" for k in row] for row in RANDOM.integers(300, size=(400, 10))]
    labels = [[word.upper() for word in words] for words in sequences]
    assert seqlab.CRF().fit(sequences[:350], labels[:350]).score(sequences[350:], labels[350:]) > 0.99
