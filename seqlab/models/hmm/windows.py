"""A start for Baum-Welch in which states last.

States that differ only slightly, as CpG islands do from other DNA, show only over many positions. From a random start
Baum-Welch settles on states that flicker. So windows of the data are first clustered, each as if it had one state.
"""

from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.models.hmm.evidence import Estimate
from seqlab.scorers.emissions import Emissions

MOST_TOKENS = 200_000
ROUNDS = 8
TRACE = 0.02  # Of all the data, that each state also counts, so that none rules anything out.


def lasting_start(start: Estimate, sequences: list[Any], width: int, random: np.random.Generator) -> Estimate | None:
    """None if the sequences hold too few windows of this width."""
    (transitions, emissions), n_states = start, start.transitions.n_states
    counts = np.array([len(each) // width for each in sequences])
    if counts.sum() < 4 * n_states or counts.sum() * width < sum(map(len, sequences)) / 2 or counts.max() < 2:
        return None
    picks, ends = np.sort(random.permutation(counts.sum())[: MOST_TOKENS // width]), counts.cumsum()
    owners = ends.searchsorted(picks, "right")
    firsts = (picks - (ends - counts)[owners]) * width
    observations = emissions.encode([sequences[s][k : k + width] for s, k in zip(owners, firsts, strict=True)])

    def fitted(members: Array) -> tuple[Emissions, Array]:
        """To the windows that each state has; and then each window's score in each state."""
        shares = members + TRACE * np.maximum(members.mean(axis=0), 1 / len(picks))
        emissions.count(
            sums := [np.zeros_like(each) for each in emissions.counts], observations, shares.repeat(width, 0)
        )
        fit = emissions.with_counts(sums)
        return fit, fit.scores(observations, True).reshape(len(picks), width, -1).sum(axis=1)[:, :n_states]

    # Each further state is seeded with the window that it would explain much better than the states so far do.
    members = np.zeros((len(picks), n_states))
    members[:, 0] = 1
    for state in range(1, n_states):
        members[:, state:] = 0
        members[random.permutation(len(picks))[: n_states - state], range(state, n_states)] = 1
        scores = fitted(members)[1]
        members[:, state] = _likeliest(scores[:, state:].T - scores[:, :state].max(axis=1), n_states)
    for _ in range(ROUNDS):
        fit, scores = fitted(members)
        members = np.eye(n_states)[scores.argmax(axis=1)]
    moves = np.ones_like(transitions.probabilities) / n_states
    moves[range(n_states), range(n_states)] += 2 * width
    return Estimate(transitions.from_rows(moves), fit)


def _likeliest(gains: Array, n_states: int) -> Array:
    """From the gains (seed, window): the windows that lean most towards the most telling seed."""
    best = gains[gains.std(axis=1).argmax()]
    return best >= np.quantile(best, 1 - 0.5 / n_states)
