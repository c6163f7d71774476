"""Tokens of several columns, each emitted on its own given the state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from operator import itemgetter
from typing import Any, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.errors import InputTypeError
from seqlab.scorers.emissions.base import Emissions, Sample, restore_emissions
from seqlab.state import State


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Independent(Emissions):
    """Emissions of tuples, whose columns are independent given the state.

    Parameters
    ----------
    columns : sequence of Emissions
        The emissions of each column.
    counts : list of ndarray, optional
        Ignored: its counts are always those of its columns.

    Examples
    --------
    >>> from seqlab import HMM
    >>> from seqlab.emissions import Categorical, Gaussian, Independent
    >>> days = [("wet", 9.0), ("wet", 11.0), ("dry", 24.0), ("dry", 26.0)]
    >>> emissions = Independent(columns=[Categorical(), Gaussian()])
    >>> model = HMM(emissions=emissions).fit([days], [["rain", "rain", "sun", "sun"]])
    >>> model.emissions_.columns[1].means.tolist()
    [[10.0], [25.0]]
    """

    kind = "independent"

    columns: Sequence[Emissions]

    def __post_init__(self) -> None:
        vars(self)["counts"] = [each for column in self.columns for each in column.counts]

    def split(self, sequences: list[Any]) -> list[list[Any]]:
        """Return, for each column, the sequences of its values.

        Parameters
        ----------
        sequences : list
            Sequences of tuples, in which None is a missing one.
        """
        for token in (token for sequence in sequences for token in sequence if token is not None):
            if not isinstance(token, tuple | list | np.ndarray) or len(token) != len(self.columns):
                raise InputTypeError(f"This model takes tokens of {len(self.columns)} columns, not {token!r:.60}.")
        return [
            [[None if token is None else token[k] for token in sequence] for sequence in sequences]
            for k in range(len(self.columns))
        ]

    def _dealt(self, counts: list[Array]) -> Iterator[tuple[Emissions, list[Array]]]:
        left = iter(counts)
        return ((column, list(islice(left, len(column.shapes())))) for column in self.columns)

    def shapes(self) -> list[tuple[int, ...]]:
        return [shape for column in self.columns for shape in column.shapes()]

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        split = sequences.apply(self.split)
        columns = [column.knowing(split.apply(itemgetter(k)), n_states) for k, column in enumerate(self.columns)]
        return replace(self, columns=columns)

    def with_counts(self, counts: list[Array]) -> Self:
        return replace(self, columns=[column.with_counts(own) for column, own in self._dealt(counts)])

    def encode(self, sequences: list[Any]) -> list[Any]:
        return [column.encode(values) for column, values in zip(self.columns, self.split(sequences), strict=True)]

    def scores(self, observations: list[Any], exact: bool) -> Array:
        return np.sum(
            [column.scores(each, exact) for column, each in zip(self.columns, observations, strict=True)], axis=0
        )

    def count(self, counts: list[Array], observations: list[Any], shares: Array) -> None:
        for (column, own), each in zip(self._dealt(counts), observations, strict=True):
            column.count(own, each, shares)

    def scattered(self, sample: Sample, random: np.random.Generator, states: bool) -> Self:
        def values(k: int) -> list[Any]:
            return self.split(sample())[k]

        columns = [column.scattered(partial(values, k), random, states) for k, column in enumerate(self.columns)]
        return replace(self, columns=columns)

    def has_hidden_parts(self, batches: list[Any]) -> bool:
        return any(column.has_hidden_parts([each[k] for each in batches]) for k, column in enumerate(self.columns))

    @property
    def log_prior(self) -> float:
        return sum(column.log_prior for column in self.columns)

    def averaged_scores(self, observations: list[Any]) -> Array:
        return np.sum(
            [column.averaged_scores(each) for column, each in zip(self.columns, observations, strict=True)], axis=0
        )

    @property
    def divergence(self) -> float:
        return sum(column.divergence for column in self.columns)

    @property
    def n_parameters(self) -> int:
        return sum(column.n_parameters for column in self.columns)

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> list[Any]:
        return list(zip(*(column.sample(states, bounds, random) for column in self.columns), strict=True))

    @property
    def vocabulary(self) -> list[Any] | None:
        return self.columns[0].vocabulary

    def strongest(self, n: int) -> list[list[tuple[str, float]]]:
        return self.columns[0].strongest(n)

    def evidence(self, tokens: Any, classes: list[Any]) -> list[list[tuple[str, Array]]]:
        columns = [column.scores(each, True) for column, each in zip(self.columns, self.encode([tokens]), strict=True)]
        return [[(f"column {k}", row) for k, row in enumerate(rows)] for rows in zip(*columns, strict=True)]

    def state(self) -> State:
        return {"kind": self.kind, "columns": [column.state() for column in self.columns]}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(columns=list(map(restore_emissions, state["columns"])))
