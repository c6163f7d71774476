"""One symbol a position, which may also depend on the symbols before it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from seqlab.arrays import Array, bounds_of
from seqlab.data.shards import Shards
from seqlab.errors import OptionError
from seqlab.features.tracks import kmer_numbers, spaced_out
from seqlab.lattice.chain import pad
from seqlab.options import check_count, check_distribution, check_prior
from seqlab.scorers.emissions import dirichlet
from seqlab.scorers.emissions.base import Emissions, commonest, draw, log, normalised, tally
from seqlab.scorers.emissions.symbols import FIRST_SYMBOL, UNSEEN, Symbols, count_symbols
from seqlab.state import State, require

MOST_COUNTS = 2**27


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Categorical(Emissions):
    """Emissions of one symbol a position, from a table of p(symbol | state, the symbols before).

    If the symbols are the four bases of DNA or RNA, case is ignored, and N and the other IUPAC codes are missing.

    Parameters
    ----------
    order : int, default 0
        How many symbols before it a symbol depends on, as is usual for DNA.
    prior : float, optional
        A count added to every symbol, and to one that stands for all unseen ones; 0 gives maximum likelihood.
        By default it is 1 if there is an order. Otherwise unseen symbols get the share of those that were seen
        once.
    symbols : list of str or int, optional
        The symbols that it knows. Training adds to them.
    occurrences : ndarray, optional
        How often each symbol was seen. Training sets it.
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Attributes
    ----------
    probabilities : ndarray
        Of shape (states, symbols before..., symbols), among the symbols that it knows.

    Examples
    --------
    >>> from seqlab import HMM
    >>> from seqlab.emissions import Categorical
    >>> model = HMM(emissions=Categorical(prior=0)).fit([[1, 2, 6, 6]], [["fair", "fair", "loaded", "loaded"]])
    >>> model.emissions_.symbols, model.emissions_.probabilities.tolist()
    ([1, 2, 6], [[0.5, 0.5, 0.0], [0.0, 0.0, 1.0]])
    """

    kind = "categorical"

    order: int = 0
    prior: float | None = None
    symbols: list[Any] = field(default_factory=list)
    occurrences: Array | None = None

    def __post_init__(self) -> None:
        check_count("order", self.order, 16, least=0)
        check_prior(self.prior)

    @classmethod
    def of(cls, probabilities: ArrayLike, symbols: Sequence[Any] | None = None) -> Categorical:
        """Make emissions from known probabilities, for `HMM.from_parameters`.

        Parameters
        ----------
        probabilities : array_like of shape (states, symbols)
            Each row adds up to 1.
        symbols : sequence of str or int, optional
            The symbol of each column. The default is 0, 1, 2 and so on.

        Returns
        -------
        Categorical
            Of order 0.
        """
        table = check_distribution("emissions", probabilities, 2)
        names = [each.item() if isinstance(each, np.generic) else each for each in symbols or range(table.shape[1])]
        if not len(names) == len(set(names)) == table.shape[1]:
            raise OptionError(f"The emissions have {table.shape[1]} columns, so they need as many different symbols.")
        return cls(symbols=names, prior=0.0, counts=[np.vstack([np.zeros((FIRST_SYMBOL, len(table))), table.T])])

    @property
    def probabilities(self) -> Array:
        """(states, symbols before..., symbols), among the symbols that it knows."""
        known = self.counts[0][(slice(FIRST_SYMBOL, None),) * (self.order + 1)]
        return np.moveaxis(normalised(known + self._added, -2), -1, 0)

    @property
    def _added(self) -> float:
        return float(self.order > 0) if self.prior is None else self.prior

    @cached_property
    def _symbols(self) -> Symbols:
        return Symbols(self.symbols)

    def shapes(self) -> list[tuple[int, ...]]:
        return [(FIRST_SYMBOL + len(self.symbols),) * (self.order + 1)]

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        found = sum(sequences.gather(count_symbols), Counter[Any]())
        found = self._symbols.as_known(found)
        grown = replace(self, symbols=self._symbols.with_more(found))
        size = FIRST_SYMBOL + len(grown.symbols)
        if size ** (self.order + 1) * n_states > MOST_COUNTS:
            raise OptionError(
                f"Order {self.order} over {len(grown.symbols):,} symbols needs over {MOST_COUNTS:,} counts."
            )
        occurrences = np.array([found[symbol] for symbol in grown.symbols], np.int64)
        occurrences[: len(self.symbols)] += 0 if self.occurrences is None else self.occurrences
        return replace(grown, occurrences=occurrences).widened(n_states)

    def with_counts(self, counts: list[Array]) -> Self:
        changed = super().with_counts(counts)
        vars(changed)["_symbols"] = self._symbols  # Not worth building again at each iteration.
        return changed

    def encode(self, sequences: list[Any]) -> Array:
        # Rows of the table. Before a sequence's start, the symbols count as missing.
        ids = self._symbols.encode(sequences)
        if not self.order:
            return ids
        spaced, places = spaced_out(ids.astype(np.int32), bounds_of(sequences), self.order)
        rows = kmer_numbers(spaced, range(-self.order, 1), FIRST_SYMBOL + len(self.symbols), self.order)
        return rows[places - self.order].astype(np.intp)

    @cached_property
    def _table(self) -> Array:
        """(contexts, symbol ids, states)"""
        counts = self.counts[0].reshape(-1, *self.counts[0].shape[-2:])
        table = np.ones_like(counts)
        if self._added:
            table[:, UNSEEN:] = normalised(counts[:, UNSEEN:] + self._added, 1)
        else:
            seen = self.occurrences
            unseen = 0 if self.prior == 0 or seen is None else ((seen == 1).sum() + 0.001) / (seen.sum() + 1)
            table[:, UNSEEN], table[:, FIRST_SYMBOL:] = unseen, normalised(counts[:, FIRST_SYMBOL:], 1) * (1 - unseen)
        return table

    @cached_property
    def _logs(self) -> tuple[Array, Array]:
        logs = pad(log(self._table).reshape(-1, self._table.shape[-1]))
        return logs.astype(np.float32), logs

    def scores(self, observations: Array, exact: bool) -> Array:
        singles, doubles = self._logs
        return (doubles if exact else singles).take(observations, axis=0, mode="clip")

    def count(self, counts: list[Array], observations: Array, shares: Array) -> None:
        tally(observations, shares, counts[0].reshape(-1, counts[0].shape[-1]))

    @property
    def log_prior(self) -> float:
        return self._added * float(np.log(self._table).sum()) if self._added else 0.0

    @cached_property
    def _weights(self) -> Array:
        """Of the Dirichlet posterior: (contexts, the unseen and the symbols, states)."""
        return self.counts[0].reshape(self._table.shape)[:, UNSEEN:] + self._added

    def averaged_scores(self, observations: Array) -> Array:
        logs = np.pad(dirichlet.expected_logs(self._weights, 1), ((0, 0), (UNSEEN, 0), (0, 0)))
        return pad(logs.reshape(-1, logs.shape[-1])).take(observations, axis=0, mode="clip")

    @property
    def divergence(self) -> float:
        return dirichlet.divergence(self._weights - self._added, np.full(self._weights.shape, self._added), 1)

    @property
    def n_parameters(self) -> int:
        return self.counts[0].shape[-1] * len(self.symbols) ** self.order * (len(self.symbols) - 1)

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> list[Any]:
        contexts, size, n_states = self._table.shape
        table = normalised(self._table[:, FIRST_SYMBOL:], 1).transpose(0, 2, 1).reshape(contexts * n_states, -1)
        if self.order == 0:
            return [self.symbols[k] for k in draw(table, states, random)]
        limits, drawn, starts, context = table.cumsum(axis=1), [], set(bounds.tolist()), 0
        for t, (state, uniform) in enumerate(zip(states.tolist(), random.random(len(states)), strict=True)):
            row = limits[(0 if t in starts else context) * n_states + state]
            drawn.append(int(row.searchsorted(uniform * row[-1], "right")))
            context = ((0 if t in starts else context) * size + FIRST_SYMBOL + drawn[-1]) % contexts
        return [self.symbols[k] for k in drawn]

    @property
    def vocabulary(self) -> list[Any] | None:
        return self.symbols

    @classmethod
    def restore(cls, state: State) -> Self:
        require(len(set(state["symbols"]) - {None}) == len(state["symbols"]), "symbols")
        return super().restore(state)

    def strongest(self, n: int) -> list[list[tuple[str, float]]]:
        totals = self.counts[0].reshape(self._table.shape).sum(axis=0)
        return commonest(normalised(totals[FIRST_SYMBOL:], 0).T, self.symbols, n)
