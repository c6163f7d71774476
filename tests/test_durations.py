"""Durations, against enumeration; and the Bayesian and sparse linear models."""

from itertools import groupby, product

import numpy as np
import pytest
from enumeration import marginals_of, normalised, random_lattice

import seqlab
from seqlab.lattice import inference
from seqlab.lattice.timed import RunScores, TimedChain


def score_by_runs(path, lattice, runs):
    moves, pieces = lattice.chain.moves, [(label, len(list(run))) for label, run in groupby(path)]
    total = lattice.scores[range(len(path)), path].sum() + moves[-2, path[0]] + moves[-1, path[-1]]
    for k, (label, length) in enumerate(pieces):
        following = pieces[k + 1][0] if k + 1 < len(pieces) else None
        total += 0 if following is None else moves[label, following]
        if (run := runs.get(label)) is None:
            total += (length - 1) * moves[label, label]
            continue
        ages = np.minimum(range(length), len(run.staying) - 1)
        total += run.staying[ages[:-1]].sum() + (run.ending if following is None else run.leaving)[ages[-1]]
        if k and following is not None and pieces[k - 1][0] in run.after:
            total += run.after[pieces[k - 1][0]][following]
    return total


@pytest.mark.parametrize("seed", range(8))
def test_every_question_against_enumeration(seed):
    random, plain = np.random.default_rng(seed), random_lattice(seed, 3, [6])
    runs = {
        0: RunScores(*random.normal(size=(3, 3)), {2: random.normal(size=3)}),
        2: RunScores(*random.normal(size=(3, 2)), {}),
    }
    lattice = plain._replace(chain=TimedChain(plain.chain, runs))
    scored = {path: score_by_runs(path, plain, runs) for path in product(range(3), repeat=6)}
    (log_total, chances), ranked = normalised(scored), sorted(scored, key=scored.get, reverse=True)
    assert tuple(inference.best_paths(lattice)) == ranked[0]
    assert inference.posterior(lattice).log_totals[0] == pytest.approx(log_total)
    np.testing.assert_allclose(inference.marginals(lattice), marginals_of(chances, 6, 3), atol=1e-10)
    assert list(map(tuple, inference.n_best_paths(lattice, 5).labels)) == ranked[:5]
    assert inference.path_scores(lattice, np.array(ranked[9], np.int32))[0] == pytest.approx(scored[ranked[9]])
    [span] = inference.span_probabilities(lattice, np.array([2]), np.array([0, 3]), np.array([0, 0, 1], np.int32))
    assert span == pytest.approx(sum(chance for path, chance in chances.items() if path[2:5] == (0, 0, 1)), abs=1e-9)
    drawn = inference.sample_paths(lattice, 4000, random)
    assert (drawn == ranked[0]).all(axis=1).mean() == pytest.approx(chances[ranked[0]], abs=0.03)


def lengths_of(paths, label):
    return [len(list(run)) for path in paths for own, run in groupby(path) if own == label]


def noisy_runs(seed, count=40):
    """Runs of "b" last about 8, and always lead from "a" to "c" or back."""
    random, labels = np.random.default_rng(seed), []
    for _ in range(count):
        lengths = [random.geometric(0.1) if k % 2 == 0 else random.integers(7, 10) for k in range(9)]
        labels.append(np.repeat(list("abcbabcba"), lengths).tolist())
    return [random.normal([[{"a": 0, "b": 1.5, "c": 0.5}[each]] for each in path]) for path in labels], labels


@pytest.mark.parametrize("kind", [seqlab.HMM, seqlab.CRF])
def test_learned_durations_help_and_are_saved(kind, tmp_path):
    train, test = noisy_runs(0), noisy_runs(1)
    kind(durations={"b": "learned"}).fit(*train).save(tmp_path / "model")
    model = seqlab.load(tmp_path / "model")
    assert model.durations == {"b": "learned"}
    assert model.score(*test) > kind().fit(*train).score(*test) + 0.05
    assert min(lengths_of(kind(durations=6).fit(*train).predict(test[0]), "a")) >= 6


def test_an_hmm_with_durations_is_a_distribution_and_samples_them():
    labels = noisy_runs(0)[1]
    words = [["x" if label == "b" else "y" for label in path] for path in labels]
    model = seqlab.HMM(durations="learned", emissions="categorical", emission_prior=0, stops=False).fit(words, labels)
    assert np.exp(model.log_prob(list(map(list, product("xy", repeat=5))))).sum() == pytest.approx(1, abs=1e-6)
    assert np.percentile(lengths_of(model.sample(3, 1000, seed=0, labels=True)[1], "b"), [10, 90]).tolist() == [7, 9]


def test_a_least_length_without_labels():
    sequences = noisy_runs(0)[0]
    model = seqlab.HMM(n_states=2, durations=7).fit(sequences)
    assert min(lengths_of(model.predict(sequences), "0") + lengths_of(model.predict(sequences), "1")) >= 7
    assert len(model.predict([sequences[0][:2]])[0]) == 2


@pytest.mark.parametrize(("durations", "message"), [(0, "least length"), ({"z": 3}, "'z'"), (1500, "limit is 2,000")])
def test_mistakes_are_named(durations, message):
    with pytest.raises(seqlab.SeqlabError, match=message):
        seqlab.CRF(durations=durations).fit(*noisy_runs(0))


def test_membrane_topology(corpora):
    proteins = seqlab.read(corpora / "proteins/transmembrane_tmbed/alpha.fasta.gz")
    train, test = proteins.only([k for k in range(len(proteins)) if k % 4]), proteins.only(range(0, len(proteins), 4))
    assert seqlab.CRF().fit(train.sequences, train.labels).score(test.sequences, test.labels) > 0.75


@pytest.mark.parametrize("options", [{}, {"bayesian": True}])
def test_calibration_on_a_small_corpus(corpora, options, tmp_path):
    train, dev = (seqlab.read(next((corpora / "text/ud-vietnamese-vtb").glob(f"*{k}*"))) for k in ("train", "dev"))
    seqlab.CRF(**options).fit(train.sequences, train.labels).save(tmp_path / "model")
    model, plain = seqlab.load(tmp_path / "model"), seqlab.CRF(temperature=1).fit(train.sequences, train.labels)
    ours, theirs = (seqlab.evaluate(each, dev) for each in (model, plain))
    assert ours["calibration"]["error"] < theirs["calibration"]["error"] / 2.5
    assert ours["accuracy"] == pytest.approx(theirs["accuracy"], abs=0.003 if options else 0)


def test_the_laplace_prior_gives_a_sparse_model(corpora):
    train, dev = (seqlab.read(corpora / f"text/ud-english-ewt/en_ewt-ud-{k}.conllu.gz") for k in ("train", "dev"))
    dense, sparse = (seqlab.SVM(prior=prior).fit(train.sequences, train.labels) for prior in ("gaussian", "laplace"))
    sizes = [len(each.decoder_.scorer.parameters.nonzero_positions()) for each in (dense, sparse)]
    assert sizes[1] < sizes[0] / 5
    assert sparse.score(dev.sequences, dev.labels) > dense.score(dev.sequences, dev.labels) - 0.003
