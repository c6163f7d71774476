"""What every feature extractor produces, and the interface that they share."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.state import State

ALL_ONE = np.zeros(0, np.float32)
LARGEST_VALUE = 1e15  # Of a numeric feature. Its square must fit a float32.


class Attributes(NamedTuple):
    """A sparse matrix of positions by attributes. Attribute 0 stands for anything unknown and weighs nothing."""

    ids: Array  # int32; position t has ids[offsets[t] : offsets[t + 1]]
    values: Array  # float32, beside the ids; empty if all are 1
    offsets: Array
    bounds: Array


class Learned(NamedTuple):
    """The result of showing training data to an extractor."""

    features: "Features"  # knows the new attributes as well as the earlier ones
    attributes: Attributes
    moved: Array  # the new id of each earlier attribute


class Features(Protocol):
    kind: ClassVar[str]

    @property
    def size(self) -> int:
        """The number of attributes, counting attribute 0."""

    def learn(self, sequences: Any, labels: Array) -> Learned:
        """`labels` has an id for each position, negative where the label is unknown."""

    def extract(self, sequences: Any) -> Attributes: ...

    def names(self, attributes: Iterable[int], labels: Sequence[str]) -> list[str]: ...

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State) -> Self: ...
