"""The interface of scorers, and of the way that one learns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol

from seqlab.arrays import Array
from seqlab.data.corpus import Label, Tokens
from seqlab.features.choice import vocabulary_of
from seqlab.lattice.chain import AnyChain
from seqlab.state import State
from seqlab.training.optimisers import Defaults, Optimiser
from seqlab.training.problem import Problem, Step
lazy from seqlab.scorers.linear.fused import Fused
lazy from seqlab.scorers.linear.scorer import LinearScorer


class Scorer(ABC):
    is_slow: ClassVar[bool] = False  # If so, it shares even one sentence among threads, and tagging shows progress.

    @abstractmethod
    def scores(self, sequences: Sequence[Tokens], exact: bool = False) -> tuple[Array, Array]:
        """A padded row for each position, and the sequences' bounds. Unless `exact`, they suit only the best path."""

    def scores_on(self, threads: int | None, sequences: Sequence[Tokens], exact: bool) -> tuple[Array, Array]:
        """As `scores`, on at most so many threads."""
        return self.scores(sequences, exact)

    def remembering(self) -> Scorer:
        """For several questions about the same sequences. A slow scorer gives a twin that scores each only once."""
        return self

    @abstractmethod
    def strongest(self, n: int, classes: list[Label]) -> list[list[tuple[str, float]]]:
        """For each label, the features that speak most for it."""

    @abstractmethod
    def evidence(self, tokens: Tokens, classes: list[Label]) -> list[list[tuple[str, Array]]]:
        """For each token, the named parts of its score for every label."""

    @property
    def vocabulary(self) -> list[Any] | None:
        """The words that it was trained on, if its tokens are words."""
        return None

    def fused(self, chain: AnyChain) -> Fused | None:
        """A short cut from tokens to the best path, if it has one."""
        return None


class FeatureScorer(Scorer):
    """One that has weights for the shared features, and perhaps more."""

    @property
    @abstractmethod
    def linear(self) -> LinearScorer: ...

    @property
    def moves(self) -> Array:
        """The scores of moves between labels, which were learned with it."""
        return self.linear.parameters.weights.moves

    @property
    def vocabulary(self) -> list[str] | None:
        return vocabulary_of(self.linear.features)

    @abstractmethod
    def with_linear(self, linear: LinearScorer) -> FeatureScorer:
        """A copy with other features and weights."""

    @abstractmethod
    def state(self) -> State: ...


class Learning(Protocol):
    """A scorer while it is trained."""

    def steps(
        self, optimiser: Optimiser, problem: Problem, defaults: Defaults, max_iter: int | None, /
    ) -> Iterator[Step]: ...

    def scoring(self, sequences: Sequence[Tokens]) -> Callable[[], tuple[Array, Array]]:
        """A call that scores these sequences with the weights of the moment."""

    def remember(self) -> Callable[[], None]:
        """A call that brings the present weights back."""

    def scorer(self, problem: Problem, slim: bool) -> FeatureScorer: ...
