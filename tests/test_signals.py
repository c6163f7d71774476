"""HMMs on counts and signals: emissions, starts, variational Bayes and the number of states."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy import special, stats

import seqlab
from seqlab import HMM
from seqlab.emissions import Bernoulli, Categorical, Gaussian, KernelDensity, NegativeBinomial, Poisson, Regression

RANDOM = np.random.default_rng(0)
STATES = np.repeat(RANDOM.integers(3, size=60), 50)
MARKS = np.array([[0.9, 0.1, 0.1, 0.8], [0.1, 0.9, 0.1, 0.2], [0.05, 0.1, 0.9, 0.7]])
INPUTS = RANDOM.normal(size=len(STATES))
DATA = {
    "poisson": RANDOM.poisson(250 * (1 + STATES)),
    "negative-binomial": RANDOM.negative_binomial(8, 8 / (8 + 5 * 4.0**STATES)),
    "bernoulli": RANDOM.random((len(STATES), 4)) < MARKS[STATES],
    "gaussian": RANDOM.normal(3 * STATES[:, None], 1, (len(STATES), 2)),
    "kernel-density": 4 * STATES + RANDOM.exponential(size=len(STATES)),
}


def accuracy(model, sequence, states=STATES):
    [path] = model.paths([sequence])
    return max((np.array(order)[path] == states).mean() for order in permutations(range(len(model.classes_))))


def objectives(model):
    return np.array([record["objective"] for record in model.history_])


@pytest.mark.parametrize("kind", DATA)
def test_each_kind_finds_the_states_samples_and_is_saved(kind, tmp_path):
    data = DATA[kind]
    model = HMM(n_states=3, emissions=kind).fit([data])
    assert accuracy(model, data) > 0.98
    assert kind == "kernel-density" or np.diff(objectives(model)).min() > -1e-6
    [drawn], [labels] = model.sample(1, 30_000, seed=0, labels=True)
    means = [drawn[np.array(labels) == label].mean(axis=0) for label in model.classes_]
    np.testing.assert_allclose(means, model.emissions_.means, rtol=0.03, atol=0.05)
    model.save(tmp_path / "model")
    assert seqlab.load(tmp_path / "model").log_prob([data]) == model.log_prob([data])
    gappy = np.where(RANDOM.random(data.shape) < 0.2, np.nan, data)
    assert accuracy(HMM(n_states=3, emissions=kind).fit([gappy]), gappy) > 0.97
    assert model.log_prob([np.full(data[:4].shape, np.nan)]) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("emissions", "reference"),
    [
        (Poisson.of([[2.5, 40]]), stats.poisson([2.5, 40])),
        (NegativeBinomial.of([[2.5, 40]], [[0.5, 0.1]]), stats.nbinom([2, 10], [2 / 4.5, 10 / 50])),
        (Bernoulli.of([[0.2, 0.7]]), stats.bernoulli([0.2, 0.7])),
    ],
)
def test_probabilities_against_scipy(emissions, reference):
    rows = reference.rvs((50, 2), random_state=0).astype(float)
    rows[::7, 1] = np.nan
    [total] = HMM.from_parameters([1], [[1]], emissions).log_prob([rows])
    assert total == pytest.approx(np.nansum(reference.logpmf(rows)), abs=1e-8)


def test_the_negative_binomial_is_the_likeliest():
    counts = DATA["negative-binomial"][STATES == 1]
    fitted = HMM(n_states=1, emissions="negative-binomial").fit([counts]).emissions_
    [[mean]], [[size]] = fitted.means, 1 / fitted.dispersions
    totals = [stats.nbinom.logpmf(counts, size * k, size * k / (size * k + mean)).sum() for k in (0.99, 1, 1.01)]
    assert (mean, np.argmax(totals)) == (pytest.approx(counts.mean()), 1)


def test_a_kernel_density_integrates_to_one():
    model = HMM(n_states=1, emissions=KernelDensity(bandwidth=0.3)).fit([DATA["kernel-density"]])
    grid = np.linspace(-20, 40, 3000)
    densities = np.exp(model.log_prob(list(grid[:, None])))
    assert np.trapezoid(densities, grid) == pytest.approx(1, abs=2e-3)
    exact = stats.norm.pdf(grid[:, None], DATA["kernel-density"], 0.3).mean(axis=1)
    np.testing.assert_allclose(densities, exact, atol=3e-3)


def test_a_regression_on_inputs(tmp_path):
    rows = np.column_stack([INPUTS + 50, np.array([2, -2, 0])[STATES] * INPUTS + RANDOM.normal(7, 0.3, len(STATES))])
    HMM(n_states=3, emissions=Regression(inputs=1)).fit([rows]).save(tmp_path / "model")
    model = seqlab.load(tmp_path / "model")
    assert accuracy(model, rows) > 0.98
    np.testing.assert_allclose(np.sort(model.emissions_.coefficients.ravel()), [-2, 0, 2], atol=0.05)
    one = HMM(n_states=1, emissions=Regression(inputs=1)).fit([rows]).emissions_
    np.testing.assert_allclose([one.coefficients.item(), one.intercepts.item()], np.polyfit(*rows.T, 1), rtol=1e-6)


def test_a_regression_on_earlier_observations():
    states, values = STATES % 2, [0.0]
    for state in states[1:]:
        values.append([0.9, -0.6][state] * values[-1] + RANDOM.normal())
    model = HMM(n_states=2, emissions="regression").fit([values])
    assert accuracy(model, values, states) > 0.96
    again = HMM(n_states=2, emissions="regression").fit(model.sample(2, 3000, seed=0))
    np.testing.assert_allclose(np.sort(again.emissions_.coefficients.ravel()), [-0.6, 0.9], atol=0.07)


@pytest.mark.parametrize(
    ("sequence", "kind"),
    [
        (DATA["poisson"], "negative-binomial"),
        (DATA["poisson"].tolist(), "negative-binomial"),
        (RANDOM.permutation(DATA["poisson"]), "negative-binomial"),
        (DATA["negative-binomial"], "negative-binomial"),
        (DATA["bernoulli"], "bernoulli"),
        (DATA["bernoulli"].astype(float), "bernoulli"),
        (DATA["gaussian"], "gaussian"),
        (RANDOM.normal(500 + 9 * STATES, 3).round().astype(int), "gaussian"),
        (RANDOM.integers(1, 7, 3000), "categorical"),
        (RANDOM.integers(50, size=3000), "categorical"),
        (RANDOM.zipf(1.3, 3000) % 500, "categorical"),
        (RANDOM.permutation(500)[RANDOM.zipf(1.3, 3000) % 500], "categorical"),
    ],
)
def test_fault_56_the_default_suits_the_numbers(sequence, kind):
    assert HMM(n_states=3, max_iter=1).fit([sequence]).emissions_.kind == kind


@pytest.mark.parametrize("kind", ["poisson", "bernoulli"])
def test_fault_56_counts_and_marks_by_default(kind):
    assert accuracy(HMM(n_states=3).fit([DATA[kind]]), DATA[kind]) > 0.985


def test_fault_55_an_array_of_observations_says_how():
    column = DATA["gaussian"][:, :1]
    for call in HMM(n_states=2).fit, HMM(n_states=2).fit([column]).predict:
        with pytest.raises(seqlab.SeqlabError, match=r"Give \[X\] for one"):
            call(column)


def test_fault_57_dna_in_any_case_with_n():
    model = HMM.from_parameters(
        [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.4, 0.1, 0.1, 0.4], [0.1, 0.4, 0.4, 0.1]], symbols="ACGT"
    )
    assert model.predict(["atatgcgcgc"]) == model.predict(["ATATGCGCGC"])
    assert model.log_prob(["AnT"]) == pytest.approx(special.logsumexp(model.log_prob([f"A{b}T" for b in "ACGT"])))
    assert HMM(n_states=2).fit(["ACGTacgtNNACGT" * 5]).emissions_.symbols == list("ACGT")


@pytest.mark.parametrize("seed", range(4))
def test_fault_58_two_lasting_states(seed):
    random = np.random.default_rng(seed)
    states = np.repeat(np.arange(20) % 2, np.tile([4000, 800], 10))
    shares = np.array([[0.28, 0.22, 0.22, 0.28], [0.19, 0.31, 0.31, 0.19]])[states].cumsum(axis=1)
    letters = "".join(np.array(list("ACGT"))[(random.random((len(states), 1)) > shares[:, :3]).sum(axis=1)])
    assert accuracy(HMM(n_states=2, seed=seed).fit([letters]), letters, states) > 0.96


@pytest.mark.parametrize(
    ("emissions", "data"),
    [
        (Poisson(), DATA["poisson"]),
        (Bernoulli(), DATA["bernoulli"]),
        (Gaussian(), DATA["gaussian"]),
        (Gaussian(covariance="full"), DATA["gaussian"]),
        (Categorical(), (DATA["bernoulli"] @ [1, 2, 4, 8])),
    ],
)
def test_the_variational_bound_rises(emissions, data):
    model = HMM(n_states=3, emissions=emissions, variational=True, max_iter=30).fit([data])
    assert np.diff(objectives(model)).min() > -1e-6
    assert accuracy(model, data) > 0.97


def test_with_one_state_the_bound_is_the_evidence():
    def bound(emissions, data):
        return objectives(HMM(n_states=1, emissions=emissions, variational=True).fit([data]))[-1]

    marks = [True] * 7 + [False] * 3
    assert bound(Bernoulli(), marks) == pytest.approx(special.betaln(8, 4))
    counts = np.array([3, 0, 4, 9])
    each = [stats.nbinom.logpmf(x, counts.mean() + counts[:k].sum(), (k + 1) / (k + 2)) for k, x in enumerate(counts)]
    assert bound(Poisson(), counts) == pytest.approx(sum(each), abs=1e-4)
    rows = DATA["gaussian"][40:60]
    scatter, mean, total = 2 * np.diag(rows.var(axis=0)), rows.mean(axis=0), 0
    for k, row in enumerate(rows):  # The product of Student's predictive densities.
        weight = 0.01 + k
        total += stats.multivariate_t.logpdf(row, mean, scatter * (weight + 1) / weight / (k + 1), df=k + 1)
        scatter, mean = (
            scatter + weight / (weight + 1) * np.outer(row - mean, row - mean),
            mean + (row - mean) / (weight + 1),
        )
    assert bound(Gaussian(covariance="full"), rows) == pytest.approx(total)


def test_the_variational_bound_is_below_the_evidence():
    marks, evidences = [True, True, False, False, True], []
    for path in product(range(2), repeat=len(marks)):
        moves, seen = np.zeros((3, 2)), np.zeros((2, 2))
        np.add.at(moves, ((2, *path[:-1]), path), 1)
        np.add.at(seen, (path, np.array(marks, int)), 1)
        evidences.append(
            (special.betaln(*(moves + 0.5).T) - special.betaln(0.5, 0.5)).sum() + special.betaln(*(seen + 1).T).sum()
        )
    bound = objectives(HMM(n_states=2, variational=True).fit([marks]))[-1]
    assert max(evidences) - 1 < bound < special.logsumexp(evidences)


@pytest.mark.parametrize("criterion", ["aic", "bic", "held_out"])
def test_choosing_the_number_of_states(criterion):
    choice = seqlab.choose_states([DATA["gaussian"]], [2, 3], criterion)
    assert (choice.model.n_states, choice.trials[1].n_parameters) == (3, 2 + 6 + 12)
    assert "Chosen: 3 states." in repr(choice)
