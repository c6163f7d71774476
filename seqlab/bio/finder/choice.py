"""Choosing among candidates, round after round as the genome's own models improve."""

from collections.abc import Iterator

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.finder.survey import Belief, Features, Survey
from seqlab.bio.finder.weights import Weights
from seqlab.lattice.segments import best_segments, segment_posterior

ROUNDS = 2  # Of self-training.
FEWEST_BASES = 10_000  # In less there is nothing to train on.
HOPELESS = -9.0  # A candidate that scores less is left out of the lattice.
LEAST_CONFIDENCE = 0.5  # Taking genes from about half of the F1 score upwards makes that score greatest.


def self_train(survey: Survey, weights: Weights) -> Iterator[tuple[Features, Belief]]:
    """Each round's features, and what the CRF makes of them."""
    belief = None
    for _ in range(1 + ROUNDS * (survey.strands.lengths.sum() >= FEWEST_BASES)):
        features = survey.features(belief)
        belief = _believe(survey, weights, weights.scores(features))
        yield features, belief


def _believe(survey: Survey, weights: Weights, scores: Array) -> Belief:
    segments, joins, marginals = survey.segments(scores), weights.joins, np.zeros(len(scores))
    live = np.flatnonzero(segments.scores > HOPELESS)
    marginals[survey.order[live]] = segment_posterior(segments.only(live), joins).marginals
    # The compatible genes with most stops right in expectation, each with its likeliest start.
    gains = survey.segments(survey.candidates.over_frames(np.add, marginals) - LEAST_CONFIDENCE + marginals / 100)
    live = np.flatnonzero(gains.scores > 0)
    path = best_segments(gains.only(live), joins._replace(scores=np.zeros_like(joins.scores)))
    return Belief(survey.order[live[path]], marginals)
