"""The layer for hmmlearn's programs, against hmmlearn."""

import logging
import pickle

import numpy as np
import pytest
from hmmlearn import hmm
from sklearn.base import clone

from seqlab import SeqlabError
from seqlab.integrations import hmmlearn as layer

logging.getLogger("hmmlearn").setLevel(logging.ERROR)
RANDOM, LENGTHS = np.random.default_rng(0), [150, 1, 249]
LEVELS = np.repeat(RANDOM.integers(3, size=40), 10)[:, None]
VECTORS = RANDOM.normal(100 + 2 * LEVELS, 1, (400, 2))
DATA = {
    "CategoricalHMM": (LEVELS + RANDOM.integers(3, size=(400, 1))),
    "MultinomialHMM": RANDOM.multinomial(6, (np.eye(3)[LEVELS[:, 0]] + 0.5) / 2.5),
    "PoissonHMM": RANDOM.poisson(2 + 5 * LEVELS, (400, 2)),
    "GaussianHMM": VECTORS,
    "GMMHMM": VECTORS,
}
KINDS = ["diag", "spherical", "full", "tied"]
PRIORS = {"means_prior": 101.0, "means_weight": 2.0, "covars_prior": 0.5, "covars_weight": 4.0, "transmat_prior": 2.0}
CASES = [
    ("CategoricalHMM", {}),
    ("CategoricalHMM", {"emissionprob_prior": 1.5, "startprob_prior": 2.0, "params": "se"}),
    ("MultinomialHMM", {}),
    ("PoissonHMM", {}),
    ("PoissonHMM", {"lambdas_prior": 30.0, "lambdas_weight": 5.0}),
    *(("GaussianHMM", {"covariance_type": kind} | more) for kind in KINDS for more in ({}, PRIORS, {"params": "tm"})),
    *(("GMMHMM", {"covariance_type": kind, "n_mix": 2} | more) for kind in KINDS for more in ({}, PRIORS)),
]
ATTRIBUTES = ["startprob_", "transmat_", "emissionprob_", "lambdas_", "weights_", "means_", "covars_"]


@pytest.mark.parametrize(("name", "options"), CASES)
def test_from_the_same_start_it_gives_what_hmmlearn_does(name, options):
    data, start = DATA[name], getattr(layer, name)(3, n_iter=0, random_state=0, **options).fit(DATA[name])
    ours, theirs = (getattr(module, name)(3, n_iter=6, init_params="", **options) for module in (layer, hmm))
    names = [each for each in ATTRIBUTES if hasattr(start, each)]
    for model in ours, theirs:
        for each in names:
            setattr(
                model, each, getattr(start, "_covars_" if (name, each) == ("GaussianHMM", "covars_") else each).copy()
            )
        model.fit(data, LENGTHS)
    for each in names:
        if (name, each, options.get("covariance_type")) != ("GaussianHMM", "covars_", "spherical"):  # Theirs repeats.
            np.testing.assert_allclose(getattr(ours, each), getattr(theirs, each), atol=1e-7)
    np.testing.assert_allclose(ours.monitor_.history, theirs.monitor_.history, atol=1e-6)
    assert (ours.monitor_.converged, ours.n_features) == (theirs.monitor_.converged, theirs.n_features)
    for method in "score", "aic", "bic", "predict", "predict_proba":
        np.testing.assert_allclose(
            getattr(ours, method)(data, LENGTHS), getattr(theirs, method)(data, LENGTHS), atol=1e-6
        )
    for algorithm in "viterbi", "map":
        assert ours.decode(data, LENGTHS, algorithm)[0] == pytest.approx(
            theirs.decode(data, LENGTHS, algorithm)[0], abs=1e-6
        )
    np.testing.assert_allclose(ours.get_stationary_distribution(), theirs.get_stationary_distribution(), atol=1e-6)


@pytest.mark.parametrize("name", DATA)
def test_a_fit_from_its_own_start_samples_like_the_data(name):
    model = clone(getattr(layer, name)(3, random_state=1, n_iter=30)).fit(DATA[name])
    drawn, states = pickle.loads(pickle.dumps(model)).sample(20_000, currstate=2)
    assert (drawn.dtype.kind, states[0]) == (DATA[name].dtype.kind, 2)
    np.testing.assert_allclose(drawn.mean(axis=0), DATA[name].mean(axis=0), atol=0.3 * DATA[name].std())
    assert set(model.get_params()) == set(getattr(hmm, name)().get_params())


def test_moves_that_are_zero_stay_so():
    model = layer.GaussianHMM(3, init_params="mc", transmat_prior=2.0)
    model.startprob_, model.transmat_ = [1, 0, 0], [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]]
    assert (np.tril(model.fit(VECTORS).transmat_, -1) == 0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: layer.GaussianHMM().predict(VECTORS), "Call fit"),
        (lambda: layer.GaussianHMM().fit(VECTORS[:, 0]), "reshape"),
        (lambda: layer.GaussianHMM().fit(VECTORS, [3]), "add up to the 400"),
        (lambda: layer.GaussianHMM().fit(VECTORS * np.nan), "NaN"),
        (lambda: layer.GaussianHMM().fit(VECTORS).score(VECTORS[:, :1]), "takes 2"),
        (lambda: layer.GaussianHMM(covariance_type="round").fit(VECTORS), "Choose from"),
        (lambda: layer.CategoricalHMM(n_features=2).fit(DATA["CategoricalHMM"]), "from 0 to 1"),
        (lambda: layer.PoissonHMM().fit(VECTORS), "whole numbers"),
        (lambda: type("Own", (layer.GaussianHMM,), {"_do_mstep": None}), "would not call"),
    ],
)
def test_what_cannot_be_honoured_raises(call, message):
    with pytest.raises(SeqlabError, match=message):
        call()
