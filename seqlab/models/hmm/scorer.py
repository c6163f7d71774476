"""An HMM's emissions as a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seqlab.arrays import Array, bounds_of
from seqlab.data.corpus import Label, Tokens
from seqlab.decoding.constraints import LabelIndex
from seqlab.features.residues import in_capitals
from seqlab.lattice.chain import AnyChain
from seqlab.models.hmm.tag_dictionary import TagDictionary
from seqlab.scorers.base import Scorer
from seqlab.scorers.emissions import Emissions, Multinomial, WordEmissions
from seqlab.scorers.linear.fused import Fused


@dataclass(frozen=True)
class EmissionScorer(Scorer):
    emissions: Emissions
    dictionary: TagDictionary | None
    index: LabelIndex
    ignores_case: bool

    def scores(self, sequences: Sequence[Tokens], exact: bool = False) -> tuple[Array, Array]:
        emissions = self.emissions
        tokens: Any = in_capitals(sequences) if self.ignores_case else sequences
        scores = emissions.scores(emissions.encode(tokens), True) if exact else emissions.quick_scores(tokens)
        if self.dictionary:
            self.dictionary.mask(scores, sequences, self.index)
        return scores, bounds_of(sequences)

    def fused(self, chain: AnyChain) -> Fused | None:
        if isinstance(self.emissions, WordEmissions | Multinomial) and self.emissions.is_text and not self.dictionary:
            return self.emissions.scorer.fused(chain)
        return None

    @property
    def vocabulary(self) -> list[Any] | None:
        return None if self.ignores_case else self.emissions.vocabulary

    def strongest(self, n: int, classes: list[Label]) -> list[list[tuple[str, float]]]:
        return self.emissions.strongest(n)

    def evidence(self, tokens: Tokens, classes: list[Label]) -> list[list[tuple[str, Array]]]:
        return self.emissions.evidence(tokens, classes)
