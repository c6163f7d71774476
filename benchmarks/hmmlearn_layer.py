"""hmmlearn's programs through seqlab's layer, beside its faster `scaling` mode, from the same start."""

import logging

import numpy as np
from hmmlearn import hmm

from benchmarks.measure import race, speedup
from seqlab.integrations import hmmlearn as layer

KINDS = "CategoricalHMM", "GaussianHMM", "GaussianHMM full", "GMMHMM", "MultinomialHMM", "PoissonHMM"
SHAPES = [(4, [100_000]), (4, [100] * 500), (17, [30_000]), (4, [200])]  # The states, and the lengths.


def run():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    yield "Model", "4 states", "4 states, 500 sequences", "17 states", "200 observations"
    for kind in KINDS:
        yield kind, *(compare(kind, *shape) for shape in SHAPES)


def made(module, kind, n_states):
    random, (name, _, covariance) = np.random.default_rng(0), kind.partition(" ")
    own = {
        "CategoricalHMM": {"emissionprob_": random.dirichlet(np.ones(20), n_states)},
        "GaussianHMM": {"means_": random.normal(size=(n_states, 3)), "covars_": np.ones((n_states, 3))},
        "GaussianHMM full": {"means_": random.normal(size=(n_states, 3)), "covars_": np.stack([np.eye(3)] * n_states)},
        "GMMHMM": {
            "n_mix": 2,
            "weights_": np.full((n_states, 2), 0.5),
            "means_": random.normal(size=(n_states, 2, 3)),
            "covars_": np.ones((n_states, 2, 3)),
        },
        "MultinomialHMM": {"emissionprob_": random.dirichlet(np.ones(5), n_states), "n_trials": 8},
        "PoissonHMM": {"lambdas_": random.gamma(5, 2, (n_states, 2))},
    }[kind]
    own |= {"covariance_type": covariance} if covariance else {}
    model = getattr(module, name)(n_states, n_iter=5, tol=-np.inf, init_params="", implementation="scaling")
    moves = (random.dirichlet(np.ones(n_states), n_states) + np.eye(n_states)) / 2
    for attribute, value in reversed({"startprob_": moves[0], "transmat_": moves, **own}.items()):
        setattr(model, attribute, value)
    return model


def compare(kind, n_states, lengths):
    """Fitting, and then decoding."""
    data = made(layer, kind, n_states).sample(sum(lengths), random_state=0)[0]
    fits = [lambda module=module: made(module, kind, n_states).fit(data, lengths) for module in (layer, hmm)]
    rounds = 3 if len(data) > 200 else 15
    decodes = [lambda model=fit(): model.predict(data, lengths) for fit in fits]  # noqa: B008
    return f"{speedup(*race(*fits, rounds))}, {speedup(*race(*decodes, 2 * rounds + 1))}"
