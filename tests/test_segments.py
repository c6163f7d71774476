from itertools import combinations, pairwise, product

import numpy as np
import pytest
from enumeration import normalised

from seqlab.lattice.segments import FORBIDDEN, Joins, Segments, best_segments, segment_posterior, shortfalls

COLUMNS, N_ROWS = 6, 3


def random_problem(seed):
    random = np.random.default_rng(seed)
    count, n_kinds, n_tails = random.integers(0, 10), random.integers(1, 4), random.integers(1, 3)
    ends = random.integers(5, 30, count)
    kinds = random.integers(n_kinds, size=(2, count))
    segments = Segments(ends - random.integers(1, 6, count), ends, *kinds, random.normal(1, 2, count))
    near, tails = random.normal(size=(N_ROWS, COLUMNS)), random.normal(size=(N_ROWS, n_tails))
    near[random.random(near.shape) < 0.15] = -np.inf
    rows = random.integers(FORBIDDEN, N_ROWS, (n_kinds, n_kinds))
    overlap = 2 * (seed % 2)
    return segments, Joins(rows, near, tails, random.random(n_tails) / 4, overlap, *random.normal(size=(2, n_kinds)))


def ways_to_join(i, j, segments, joins):
    """Each as the table, the place in it and the score."""
    starts, ends, entries, exits, _ = segments
    row, column = joins.rows[exits[i], entries[j]], starts[j] - ends[i] + joins.overlap
    if row == FORBIDDEN or column < 0 or starts[i] >= starts[j] or ends[i] >= ends[j]:
        return []
    if column < COLUMNS:
        return [("near", (row, column), joins.near[row, column])]
    return [("tails", (row, k), joins.tails[row, k] - rate * (column - COLUMNS)) for k, rate in enumerate(joins.decays)]


def every_path(segments, joins):
    scored, order = {((), ()): 0.0}, np.argsort(segments.starts).tolist()
    for path in (path for size in range(len(order)) for path in combinations(order, size + 1)):
        edges = joins.opening[segments.entries[path[0]]] + joins.closing[segments.exits[path[-1]]]
        for ways in product(*(ways_to_join(i, j, segments, joins) for i, j in pairwise(path))):
            scored[path, ways] = segments.scores[list(path)].sum() + sum(way[2] for way in ways) + edges
    return scored


@pytest.mark.parametrize("seed", range(100))
def test_against_enumeration(seed):
    segments, joins = random_problem(seed)
    scored = every_path(segments, joins)
    log_total, chances = normalised(scored)
    marginals = np.zeros(len(segments.starts))
    counts = {"near": np.zeros_like(joins.near), "tails": np.zeros_like(joins.tails)}
    for (path, ways), chance in chances.items():
        marginals[list(path)] += chance
        for table, place, _ in ways:
            counts[table][place] += chance
    for count_joins in False, True:
        result = segment_posterior(segments, joins, count_joins)
        assert result.log_total == pytest.approx(log_total)
        np.testing.assert_allclose(result.marginals, marginals, atol=1e-9)
    for table, expected in counts.items():
        np.testing.assert_allclose(getattr(result.join_counts, table), expected, atol=1e-9)
    best = best_segments(segments, joins)
    assert tuple(best) == max(scored, key=scored.get)[0]
    through = [max((s for (path, _), s in scored.items() if k in path), default=-np.inf) for k in range(len(marginals))]
    np.testing.assert_allclose(shortfalls(segments, joins), max(scored.values()) - np.array(through), atol=1e-9)


def test_a_join_sums_its_tails():
    segments, joins = random_problem(3)
    for i, j in product(range(len(segments.starts)), repeat=2):
        if ways := ways_to_join(i, j, segments, joins):
            [score] = joins.scores(np.array([ways[0][1][0]]), segments.starts[[j]] - segments.ends[[i]])
            assert score == pytest.approx(np.logaddexp.reduce([way[2] for way in ways]))
