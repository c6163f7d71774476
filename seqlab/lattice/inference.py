"""Every question that can be asked of a lattice, each sent to the dense kernels or to the trellis.

A chain with durations is first unfolded, and the answer folded again.
"""

import math
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, owners, ranges
from seqlab.errors import NoPathError
from seqlab.lattice import walks
from seqlab.lattice.chain import MOST_PAIRS, Chain, Lattice, PairChain, pad
from seqlab.lattice.forward_backward import NEGLIGIBLE, Posterior, forward_backward
from seqlab.lattice.pairs import pair_posterior
from seqlab.lattice.runs import run_probabilities
from seqlab.lattice.timed import TimedChain
from seqlab.lattice.trellis import Trellis
from seqlab.lattice.viterbi import viterbi

MOST_CANDIDATES = 64  # At one position of a trellis.
FEW_LABELS = 10  # With more, a trellis of all their pairs is slow, so sums over the pairs prune it first.
_LIKELY = 1e-4  # A first search for the best paths tries the labels with such a probability.


class RankedPaths(NamedTuple):
    labels: Array  # (n, positions)
    probabilities: Array  # (sequences, n); NaN past a sequence's last path


def require_paths(log_totals: Array) -> None:
    if log_totals.min(initial=0) == -np.inf:
        raise NoPathError(int(log_totals.argmin()))


def _has_many_pairs(lattice: Lattice) -> bool:
    chain = lattice.chain
    if not isinstance(chain, PairChain) or chain.most or chain.n_labels <= FEW_LABELS:
        return False
    return bool(np.diff(lattice.bounds).max(initial=0) * chain.n_labels**2 <= MOST_PAIRS)


def best_paths(lattice: Lattice) -> Array:
    if isinstance(lattice.chain, Chain):
        return viterbi(lattice).labels
    if isinstance(lattice.chain, TimedChain):
        return lattice.chain.labels.take(best_paths(lattice.chain.unfolded(lattice)))
    return n_best_paths(lattice, 1).labels[0] if _has_many_pairs(lattice) else _best_pair_paths(lattice, lattice.chain)


def _best_pair_paths(lattice: Lattice, chain: PairChain) -> Array:
    trellis = Trellis.of(lattice, True, chain.beam, chain.most)
    require_paths(trellis.totals)
    path = np.empty(len(lattice.scores), np.int32)
    walks.walk_best(path, trellis)
    return path


def posterior(lattice: Lattice, count_moves: bool = False) -> Posterior:
    """Exact, unless the chain is pruned. A sequence without a path has a log total of -inf."""
    scores, bounds, chain = lattice
    if isinstance(chain, TimedChain):
        log_totals, chances, moves = posterior(chain.unfolded(lattice), count_moves)
        chances = np.maximum(pad(chain.folded(chances[:, : len(chain.labels)], 1)), 0)
        return Posterior(log_totals, chances, chain.folded(chain.folded(moves, 0), 1) if count_moves else moves)
    if isinstance(chain, Chain):
        result, doubtful = forward_backward(lattice, count_moves)
    elif _has_many_pairs(lattice) and not count_moves:
        result, doubtful = pair_posterior(lattice)
    else:
        trellis = Trellis.of(lattice, False, 2 * chain.beam, chain.most)
        return _spread(trellis, scores.shape[1], count_moves)[0]
    for s in doubtful.nonzero()[0]:
        positions = slice(bounds[s], bounds[s + 1])
        trellis = Trellis.of(Lattice(scores[positions], bounds[s : s + 2] - bounds[s], chain), False)
        log_totals, result.marginals[positions], move_counts = _spread(trellis, scores.shape[1], count_moves)[0]
        result.log_totals[s] = log_totals[0]
        if count_moves:
            result.move_counts[:] += move_counts
    return result


def marginals(lattice: Lattice) -> Array:
    result = posterior(lattice)
    require_paths(result.log_totals)
    return result.marginals[:, : lattice.chain.n_labels]


def _spread(trellis: Trellis, width: int, count_moves: bool) -> tuple[Posterior, Array]:
    n_rows, n_labels = trellis.moves.shape
    masses, counts = np.zeros(len(trellis.ahead)), np.zeros((n_rows * count_moves, n_labels + 1))
    result = Posterior(trellis.totals, np.zeros((len(trellis.offsets) - 1, width)), counts)
    walks.spread_mass(masses, result.marginals, counts, trellis)
    return result, masses


def _trellis(lattice: Lattice, best: bool) -> Trellis:
    """Pruned so lightly that sums and runners-up hardly change."""
    scores, _, chain = lattice
    if isinstance(chain, PairChain) and not _has_many_pairs(lattice):
        return Trellis.of(lattice, best, 2 * chain.beam, chain.most)
    if not best or chain.n_labels > MOST_CANDIDATES:
        chances = posterior(lattice).marginals
        least = np.full((len(chances), 1), 0 if best else NEGLIGIBLE)
        if chain.n_labels > MOST_CANDIDATES:
            least = np.maximum(least, np.partition(chances, -MOST_CANDIDATES)[:, -MOST_CANDIDATES, None])
        lattice = lattice._replace(scores=np.where(chances >= least, scores, -np.inf))
    return Trellis.of(lattice, best)


def least_risk_paths(lattice: Lattice, costs: Array | None = None) -> Array:
    """The possible paths of least expected cost; `costs[true, chosen]`. Without costs, the most labels right."""
    chances = marginals(lattice)
    gains = chances if costs is None else -(chances @ costs)
    chain, possible = lattice.chain, lattice.scores[:, : gains.shape[1]] > -np.inf
    if isinstance(chain, PairChain) and (chain.most or (costs is None and _has_many_pairs(lattice))):
        possible = chances > (0 if chain.most else NEGLIGIBLE)
    choices = Lattice(pad(np.where(possible, gains, -np.inf)), lattice.bounds, chain.grammar)
    return _best_pair_paths(choices, choices.chain) if isinstance(choices.chain, PairChain) else best_paths(choices)


def n_best_paths(lattice: Lattice, n: int) -> RankedPaths:
    if isinstance(lattice.chain, TimedChain):
        states, chances = n_best_paths(lattice.chain.unfolded(lattice), n)
        return RankedPaths(lattice.chain.labels.take(states), chances)
    if not _has_many_pairs(lattice):
        trellis = _trellis(lattice, True)
        require_paths(trellis.totals)
        return _ranked(lattice, trellis, n, posterior(lattice).log_totals)
    log_totals, chances, _ = posterior(lattice)
    require_paths(log_totals)

    def among(least: Array | float) -> RankedPaths:
        likely = lattice._replace(scores=np.where(chances >= least, lattice.scores, -np.inf))
        return _ranked(likely, Trellis.of(likely, True, most=MOST_CANDIDATES), n, log_totals)

    # A label is at least as likely as any path through it. So no better path than the n-th has a less likely label.
    found = among(_LIKELY)
    nth = np.nan_to_num(found.probabilities[:, n - 1]) if len(found.labels) == n else np.zeros(len(log_totals))
    return (
        found if nth.min(initial=1) >= _LIKELY else among(np.minimum(0.99 * nth, _LIKELY)[owners(lattice.bounds), None])
    )


def _ranked(lattice: Lattice, trellis: Trellis, n: int, log_totals: Array) -> RankedPaths:
    log_paths = np.bincount(owners(lattice.bounds), np.log(np.maximum(np.diff(trellis.offsets), 1))).max(initial=0)
    n = min(n, math.ceil(math.exp(min(log_paths, 30))))
    paths, choices = np.zeros((2, n, len(lattice.scores)), np.int32)
    scores = np.full((len(lattice.bounds) - 1, n), -np.inf)
    walks.walk_n_best(paths, scores, choices, np.zeros((n, 3), np.int64), trellis)
    chances = np.minimum(np.exp(scores - log_totals[:, None]), 1)
    return RankedPaths(paths, np.where(scores > -np.inf, chances, np.nan))


def sample_paths(lattice: Lattice, n: int, random: np.random.Generator) -> Array:
    """(n, positions), drawn from the posterior."""
    if isinstance(lattice.chain, TimedChain):
        return lattice.chain.labels.take(sample_paths(lattice.chain.unfolded(lattice), n, random))
    trellis = _trellis(lattice, False)
    require_paths(trellis.totals)
    paths = np.empty((n, len(lattice.scores)), np.int32)
    walks.walk_at_random(paths, random.random(paths.shape), trellis)
    return paths


def span_probabilities(lattice: Lattice, starts: Array, offsets: Array, labels: Array) -> Array:
    """For each span, the probability that its labels, labels[offsets[i] : offsets[i + 1]], run from its start."""
    if isinstance(chain := lattice.chain, TimedChain):  # A span may begin in any state of its first label.
        spans, firsts = np.nonzero(labels[offsets[:-1], None] == chain.labels)
        lengths = np.diff(offsets)[spans]
        states = chain.walked(labels[ranges(offsets[spans], lengths)], bounds_from(lengths), firsts)
        chances = span_probabilities(chain.unfolded(lattice), starts[spans], bounds_from(lengths), states)
        return np.minimum(np.bincount(spans, chances, len(starts)), 1)
    if isinstance(chain, Chain) and (found := run_probabilities(lattice, starts, offsets, labels)) is not None:
        return np.minimum(found, 1)
    trellis, chances = _trellis(lattice, False), np.zeros(len(starts))
    require_paths(trellis.totals)
    walks.walk_spans(chances, starts, offsets, labels, _spread(trellis, lattice.scores.shape[1], False)[1], trellis)
    return np.minimum(chances, 1)


def path_rows(labels: Array, bounds: Array, contexts: Array) -> tuple[Array, Array]:
    """The row of moves by which each position is reached, and the row that it leads to."""
    outside, starts = len(contexts) - 1, bounds[:-1][np.diff(bounds) > 0]
    before = np.roll(labels, 1)
    before[starts] = outside
    leaving = contexts[before, labels]
    arriving = np.roll(leaving, 1)
    arriving[starts] = contexts[outside, outside]
    return arriving, leaving


def path_scores(lattice: Lattice, labels: Array) -> Array:
    """The score of one given path through each sequence."""
    scores, bounds, chain = lattice
    if isinstance(chain, TimedChain):
        return path_scores(chain.unfolded(lattice), chain.walked(labels, bounds))
    moves, stops, contexts, _ = chain.histories
    arriving, leaving = path_rows(labels, bounds, contexts)
    steps = moves[arriving, labels] + scores[np.arange(len(labels)), labels]
    ends = bounds[1:][np.diff(bounds) > 0] - 1
    steps[ends] += stops[leaving[ends]]
    return np.bincount(owners(bounds), steps, len(bounds) - 1).astype(np.float64)
