from itertools import combinations, pairwise

import numpy as np
import pytest
from enumeration import normalised

from seqlab.lattice.segments import Joins, Segments, best_segments, segment_posterior

OVERLAP, COLUMNS = 2, 7


def random_problem(seed):
    random = np.random.default_rng(seed)
    count, n_kinds = random.integers(0, 10), random.integers(1, 4)
    ends = np.sort(random.integers(5, 40, count))
    segments = Segments(
        ends - random.integers(1, 6, count), ends, random.integers(n_kinds, size=count), random.normal(1, 2, count)
    )
    scores = random.normal(size=(n_kinds, n_kinds, COLUMNS))
    scores[random.random(scores.shape) < 0.15] = -np.inf
    return segments, Joins(scores, OVERLAP, *random.normal(size=(2, n_kinds)))


def joins_on(path, segments):
    starts, ends, kinds, _ = segments
    return [(kinds[i], kinds[j], min(COLUMNS - 1, starts[j] - ends[i] + OVERLAP)) for i, j in pairwise(path)]


def every_path(segments, joins):
    starts, ends, kinds, scores = segments
    scored = {(): 0.0}
    for path in (path for size in range(len(starts)) for path in combinations(range(len(starts)), size + 1)):
        if all(
            starts[i] < starts[j] and ends[i] < ends[j] <= ends[j] + starts[j] - ends[i] + OVERLAP
            for i, j in pairwise(path)
        ):
            edges = joins.opening[kinds[path[0]]] + joins.closing[kinds[path[-1]]]
            scored[path] = scores[list(path)].sum() + sum(joins.scores[k] for k in joins_on(path, segments)) + edges
    return scored


@pytest.mark.parametrize("seed", range(60))
def test_against_enumeration(seed):
    segments, joins = random_problem(seed)
    scored = every_path(segments, joins)
    log_total, chances = normalised(scored)
    marginals, counts = np.zeros(len(segments.starts)), np.zeros_like(joins.scores)
    for path, chance in chances.items():
        marginals[list(path)] += chance
        for join in joins_on(path, segments):
            counts[join] += chance
    result = segment_posterior(segments, joins, count_joins=True)
    assert result.log_total == pytest.approx(log_total)
    np.testing.assert_allclose(result.marginals, marginals, atol=1e-9)
    np.testing.assert_allclose(result.join_counts[..., :-1], counts[..., :-1], atol=1e-9)
    assert tuple(best_segments(segments, joins)) == max(scored, key=scored.get)
