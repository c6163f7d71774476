"""From labelled sequences to a problem for an optimiser, and from its result to a scorer."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.data.corpus import Tokens
from seqlab.data.shards import Shards
from seqlab.features.attributes import Features
from seqlab.features.learning import learn
from seqlab.features.templated import TemplateFeatures
from seqlab.lattice.chain import Chain
from seqlab.native.simd import aligned_zeros, padded
from seqlab.scorers.base import FeatureScorer
from seqlab.scorers.linear.scorer import LinearScorer, scorer_for
from seqlab.scorers.linear.shared import SharedScorer
from seqlab.training.allocation import Earlier, allocate
from seqlab.training.examples import Examples, Targets
from seqlab.training.optimisers import Defaults, Optimiser
from seqlab.training.problem import Loss, Problem, Step
from seqlab.training.sharing import Sharing
from seqlab.training.weights import Layout, Parameters

SLIM_ABOVE = 2**19  # Weights. Smaller models are left as they are.


class LinearLearning:
    def __init__(
        self,
        features: Features,
        sequences: Shards[Any],
        targets: Shards[Targets],
        n_labels: int,
        earlier: LinearScorer | None = None,
        all_pairs: bool = True,
        sharing: Sharing | None = None,
    ) -> None:
        """With `all_pairs`, there are weights for attributes and labels that training never sees together."""
        self.features, attributes, moved = learn(features, sequences, targets.apply(attrgetter("labels")))
        self.examples, self.n_labels = attributes.apply(Examples.of, each=[targets]), n_labels
        start = Earlier(earlier.parameters, moved) if earlier else None
        self.sharing = sharing
        if sharing:
            self.parameters = Parameters(Layout.dense(self.features.size, sharing.n_parts))
            self.moves = aligned_zeros((n_labels + 2) * padded(n_labels)).reshape(n_labels + 2, -1)
        else:
            self.parameters = allocate(self.examples, self.features.size, n_labels, all_pairs, start)
            self.moves = self.parameters.weights.moves

    def problem(self, loss: Loss, banned: Array | None = None, chained: bool = True) -> Problem:
        free = Chain(np.zeros((self.n_labels + 2, self.n_labels), np.float32))
        grammar = free if banned is None else free.without(banned)
        return Problem(loss, self.examples, grammar.moves, self.parameters, self.moves, chained, self.sharing)

    def steps(self, optimiser: Optimiser, problem: Problem, defaults: Defaults, max_iter: int | None) -> Iterator[Step]:
        return optimiser.steps(problem, defaults, max_iter)

    def scoring(self, sequences: Sequence[Tokens]) -> Callable[[], tuple[Array, Array]]:
        attributes = self.features.extract(sequences)

        def scores_now() -> tuple[Array, Array]:
            scores = self.parameters.scores(attributes)
            return self.sharing.label_scores(scores) if self.sharing else scores, attributes.bounds

        return scores_now

    def remember(self) -> Callable[[], None]:
        flat, moves = self.parameters.flat.copy(), self.moves.copy()

        def return_to_it() -> None:
            self.parameters.flat[:], self.moves[:] = flat, moves

        return return_to_it

    def scorer(self, problem: Problem, slim: bool) -> FeatureScorer:
        linear = self.linear_scorer(problem, slim)
        return SharedScorer(linear, self.sharing, self.moves) if self.sharing else linear

    def linear_scorer(self, problem: Problem, slim: bool) -> LinearScorer:
        """Online training leaves noise in the weights of rare attributes. Without it a model is much smaller."""
        features, parameters = self.features, self.parameters
        if slim and isinstance(features, TemplateFeatures) and len(parameters.flat) > SLIM_ABOVE:
            parameters.round_off(rare=problem.attribute_totals[0] < 100)
            if not len(parameters.layout.places):
                features, kept = features.pruned(np.asarray(parameters.weights.dense.any(axis=1)))
                parameters = parameters.only(kept)
        return scorer_for(features, parameters)
