"""Choosing what to label next."""

import random
import string
import weakref

import numpy as np
import pytest

import seqlab
from seqlab.arrays import bounds_of
from seqlab.data.packed import Packed
from seqlab.errors import DataError, NotFittedError, OptionError
from seqlab.workflows.shortlist import OVERHEAD, SPARE, Shortlist


def made_up(rng, count):
    return ["".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(count)]


PLAIN, NAMES, EITHER = (made_up(random.Random(seed), count) for seed, count in enumerate([60, 20, 6]))


def sentences(count, seed):
    rng = random.Random(seed)
    return [rng.sample(PLAIN + NAMES + EITHER, rng.randint(6, 12)) for _ in range(count)]


def labels_of(sequences):
    """The label of a word in EITHER is a toss-up."""
    rng = random.Random(0)
    return [[rng.choice("NO") if w in EITHER else "N" if w in NAMES else "O" for w in each] for each in sequences]


TRAIN = sentences(300, 0)


@pytest.fixture(scope="module")
def model():
    return seqlab.CRF(threads=1).fit(TRAIN, labels_of(TRAIN))


def suggest(model, pool, n, batch=1000):
    shortlist = Shortlist(model, n)
    for first in range(0, len(pool), batch):
        part = pool[first : first + batch]
        shortlist.add(part, np.arange(len(part) + 1), lambda k, first=first: first + k)
    return shortlist.best()


def picks(model, pool, n):
    return [suggestion.item for suggestion in suggest(model, pool, n)]


def test_the_ranking_is_that_of_plain_greedy_choice(model):
    pool = sentences(50, 1)
    doubts = [
        {word: 1 - max(row.values()) for word, row in zip(words, rows, strict=True)}
        for words, rows in zip(pool, model.predict_marginals(pool), strict=True)
    ]
    novelty, expected = dict.fromkeys(PLAIN + NAMES + EITHER, 1.0), {}

    def score(k):
        return sum(novelty[word] * doubt for word, doubt in doubts[k].items()) / (len(pool[k]) + OVERHEAD)

    by_doubt_alone = sorted(range(50), key=score, reverse=True)[:10]
    for _ in range(10):
        best = max(set(range(50)) - set(expected), key=score)
        expected[best] = score(best)
        for word, doubt in doubts[best].items():
            novelty[word] *= 1 - 2 * doubt
    assert list(expected) != by_doubt_alone
    assert suggest(model, pool, 10) == [(k, pytest.approx(value, rel=1e-6)) for k, value in expected.items()]


@pytest.mark.parametrize("batch", [1, 7, 64])
def test_batches_make_no_difference(model, batch):
    pool = sentences(150, 2)
    pool += [[], *pool[:40], *([*each, EITHER[0]] for each in pool[:60])]
    random.Random(0).shuffle(pool)
    assert suggest(model, pool, 4, batch) == suggest(model, pool, 4)


def test_near_duplicates_neither_repeat_nor_crowd_out_the_rest(model):
    doubtful = [*EITHER, *PLAIN[:8]]
    pool = [doubtful, [word.upper() for word in doubtful], *([*doubtful, word] for word in PLAIN)]
    found = picks(model, pool + sentences(20, 3), 3)
    assert [k < len(pool) for k in found] == [True, False, False]


def test_documents_own_their_sentences_and_empty_ones_are_left_out(model):
    sequences = [[], PLAIN[:6], PLAIN[6:12], [], [*EITHER[:3], *PLAIN[12:15]]]
    shortlist = Shortlist(model, 9)
    shortlist.add([], np.array([0, 0]), str)
    shortlist.add([[]], np.array([0, 1]), str)
    assert shortlist.best() == []
    packed = Packed("\0".join(word for each in sequences for word in each), bounds_of(sequences))
    shortlist.add(packed, np.array([0, 0, 1, 2, 5, 5]), str)
    assert [suggestion.item for suggestion in shortlist.best()] == ["3", "2"]


def test_junk_is_passed_over(model):
    rng = random.Random(4)
    junk = [made_up(rng, 5000), made_up(rng, 30), [f"{rng.random():.3f}" for _ in range(40)]]
    junk += [[f"https://{word}.example/a" for word in made_up(rng, 12)]]
    # After four to seven picks, the pool has no doubtful word left to ask about.
    assert min(picks(model, junk + sentences(40, 4), 3)) >= len(junk)


def test_only_a_multiple_of_n_items_is_made_for_a_batch_or_held(model):
    class Held:
        pass

    def item(_):
        alive.add(made := Held())
        calls.append(1)
        return made

    alive, shortlist = weakref.WeakSet(), Shortlist(model, 2)
    for seed in range(5):
        calls = []
        shortlist.add(sentences(100, seed), np.arange(101), item)
        assert len(calls) <= len(alive) <= 2 * SPARE


TOKENS = {
    "words": lambda words: words,
    "tuples": lambda words: [(word, word[0]) for word in words],
    "characters": lambda words: "".join(word[0] for word in words),
    "dicts": lambda words: [{"word": word} for word in words],
}


@pytest.mark.parametrize(
    ("method", "kind"),
    [("HMM", "words"), ("HMM", "characters"), ("MEMM", "words"), *(("CRF", kind) for kind in list(TOKENS)[1:])],
)
def test_other_models_and_tokens(method, kind):
    trained = getattr(seqlab, method)(threads=1).fit(list(map(TOKENS[kind], TRAIN)), labels_of(TRAIN))
    pool = list(map(TOKENS[kind], [[], *sentences(12, 5) * 2]))
    found = suggest(trained, pool, 30)
    assert sorted(suggestion.item for suggestion in found) == list(range(1, 13))
    assert found[0].score > 0
    assert found == suggest(trained, pool, 30, batch=1)


def test_long_sequences_of_few_symbols_are_not_all_alike():
    rng = random.Random(6)
    rolls = [rng.choices("123456", k=200) for _ in range(8)]
    trained = seqlab.HMM(threads=1).fit(rolls, [rng.choices("FL", k=200) for _ in rolls])
    assert sorted(picks(trained, rolls * 2, 20)) == list(range(8))


def test_mistakes_are_named(model):
    with pytest.raises(OptionError, match="perceptron model gives no probabilities"):
        Shortlist(seqlab.Perceptron(threads=1).fit(TRAIN[:20], labels_of(TRAIN[:20])), 5)
    with pytest.raises(OptionError, match="n is 0"):
        Shortlist(model, 0)
    with pytest.raises(NotFittedError):
        Shortlist(seqlab.CRF(), 5)
    with pytest.raises(DataError, match="groups must rise from 0 to 2"):
        Shortlist(model, 5).add(TRAIN[:2], np.array([0, 3]), str)
