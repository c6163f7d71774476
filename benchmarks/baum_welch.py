"""Baum-Welch and Viterbi beside hmmlearn's faster `scaling` mode, from the same start, on one thread."""

import logging

import numpy as np
from hmmlearn.hmm import CategoricalHMM, GaussianHMM

import seqlab
from benchmarks.measure import race, speedup

ITERATIONS, LENGTH, SYMBOLS, DIMENSIONS = 10, 100, 50, 4


def run():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    yield "Emissions", "States", "Baum-Welch", "Viterbi", "Relative difference in log-likelihood"
    for kind in ("categorical", "Gaussian"):
        for n_states, count in [(4, 2000), (17, 1000), (64, 200)]:
            yield kind, str(n_states), *compare(kind, n_states, count)


def compare(kind, n_states, count):
    random = np.random.default_rng(0)
    start, moves = random.dirichlet(np.ones(n_states)), random.dirichlet(np.ones(n_states), n_states)
    options = {"n_iter": ITERATIONS, "tol": -np.inf, "init_params": "", "implementation": "scaling"}
    if kind == "categorical":
        emissions = random.dirichlet(np.ones(SYMBOLS), n_states)
        data, parameters = random.integers(SYMBOLS, size=(count * LENGTH, 1)), {"emissionprob_": emissions}
    else:
        data, means = random.normal(size=(count * LENGTH, DIMENSIONS)), random.normal(size=(n_states, DIMENSIONS))
        emissions = seqlab.emissions.Gaussian.of(means, np.ones_like(means))
        parameters = {"means_": means, "covars_": np.ones_like(means)}
    sequences, lengths = np.split(data, count), [LENGTH] * count

    def ours():
        return seqlab.HMM.from_parameters(start, moves, emissions, max_iter=ITERATIONS, tol=0, threads=1).fit(sequences)

    def theirs():
        peer = (
            CategoricalHMM(n_states, **options)
            if kind == "categorical"
            else GaussianHMM(n_states, covars_prior=0, **options)
        )
        for name, value in {"startprob_": start, "transmat_": moves, **parameters}.items():
            setattr(peer, name, value.copy())
        return peer.fit(data, lengths)

    model, peer = ours(), theirs()
    decoding = race(lambda: model.predict(sequences), lambda: peer.predict(data, lengths))
    difference = abs(model.log_prob(sequences).sum() / peer.score(data, lengths) - 1)
    return speedup(*race(ours, theirs, rounds=3)), speedup(*decoding), f"{difference:.0e}"
