"""One output of a model."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain as flattened

import numpy as np

from seqlab.arrays import Array, split
from seqlab.data.corpus import Label
from seqlab.data.labels import LabelIndex
from seqlab.data.spans import Scheme, SpanLabels
from seqlab.lattice.chain import AnyChain, Lattice, PairChain
from seqlab.state import State, require

MAX_LABELS = 5000


@dataclass(frozen=True)
class Output:
    """What is predicted: the labels, how they mark spans, and the corpus column that they came from."""

    classes: list[Label]
    scheme: Scheme | None = None
    column: str | None = None

    def state(self) -> State:
        return {"classes": self.classes, "scheme": self.scheme and asdict(self.scheme), "column": self.column}

    @staticmethod
    def restore(state: State) -> Output:
        classes, column = state["classes"], state["column"]
        require(isinstance(classes, list) and set(map(type, classes)) in ({str}, {int}), "labels")
        require(len(set(classes)) == len(classes) <= MAX_LABELS, "labels")
        return Output(classes, state["scheme"] and Scheme(**state["scheme"]), None if column is None else str(column))


@dataclass(frozen=True)
class Head:
    """An output with its moves, which turn position scores into a lattice."""

    output: Output
    chain: AnyChain
    quick_chain: AnyChain | None = None  # for scores that are good only for the best path, if they need one
    normalise: Callable[[Lattice], Lattice] | None = None  # for a model that is not normalised over whole paths
    temperature: float = 1.0  # Probabilities come from the scores over this. It leaves the best path as it is.

    @cached_property
    def index(self) -> LabelIndex:
        return LabelIndex.of(self.output.classes)

    @cached_property
    def names(self) -> Array:
        return np.array(self.output.classes, object)

    @cached_property
    def span_labels(self) -> SpanLabels:
        assert self.output.scheme
        return SpanLabels(self.output.scheme, self.output.classes)

    def lattice(self, scores: Array, bounds: Array, exact: bool) -> Lattice:
        if exact and self.temperature != 1:
            return Lattice(scores * scores.dtype.type(1 / self.temperature), bounds, self._tempered)
        lattice = Lattice(scores, bounds, self.chain.unpruned(bounds) if exact else self.quick_chain or self.chain)
        return self.normalise(lattice) if self.normalise else lattice

    @cached_property
    def _tempered(self) -> AnyChain:
        assert not isinstance(self.chain, PairChain)
        return self.chain.scaled(1 / self.temperature)

    def named(self, ids: Array, bounds: Array) -> list[list[Label]]:
        return split(self.names.take(ids).tolist(), bounds)

    def ids(self, labels: Iterable[Iterable[Label]]) -> Array:
        return np.fromiter(map(self.index.__getitem__, flattened.from_iterable(labels)), np.int32)
