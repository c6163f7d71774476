from itertools import pairwise

import numpy as np
import pytest
from enumeration import marginals_of, normalised, path_scores, random_lattice
from hypothesis import given
from hypothesis import strategies as st

from seqlab.errors import NoPathError
from seqlab.lattice.chain import Chain, Lattice, pad
from seqlab.lattice.forward_backward import forward_backward
from seqlab.lattice.viterbi import viterbi

SHAPES = [(1, [3]), (2, [0, 1, 7]), (3, [4, 0, 2]), (8, [3]), (9, [2, 3]), (25, [2, 1]), (33, [2])]
lattices = st.builds(
    lambda seed, shape, **options: random_lattice(seed, *shape, **options),
    st.integers(0, 10_000),
    st.sampled_from(SHAPES),
    forbidden=st.sampled_from([0, 0.2, 0.5]),
    spread=st.sampled_from([0.1, 3, 500]),
    dtype=st.sampled_from([np.float32, np.float64]),
)


@given(lattices)
def test_viterbi_equals_enumeration(engine, lattice):
    scored = [path_scores(lattice, s) for s in range(len(lattice.bounds) - 1)]
    if not all(scored):
        with pytest.raises(NoPathError, match=f"Sequence {scored.index({})} "):
            viterbi(lattice)
        return
    labels, totals = viterbi(lattice)
    for s, (first, last) in enumerate(pairwise(lattice.bounds)):
        best = pytest.approx(max(scored[s].values()), rel=1e-5, abs=1e-4)
        assert scored[s][tuple(labels[first:last])] == best
        assert totals[s] == best


@given(lattices)
def test_forward_backward_equals_enumeration(lattice):
    n_labels = lattice.chain.n_labels
    posterior = forward_backward(lattice)
    move_counts = np.zeros((n_labels, n_labels))
    for s, (first, last) in enumerate(pairwise(lattice.bounds)):
        log_total, probabilities = normalised(path_scores(lattice, s))
        marginals = marginals_of(probabilities, last - first, n_labels)
        assert posterior.log_totals[s] == pytest.approx(log_total, rel=1e-10, abs=1e-10)
        np.testing.assert_allclose(posterior.marginals[first:last, :n_labels], marginals, rtol=0, atol=1e-10)
        for path, probability in probabilities.items():
            for move in pairwise(path):
                move_counts[move] += probability
    np.testing.assert_allclose(posterior.move_counts, move_counts, rtol=0, atol=1e-10)


def test_forbidden_labels_have_marginals_of_exactly_zero():
    moves = np.zeros((4, 2))
    moves[[0, 2], 1] = -np.inf
    posterior = forward_backward(Lattice(pad(np.tile([0.0, 50.0], (3, 1))), np.array([0, 3]), Chain(moves)))
    assert posterior.marginals[:, :2].tolist() == [[1, 0]] * 3


def test_a_path_that_underflows_from_both_ends_still_wins():
    moves = np.zeros((4, 2))
    moves[0, 1] = moves[1, 0] = -np.inf
    scores = np.repeat([[0.0, -10], [-10, 0], [0, -10]], [100, 500, 100], axis=0)
    posterior = forward_backward(Lattice(pad(scores), np.array([0, 700]), Chain(moves)))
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
    posterior = forward_backward(lattice)
    assert posterior.log_totals[0] == pytest.approx(np.log(weights.sum(axis=1)).sum(), rel=1e-11)
    assert np.abs(posterior.marginals[:, :3] - weights / weights.sum(axis=1, keepdims=True)).max() < 1e-11


def test_more_labels_than_a_byte_holds():
    lattice = random_lattice(1, 300, [2])
    lattice.scores[:, 280:300] += 20
    scored = path_scores(lattice, 0)
    assert tuple(viterbi(lattice).labels) == max(scored, key=scored.get)
    assert forward_backward(lattice).log_totals[0] == pytest.approx(normalised(scored)[0], rel=1e-10)
