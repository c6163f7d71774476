"""The linear scorer for labels that share the weights of their parts."""

from collections.abc import Sequence

import numpy as np

from seqlab.arrays import Array
from seqlab.data.corpus import Label, Tokens
from seqlab.lattice.chain import AnyChain
from seqlab.native.simd import padded
from seqlab.scorers.base import FeatureScorer
from seqlab.scorers.linear.fused import Fused
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.state import State, stored_array
from seqlab.training.sharing import Sharing


class SharedScorer(FeatureScorer):
    """Its `linear` scorer has a column for each part."""

    def __init__(self, of_parts: LinearScorer, sharing: Sharing, moves: Array) -> None:
        self._of_parts, self.sharing = of_parts, sharing
        self._moves = moves.astype(np.float16).astype(np.float32)  # As the model file has them.

    @property
    def linear(self) -> LinearScorer:
        return self._of_parts

    @property
    def moves(self) -> Array:
        return self._moves

    def with_linear(self, linear: LinearScorer) -> SharedScorer:
        return SharedScorer(linear, self.sharing, self.moves)

    def scores(self, sequences: Sequence[Tokens], exact: bool = False) -> tuple[Array, Array]:
        scores, bounds = self.linear.scores(sequences)
        return self.sharing.label_scores(scores), bounds

    def fused(self, chain: AnyChain) -> Fused | None:
        return self.linear.fused(chain, self.sharing)

    def strongest(self, n: int, classes: list[Label]) -> list[list[tuple[str, float]]]:
        """Those of each label's last part, which is the one that sets it apart from its nearest kin."""
        by_part = self.linear.strongest(n, classes)
        return [by_part[part] for part in self.sharing.parts[self.sharing.leaves]]

    def evidence(self, tokens: Tokens, classes: list[Label]) -> list[list[tuple[str, Array]]]:
        by_part = self.linear.evidence(tokens, classes)
        return [[(name, self.sharing.label_scores(row[None])[0]) for name, row in own] for own in by_part]

    def state(self) -> State:
        return self.linear.state() | {"shared_moves": self.moves.astype(np.float16).ravel()}

    @classmethod
    def restore(cls, state: State, sharing: Sharing) -> SharedScorer:
        n = len(sharing.leaves)
        moves = stored_array(state, "shared_moves", np.float16, (n + 2) * padded(n)).reshape(n + 2, -1)
        return cls(LinearScorer.restore(state, sharing.n_parts), sharing, moves)
