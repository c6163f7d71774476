"""An HMM's emissions as a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seqlab.arrays import Array, bounds_of
from seqlab.data.corpus import Label, Tokens
from seqlab.decoding.constraints import LabelIndex
from seqlab.features.residues import in_capitals
from seqlab.lattice.chain import AnyChain
from seqlab.models.hmm.tag_dictionary import TagDictionary
from seqlab.scorers.base import Scorer
from seqlab.scorers.emissions import Emissions, Multinomial, WordEmissions
from seqlab.scorers.linear.fused import Fused
from seqlab.scorers.linear.scorer import LinearScorer


@dataclass(frozen=True)
class EmissionScorer(Scorer):
    emissions: Emissions
    dictionary: TagDictionary | None
    index: LabelIndex
    ignores_case: bool

    def scores(self, sequences: Sequence[Tokens], exact: bool = False) -> tuple[Array, Array]:
        emissions = self.emissions
        if not exact and self._linear and (found := self._linear.scores_if_one(sequences)) is not None:
            return found, np.array([0, len(found)])
        tokens: Any = in_capitals(sequences) if self.ignores_case else sequences
        scores = emissions.scores(emissions.encode(tokens), True) if exact else emissions.quick_scores(tokens)
        if self.dictionary:
            self.dictionary.mask(scores, sequences, self.index)
        return scores, bounds_of(sequences)

    def fused(self, chain: AnyChain) -> Fused | None:
        return self._linear.fused(chain) if self._linear else None

    @cached_property
    def _linear(self) -> LinearScorer | None:
        """The one whose scores are the quick ones, if there is such."""
        is_text = isinstance(self.emissions, WordEmissions | Multinomial) and self.emissions.is_text
        return self.emissions.scorer if is_text and not (self.dictionary or self.ignores_case) else None  # type: ignore[attr-defined]

    @property
    def vocabulary(self) -> list[Any] | None:
        return None if self.ignores_case else self.emissions.vocabulary

    def strongest(self, n: int, classes: list[Label]) -> list[list[tuple[str, float]]]:
        return self.emissions.strongest(n)

    def evidence(self, tokens: Tokens, classes: list[Label]) -> list[list[tuple[str, Array]]]:
        return self.emissions.evidence(tokens, classes)
