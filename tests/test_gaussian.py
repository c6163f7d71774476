import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM, GaussianHMM
from scipy.stats import multivariate_normal

from seqlab import HMM
from seqlab.emissions import Gaussian

START, MOVES, MEANS = np.array([0.6, 0.4]), np.array([[0.9, 0.1], [0.2, 0.8]]), np.array([[0.0, 1.0], [4.0, -2.0]])
MATRIX = np.array([[1.0, 0.6], [0.6, 2.0]])
SPREADS = {"diagonal": np.array([[1.0, 2.0], [0.5, 1.0]]), "full": np.array([MATRIX, MATRIX / 2]), "tied": MATRIX}
every_covariance = pytest.mark.parametrize("covariance", SPREADS)


def known(covariance, **options):
    return HMM.from_parameters(START, MOVES, Gaussian.of(MEANS, SPREADS[covariance], covariance=covariance), **options)


@every_covariance
def test_baum_welch_equals_hmmlearn(covariance):
    [data] = known("full").sample(1, length=300, seed=0)
    peer = GaussianHMM(
        2, covariance.replace("onal", ""), covars_prior=0, covars_weight=0, n_iter=5, tol=-np.inf, init_params=""
    )
    peer.startprob_, peer.transmat_, peer.means_, peer.covars_ = START, MOVES, MEANS.copy(), SPREADS[covariance].copy()
    hmm = known(covariance, max_iter=5, tol=0).fit([data])
    assert hmm.log_prob([data])[0] == pytest.approx(peer.fit(data).score(data), rel=1e-9)
    np.testing.assert_allclose(hmm.emissions_.means, peer.means_, rtol=1e-7)
    np.testing.assert_allclose(hmm.emissions_.covariances, peer._covars_, rtol=1e-7)


def test_a_mixture_scores_as_in_hmmlearn_and_is_learned():
    means, variances, weights = (
        np.stack([MEANS, MEANS + 9], axis=1),
        np.ones((2, 2, 2)),
        np.array([[0.3, 0.7], [0.5, 0.5]]),
    )
    hmm, peer = HMM.from_parameters(START, MOVES, Gaussian.of(means, variances, weights)), GMMHMM(2, 2)
    peer.startprob_, peer.transmat_, peer.means_, peer.covars_, peer.weights_ = START, MOVES, means, variances, weights
    sequences, labels = hmm.sample(20, length=200, seed=0, labels=True)
    assert hmm.log_prob(sequences[:1])[0] == pytest.approx(peer.score(sequences[0]), rel=1e-10)
    learned = HMM(emissions=Gaussian(components=2), restarts=3).fit(sequences, labels).emissions_
    np.testing.assert_allclose(np.sort(learned.means, axis=1), means, atol=0.2)
    np.testing.assert_allclose(np.sort(learned.weights), weights, atol=0.05)


@every_covariance
def test_parameters_are_found_without_labels_and_with_gaps(covariance):
    sequences = known(covariance).sample(30, length=200, seed=0)
    for s, sequence in enumerate(sequences):
        sequence += 1e6
        sequence[np.random.default_rng(s).random(sequence.shape) < 0.2] = np.nan
    hmm = HMM(n_states=2, emissions=Gaussian(covariance=covariance), restarts=2).fit(sequences)
    order, found = np.argsort(hmm.emissions_.means[:, 0]), hmm.emissions_.covariances
    np.testing.assert_allclose(hmm.emissions_.means[order] - 1e6, MEANS, atol=0.15)
    np.testing.assert_allclose(found if covariance == "tied" else found[order], SPREADS[covariance], atol=0.2)
    assert (np.diff([record["objective"] for record in hmm.history_]) > -1e-6).all()


def test_a_missing_dimension_is_integrated_out():
    densities = [
        multivariate_normal(mean[1], spread[1, 1]).pdf(0.5) for mean, spread in zip(MEANS, SPREADS["full"], strict=True)
    ]
    assert np.exp(known("full").log_prob([[[np.nan, 0.5], None]]))[0] == pytest.approx(START @ densities, rel=1e-9)


def test_single_numbers_and_constant_data():
    hmm = HMM(n_states=3).fit([[1.5] * 20 + [7.0] * 20])
    [labels] = hmm.predict([np.array([1.5, 1.5, 7.0])])
    assert labels[0] != labels[2]
    assert np.isfinite(hmm.log_prob([[1.5, 7.0]])).all()


def test_a_constant_dimension_keeps_the_objective_rising():
    data = np.column_stack([np.random.default_rng(0).normal(size=50), np.ones(50)])
    assert (np.diff([record["objective"] for record in HMM(n_states=2).fit([data]).history_]) > -1e-6).all()
