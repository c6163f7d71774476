"""Features and their weights: from sequences to position scores."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.features.attributes import Attributes, Features
from seqlab.features.choice import restore_features
from seqlab.features.dicts import DictFeatures
from seqlab.features.enriched import EnrichedFeatures
from seqlab.features.templated import TemplateFeatures
from seqlab.features.words import Words
from seqlab.lattice.chain import AnyChain, Chain
from seqlab.native.kernel import interpreting
from seqlab.scorers.base import FeatureScorer
from seqlab.scorers.linear.fused import Fused, FusedWords
from seqlab.scorers.linear.fused_dicts import FusedDicts
from seqlab.state import State
from seqlab.training.sharing import Sharing
from seqlab.training.weights import Parameters
lazy from seqlab.scorers.linear.enriched import EnrichedScorer

FOLDED_BUDGET = 2**24  # Summed weights kept for known words: 64 MB.
MOST_FUSED = 200  # Labels. With more, the time of a sentence is not that of the calls.


class LinearScorer(FeatureScorer):
    def __init__(self, features: Features, parameters: Parameters, folds: bool = True) -> None:
        """Folding does not pay where the words are mostly new, or the labels very many."""
        self.features, self.parameters, self._folds = features, parameters, folds
        self._folded: tuple[TemplateFeatures, Parameters] | None = None
        self._fused: dict[AnyChain, Fused] = {}

    @property
    def linear(self) -> LinearScorer:
        return self

    def fold(self) -> tuple[TemplateFeatures, Parameters] | None:
        """The features and weights folded for speed, once kernels are compiled and that takes no time."""
        if self._folds and self._folded is None and isinstance(self.features, TemplateFeatures) and not interpreting():
            features, sums = self.features.folded(FOLDED_BUDGET // self.parameters.weights.dense.shape[1])
            self._folded = features, self.parameters.with_sums(sums)
        return self._folded

    def scores(self, sequences: Any, exact: bool = False) -> tuple[Array, Array]:
        if (scores := self.scores_if_one(sequences)) is not None:
            return scores, np.array([0, len(scores)])
        features, parameters = self._folded or self.fold() or (self.features, self.parameters)
        attributes = features.extract(sequences)
        return parameters.scores(attributes), attributes.bounds

    def scores_if_one(self, sequences: Any) -> Array | None:
        """For one short sentence, the fused kernel takes a third of the time, though it finds a path as well."""
        is_one = type(sequences) is list and len(sequences) == 1 and self.parameters.layout.n_labels <= MOST_FUSED
        fused = self.fused(self._free_chain) if is_one and not interpreting() else None
        return fused.of_one(sequences[0], True) if fused else None

    @cached_property
    def _free_chain(self) -> Chain:
        n_labels = self.parameters.layout.n_labels
        return Chain(np.zeros((n_labels + 2, n_labels), np.float32))

    def fused(self, chain: AnyChain, sharing: Sharing | None = None) -> Fused | None:
        """The short cut to the best path, where it applies. With `sharing`, its columns are the parts of labels."""
        if chain not in self._fused and isinstance(chain, Chain) and not interpreting():
            if isinstance(self.features, DictFeatures) and not sharing:
                self._fused[chain] = FusedDicts(self.features, self.parameters, chain)
            elif (folded := self.fold()) and len(folded[0].lexicons) == 1:
                self._fused[chain] = FusedWords(*folded, chain, sharing)
        return self._fused.get(chain)

    def with_linear(self, linear: LinearScorer) -> LinearScorer:
        return linear

    @property
    def templates(self) -> list[str]:
        features = getattr(self.features, "templated", self.features)
        return list(map(str, features.templates)) if isinstance(features, TemplateFeatures) else []

    def strongest(self, n: int, classes: list[Any]) -> list[list[tuple[str, float]]]:
        """For each label, the attributes with the greatest weights."""
        pairs, weights = self.parameters.nonzero()
        attributes, labels = np.divmod(pairs[weights > 0], self.parameters.layout.n_labels)
        weights = weights[weights > 0]
        order = np.lexsort((-weights, labels))
        firsts = bounds_from(np.bincount(labels, minlength=self.parameters.layout.n_labels))
        tops = [order[first:last][:n] for first, last in pairwise(firsts)]
        return [
            list(zip(self.features.names(attributes[top], classes), weights[top].tolist(), strict=True)) for top in tops
        ]

    def evidence(self, tokens: Any, classes: list[Any]) -> list[list[tuple[str, Array]]]:
        ids, values, offsets, bounds = self.features.extract(tokens if isinstance(tokens, Words) else [tokens])
        rows = self.parameters.scores(Attributes(ids, values, np.arange(len(ids) + 1), bounds))
        known = [first + np.flatnonzero(ids[first:last]) for first, last in pairwise(offsets)]
        return [list(zip(self.features.names(ids[each], classes), rows[each], strict=True)) for each in known]

    def state(self) -> State:
        return {"features": {"kind": self.features.kind, **self.features.state()}, "weights": self.parameters.state()}

    @classmethod
    def restore(cls, state: State, n_labels: int) -> LinearScorer:
        features = restore_features(state["features"])
        return scorer_for(features, Parameters.restore(state["weights"], features.size, n_labels))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.features, self.parameters, self._folds)


def scorer_for(features: Features, parameters: Parameters) -> LinearScorer:
    return (EnrichedScorer if isinstance(features, EnrichedFeatures) else LinearScorer)(features, parameters)
