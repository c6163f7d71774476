"""Brute force over every path: the reference for all inference."""

from itertools import pairwise, product

import numpy as np

from seqlab.lattice.chain import Chain, Lattice, pad


def random_lattice(seed, n_labels, lengths, forbidden=0.0, spread=2.0, dtype=np.float64):
    random = np.random.default_rng(seed)
    scores = random.normal(0, spread, (sum(lengths), n_labels))
    moves = random.normal(0, min(spread, 30), (n_labels + 2, n_labels))
    for table in (scores, moves):
        table[random.random(table.shape) < forbidden] = -np.inf
    return Lattice(pad(scores, dtype), np.cumsum([0, *lengths]), Chain(moves.astype(dtype)))


def path_scores(lattice, s):
    """The score of every possible path of sequence s."""
    scores = lattice.scores[lattice.bounds[s] : lattice.bounds[s + 1]].astype(float)
    moves = lattice.chain.moves.astype(float)
    if not len(scores):
        return {(): 0.0}
    scored = {
        path: scores[range(len(path)), path].sum()
        + sum(moves[move] for move in pairwise((-2, *path)))
        + moves[-1, path[-1]]
        for path in product(range(lattice.chain.n_labels), repeat=len(scores))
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
