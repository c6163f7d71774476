from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from enumeration import marginals_of, moves_of, normalised, path_scores, random_lattice
from hypothesis import assume, given
from hypothesis import strategies as st

from seqlab.errors import NoPathError
from seqlab.lattice import inference
from seqlab.lattice.chain import Chain, Lattice, pad
from seqlab.lattice.local import normalise_locally
from seqlab.lattice.viterbi import viterbi

SHAPES = [(1, [3]), (2, [0, 1, 7]), (3, [4, 0, 2]), (8, [3]), (9, [2, 3]), (25, [2, 1]), (33, [2])]
lattices = st.builds(
    lambda seed, shape, **options: random_lattice(seed, *shape, **options),
    st.integers(0, 10_000),
    st.sampled_from(SHAPES),
    forbidden=st.sampled_from([0, 0.2, 0.5]),
    spread=st.sampled_from([0.1, 3, 500]),
    dtype=st.sampled_from([np.float32, np.float64]),
    order=st.sampled_from([1, 2]),
)


def enumerated(lattice):
    """For each sequence: its positions, and the score and probability of each path. Skips impossible lattices."""
    scored = [path_scores(lattice, s) for s in range(len(lattice.bounds) - 1)]
    assume(all(scored))
    spans = [slice(*pair) for pair in pairwise(lattice.bounds)]
    return [(span, scores, normalised(scores)[1]) for span, scores in zip(spans, scored, strict=True)]


@given(lattices)
def test_best_paths_equal_enumeration(engine, lattice):
    expected = enumerated(lattice)
    labels = inference.best_paths(lattice)
    for (span, scores, _), total in zip(expected, inference.path_scores(lattice, labels), strict=True):
        assert scores[tuple(labels[span])] == pytest.approx(max(scores.values()), rel=1e-5, abs=1e-4)
        assert total == pytest.approx(scores[tuple(labels[span])], rel=1e-10, abs=1e-10)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    "decode",
    [inference.best_paths, inference.marginals, inference.least_risk_paths, lambda x: inference.n_best_paths(x, 2)],
)
def test_no_path_is_invented(order, decode):
    lattice = random_lattice(0, 3, [2, 3], order=order)
    lattice.scores[3] = -np.inf
    assert inference.posterior(lattice).log_totals[1] == -np.inf
    with pytest.raises(NoPathError, match="Sequence 1 "):
        decode(lattice)


@given(lattices)
def test_posterior_equals_enumeration(lattice):
    n_labels = lattice.chain.n_labels
    result = inference.posterior(lattice, count_moves=True)
    move_counts = np.zeros_like(result.move_counts)
    for s, (first, last) in enumerate(pairwise(lattice.bounds)):
        log_total, probabilities = normalised(path_scores(lattice, s))
        marginals = marginals_of(probabilities, last - first, n_labels)
        assert result.log_totals[s] == pytest.approx(log_total, rel=1e-10, abs=1e-10)
        np.testing.assert_allclose(result.marginals[first:last, :n_labels], marginals, rtol=0, atol=1e-10)
        for path, probability in probabilities.items():
            for move in moves_of(lattice.chain, path) if path else ():
                move_counts[move] += probability
    np.testing.assert_allclose(result.move_counts, move_counts, rtol=0, atol=1e-10)


@given(lattices, st.sampled_from([1, 5, 1000]))
def test_n_best_equal_enumeration(lattice, n):
    expected = enumerated(lattice)
    labels, chances = inference.n_best_paths(lattice, n)
    for (span, scores, probabilities), row in zip(expected, chances, strict=True):
        paths = [tuple(path) for path in labels[row >= 0, span]]
        assert len(set(paths)) == min(n, len(scores))
        assert [scores[path] for path in paths] == pytest.approx(sorted(scores.values(), reverse=True)[:n], abs=1e-9)
        assert row[row >= 0] == pytest.approx([probabilities[path] for path in paths], abs=1e-9)


@given(lattices, st.booleans())
def test_least_risk_equals_enumeration(lattice, with_costs):
    n, expected = lattice.chain.n_labels, enumerated(lattice)
    costs = np.random.default_rng(0).random((n, n)) if with_costs else 1 - np.eye(n)
    labels = inference.least_risk_paths(lattice, costs if with_costs else None)
    for span, _, probabilities in expected:
        risks = marginals_of(probabilities, span.stop - span.start, n) @ costs
        totals = {path: risks[range(len(path)), path].sum() for path in probabilities}
        assert totals[tuple(labels[span])] == pytest.approx(min(totals.values()), abs=1e-9)


@given(lattices)
def test_span_probabilities_equal_enumeration(lattice):
    span, _, probabilities = enumerated(lattice)[-1]
    for path in sorted(probabilities, key=probabilities.get)[-3:]:
        for first, last in combinations(range(len(path) + 1), 2):
            arrays = np.array([span.start + first]), np.array([0, last - first]), np.int32(path[first:last])
            expected = sum(chance for other, chance in probabilities.items() if other[first:last] == path[first:last])
            assert inference.span_probabilities(lattice, *arrays)[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("order", [1, 2])
def test_samples_follow_the_posterior(order):
    lattice = random_lattice(5, 3, [3], forbidden=0.1, spread=0.7, order=order)
    probabilities = normalised(path_scores(lattice, 0))[1]
    counts = Counter(map(tuple, inference.sample_paths(lattice, 40_000, np.random.default_rng(0)).tolist()))
    assert counts.keys() <= probabilities.keys()
    assert {path: counts[path] / 40_000 for path in probabilities} == pytest.approx(probabilities, abs=0.01)


def test_pruning_never_loses_the_only_path():
    lattice = random_lattice(0, 3, [2], order=2)
    lattice.scores[:, :3] = [50, 0, -np.inf]
    banned = np.zeros((4, 4), bool)
    banned[0] = banned[:, 0] = True
    chain = replace(lattice.chain, beam=5.0, most=1).without(banned)
    assert inference.best_paths(lattice._replace(chain=chain)).tolist() == [1, 1]


@pytest.mark.parametrize("spread", [2, 500])
def test_local_normalisation_equals_a_product_of_softmaxes(engine, spread):
    lattice = random_lattice(0, 3, [4], spread=spread, dtype=np.float32)
    lattice.chain.moves[-1, :3], lattice.chain.moves[0, 1] = 0, -np.inf
    scores, moves = lattice.scores[:, :3].astype(float), lattice.chain.moves[:, :3].astype(float)
    for path, score in path_scores(normalise_locally(lattice), 0).items():
        rows = scores + moves[[3, *path[:-1]]]
        expected = (rows[range(4), path] - np.logaddexp.reduce(rows, axis=1)).sum()
        assert score == pytest.approx(expected, abs=spread * 1e-5)


def test_forbidden_labels_have_marginals_of_exactly_zero():
    moves = np.zeros((4, 2))
    moves[[0, 2], 1] = -np.inf
    posterior = inference.posterior(Lattice(pad(np.tile([0.0, 50.0], (3, 1))), np.array([0, 3]), Chain(moves)))
    assert posterior.marginals[:, :2].tolist() == [[1, 0]] * 3


def test_a_path_that_underflows_from_both_ends_still_wins():
    moves = np.zeros((4, 2))
    moves[0, 1] = moves[1, 0] = -np.inf
    scores = np.repeat([[0.0, -10], [-10, 0], [0, -10]], [100, 500, 100], axis=0)
    posterior = inference.posterior(Lattice(pad(scores), np.array([0, 700]), Chain(moves)))
    assert posterior.log_totals[0] == pytest.approx(-2000, abs=1e-8)
    np.testing.assert_allclose(posterior.marginals[:, 1], 1, rtol=0, atol=1e-10)


def test_five_million_positions_neither_underflow_nor_drift():
    # With equal moves the positions are independent, so the answers are known.
    scores = np.random.default_rng(0).normal(-20, 1, (5_000_000, 3)).astype(np.float32)
    lattice = Lattice(pad(scores), np.array([0, len(scores)]), Chain(np.zeros((5, 3), np.float32)))
    labels, totals = viterbi(lattice)
    assert (labels == scores.argmax(axis=1)).all()
    assert totals[0] == pytest.approx(scores.max(axis=1).sum(dtype=float), rel=1e-12)
    weights = np.exp(scores.astype(float))
    posterior = inference.posterior(lattice)
    assert posterior.log_totals[0] == pytest.approx(np.log(weights.sum(axis=1)).sum(), rel=1e-11)
    assert np.abs(posterior.marginals[:, :3] - weights / weights.sum(axis=1, keepdims=True)).max() < 1e-11


def test_more_labels_than_a_byte_holds():
    lattice = random_lattice(1, 300, [2])
    lattice.scores[:, 280:300] += 20
    scored = path_scores(lattice, 0)
    assert tuple(viterbi(lattice).labels) == max(scored, key=scored.get)
    assert inference.posterior(lattice).log_totals[0] == pytest.approx(normalised(scored)[0], rel=1e-10)
