"""Brute force over every path: the reference for all inference."""

from itertools import pairwise, product

import numpy as np

from seqlab.lattice.chain import Chain, Histories, Lattice, PairChain, pad


def random_lattice(seed, n_labels, lengths, forbidden=0.0, spread=2.0, dtype=np.float64, order=1):
    random = np.random.default_rng(seed)
    scores = random.normal(0, spread, (sum(lengths), n_labels))
    moves = random.normal(0, min(spread, 30), (n_labels + 2 if order == 1 else (n_labels + 1) ** 2, n_labels + 1))
    for table in (scores, moves):
        table[random.random(table.shape) < forbidden] = -np.inf
    if order == 1:
        chain = Chain(moves[:, :-1].astype(dtype))
    else:
        contexts = np.arange(len(moves), dtype=np.int32).reshape(n_labels + 1, -1)
        chain = PairChain(Histories(moves[:, :-1].copy(), moves[:, -1].copy(), contexts, pad(np.zeros((1, n_labels)))))
    return Lattice(pad(scores, dtype), np.cumsum([0, *lengths]), chain)


def moves_of(chain, path):
    """Each (row, next label) that a path uses. Label -1 is the stop."""
    n = chain.n_labels
    history = [n, n, *path]
    rows = [last if chain.order == 1 else before * (n + 1) + last for before, last in pairwise(history)]
    return list(zip(rows, [*path, -1], strict=True))


def path_scores(lattice, s):
    """The score of every possible path of sequence s."""
    chain, scores = lattice.chain, lattice.scores[lattice.bounds[s] : lattice.bounds[s + 1]].astype(float)
    if not len(scores):
        return {(): 0.0}
    if chain.order == 1:
        table = np.column_stack([chain.moves[:-1, : chain.n_labels], [*chain.moves[-1, : chain.n_labels], 0]])
    else:
        table = np.column_stack([chain.histories.moves, chain.histories.stops])
    scored = {
        path: scores[range(len(path)), path].sum() + sum(table[move] for move in moves_of(chain, path))
        for path in product(range(chain.n_labels), repeat=len(scores))
    }
    return {path: score for path, score in scored.items() if score > -np.inf}


def normalised(scored):
    """The log total and the probability of each path."""
    log_total = np.logaddexp.reduce([-np.inf, *scored.values()])
    return log_total, {path: np.exp(score - log_total) for path, score in scored.items()}


def marginals_of(probabilities, length, n_labels):
    marginals = np.zeros((length, n_labels))
    for path, probability in probabilities.items():
        marginals[range(length), path] += probability
    return marginals
