"""Training data as numbers: attributes, and the labels that they should give."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from, chunks, ranges
from seqlab.features.attributes import Attributes
from seqlab.features.learning import TrainingAttributes
from seqlab.features.word_vectors import WithVectors
from seqlab.native.threads import available_cores, ordered_map

SEGMENT = 200  # Tokens. Online training cuts up longer sequences, which would make few and stale updates.
PORTION = 50_000  # Tokens between its chances to report progress or be interrupted.
MOST_KEPT = 2_000_000  # Tokens whose attributes are kept. Those of more are made again in every pass.


class Targets(NamedTuple):
    labels: Array  # int32, one a position; -1 - k where it is only known to be one that row k of `allowed` permits
    weights: Array  # float32, one a sequence
    allowed: Array  # float32 rows of 0 and -inf

    @classmethod
    def complete(cls, labels: Array, n_sequences: int) -> Targets:
        return cls(labels, np.ones(n_sequences, np.float32), np.zeros((0, 0), np.float32))

    def allowing(self, labels: Array, n_labels: int) -> Array:
        """For some of its labels, rows that mark the labels that may be right."""
        rows = labels[:, None] == np.arange(n_labels)
        rows[labels < 0] = self.allowed[-1 - labels[labels < 0], :n_labels] == 0
        return rows


class Piece(NamedTuple):
    """Examples whose attributes are in memory."""

    attributes: Attributes
    targets: Targets


class Portion(NamedTuple):
    """Part of a pass."""

    piece: Piece
    order: Array  # its sequences' places in the piece
    picks: Array  # and among all the examples
    steps: slice  # which of the pass they are


class Examples(NamedTuple):
    attributes: TrainingAttributes
    targets: Targets

    @classmethod
    def of(cls, attributes: TrainingAttributes, targets: Targets) -> Examples:
        return cls(attributes.whole() if len(targets.labels) <= MOST_KEPT else attributes, targets)

    @property
    def lengths(self) -> Array:
        return np.diff(self.attributes.bounds)

    @property
    def portion(self) -> int:
        """The tokens to hold at a time."""
        return PORTION // (1 + getattr(self.attributes, "n_attributes", 0) // 30)

    def holding(self, picks: Array) -> tuple[Piece, Array]:
        """A piece that holds these sequences, and their places in it."""
        attributes, (labels, weights, allowed) = self
        if isinstance(attributes, Attributes):
            return Piece(attributes, self.targets), picks
        starts, lengths = attributes.bounds[picks], attributes.bounds[picks + 1] - attributes.bounds[picks]
        targets = Targets(labels[ranges(starts, lengths)], weights[picks], allowed)
        return Piece(attributes.take(starts, lengths), targets), np.arange(len(picks))

    def pieces(self, threads: int | None = 1) -> Iterator[Piece]:
        """Each sequence once."""
        size = len(self.targets.labels) if isinstance(self.attributes, Attributes) else self.portion
        parts = chunks(self.attributes.bounds, size)
        return self._ahead(lambda part: self.holding(np.arange(part.start, part.stop))[0], parts, threads)

    def shuffled(self, random: np.random.Generator, threads: int | None = 1) -> Iterator[Portion]:
        order = random.permutation(len(self.targets.weights))
        parts = chunks(bounds_from(self.lengths[order]), self.portion)
        return self._ahead(lambda part: Portion(*self.holding(order[part]), order[part], part), parts, threads)

    def _ahead[Made](self, make: Callable[[slice], Made], parts: list[slice], threads: int | None) -> Iterator[Made]:
        """Attributes that are not kept are made on other threads, while the caller works on those before."""
        is_kept = isinstance(self.attributes, Attributes)
        return ordered_map(make, parts, 1 if is_kept else min(threads or available_cores(), 2))

    def without_vectors(self) -> Examples:
        """Its ids are then not shifted to make room for theirs."""
        if not isinstance(attributes := self.attributes, WithVectors):
            return self
        return Examples(attributes.others._replace(bounds=attributes.bounds), self.targets)

    def segment_starts(self) -> Array:
        bounds, lengths = self.attributes.bounds, self.lengths
        counts = -(-lengths // SEGMENT)
        origins, places = np.repeat(np.arange(len(counts)), counts), ranges(np.zeros_like(counts), counts)
        return bounds[origins] + lengths[origins] * places // counts[origins]

    def cut_at(self, starts: Array) -> Examples:
        """For online training, which also needs the sequences' weights to average 1."""
        bounds = self.attributes.bounds
        weights = self.targets.weights[bounds.searchsorted(starts, "right") - 1]
        attributes = self.attributes._replace(bounds=np.append(starts, bounds[-1]))
        return Examples(attributes, self.targets._replace(weights=weights / weights.mean()))
