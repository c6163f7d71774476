"""The interface of emissions.

An emission model is its counts: sums over the training data, with the states on the last axis. Its probabilities
follow from them. Counts add up, so labelled data, Baum-Welch and `partial_fit` all train it the same way.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.data.shards import Shards
from seqlab.errors import OptionError
from seqlab.native.kernel import kernel, unsigned
from seqlab.state import State, require

KINDS: dict[str, type[Emissions]] = {}
Sample = Callable[[], list[Any]]  # Fetches sequences from all over the data.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Emissions:
    """The base class of p(observation | state), for an HMM's or naive Bayes model's option `emissions`.

    Emissions never change: training makes a copy with counts, which is the model's `emissions_`. Models call the
    methods below, so they matter mainly to those who write a new kind.

    Parameters
    ----------
    counts : list of ndarray, optional
        Sums over the training data, with the states on the last axis. Training sets them.

    Examples
    --------
    >>> from seqlab import HMM
    >>> from seqlab.emissions import Emissions
    >>> emissions = HMM().fit([["dogs", "bark"]], [["NOUN", "VERB"]]).emissions_
    >>> isinstance(emissions, Emissions), emissions.strongest(1)
    (True, [[('dogs', 1.0)], [('bark', 1.0)]])
    """

    kind: ClassVar[str]

    counts: list[Array] = field(default_factory=list)

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "kind"):
            KINDS[cls.kind] = cls

    def knowing(self, sequences: Shards[list[Any]], n_states: int) -> Self:
        """Return a copy whose counts have room for these observations.

        Parameters
        ----------
        sequences : Shards
            The training sequences.
        n_states : int
            The number of states.
        """
        raise NotImplementedError

    def encode(self, sequences: list[Any]) -> Any:
        """Return the observations in the form that `scores` and `count` take.

        Parameters
        ----------
        sequences : list
            Sequences of observations, in which None is a missing one.
        """
        raise NotImplementedError

    def scores(self, observations: Any, exact: bool) -> Array:
        """Return log p(observation | state): a row for each position, padded to whole vectors.

        Parameters
        ----------
        observations : object
            The result of `encode`.
        exact : bool
            If false, the scores are float32, and each row may be off by a constant.
        """
        raise NotImplementedError

    def quick_scores(self, sequences: list[Any]) -> Array:
        """Return scores that are good enough for finding the best path.

        Parameters
        ----------
        sequences : list
            Sequences of observations.
        """
        return self.scores(self.encode(sequences), False)

    def count(self, counts: list[Array], observations: Any, shares: Array) -> None:
        """Add observations to counts.

        Parameters
        ----------
        counts : list of ndarray
            Arrays in the shapes of its own counts, which are changed in place.
        observations : object
            The result of `encode`.
        shares : ndarray
            For each position, how much of the observation goes to each state.
        """
        raise NotImplementedError

    def sample(self, states: Array, bounds: Array, random: np.random.Generator) -> Any:
        """Draw an observation for each position, and return them end to end as a list or an array.

        Parameters
        ----------
        states : ndarray of int
            The state at each position.
        bounds : ndarray of int
            Where each sequence starts, and where the last one ends.
        random : numpy.random.Generator
            The source of random numbers.
        """
        raise OptionError(f"An HMM with {self.kind} emissions cannot sample: its features do not make up a token.")

    def scattered(self, sample: Sample, random: np.random.Generator, states: bool) -> Self:
        """Return a random start for Baum-Welch.

        Parameters
        ----------
        sample : callable
            Returns some sequences from all over the data.
        random : numpy.random.Generator
            The source of random numbers.
        states : bool
            Whether the states are all alike so far, and must be told apart.
        """
        return (
            self.with_counts([each * random.exponential(size=each.shape) for each in self.counts]) if states else self
        )

    def has_hidden_parts(self, batches: list[Any]) -> bool:
        """Say whether it takes Baum-Welch to fit even labelled data, as it does for a mixture.

        Parameters
        ----------
        batches : list
            The training data, as results of `encode`.
        """
        return False

    @property
    def log_prior(self) -> float:
        """What its prior adds to the objective of Baum-Welch."""
        return 0.0

    def averaged_scores(self, observations: Any) -> Array:
        """For variational Bayes: return exact scores, averaged over the posterior of its parameters.

        A kind with no conjugate prior keeps its single estimate.

        Parameters
        ----------
        observations : object
            The result of `encode`.
        """
        return self.scores(observations, True)

    @property
    def divergence(self) -> float:
        """For variational Bayes: Kullback-Leibler's, of that posterior from the prior."""
        return -self.log_prior

    @property
    def n_parameters(self) -> int:
        """The free ones, over all states."""
        raise OptionError(f"{self.kind} emissions have no set number of parameters. Choose by held-out likelihood.")

    @property
    def vocabulary(self) -> list[Any] | None:
        """The words or symbols that it knows, if it emits such."""
        return None

    def strongest(self, n: int) -> list[list[tuple[str, float]]]:
        """Return what each state most typically emits, as pairs of a name and a number.

        Parameters
        ----------
        n : int
            The most pairs to give for a state.
        """
        raise NotImplementedError

    def evidence(self, tokens: Any, classes: list[Any]) -> list[list[tuple[str, Array]]]:
        """Return the parts of each token's scores, as pairs of a name and a score for each state.

        Parameters
        ----------
        tokens : sequence
            The observations of one sequence.
        classes : list
            The labels of the states.
        """
        return [[("emission", row)] for row in self.scores(self.encode([tokens]), True)]

    def with_counts(self, counts: list[Array]) -> Self:
        """Return a copy with other counts, and so with other probabilities.

        Parameters
        ----------
        counts : list of ndarray
            In the shapes of `shapes`, each with a last axis of states.
        """
        return replace(self, counts=counts)

    def state(self) -> State:
        """Return the plain data and arrays that a model file keeps."""
        return {"kind": self.kind, **{option.name: getattr(self, option.name) for option in fields(self)}}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Make emissions again from what was saved.

        Parameters
        ----------
        state : dict
            The result of `state`, without its entry "kind".
        """
        return cls(**state)

    def shapes(self) -> list[tuple[int, ...]]:
        """Return the shapes of its counts, without the axis of states."""
        raise NotImplementedError

    def widened(self, n_states: int) -> Self:
        """Return a copy whose counts are filled up with zeros to their full shapes.

        Parameters
        ----------
        n_states : int
            The number of states.
        """
        counts = [np.zeros((*shape, n_states)) for shape in self.shapes()]
        for old, new in zip(self.counts, counts, strict=False):
            new[tuple(map(slice, old.shape))] = old
        return self.with_counts(counts)

    def __reduce__(self) -> tuple[object, ...]:
        return restore_emissions, (self.state(),)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} emissions>"


def restore_emissions(state: State) -> Emissions:
    emissions = KINDS[state["kind"]].restore({name: value for name, value in state.items() if name != "kind"})
    if emissions.counts:
        n_states = emissions.counts[0].shape[-1]
        require(
            [each.shape for each in emissions.counts] == [(*shape, n_states) for shape in emissions.shapes()], "counts"
        )
        require(all(each.dtype == np.float64 and np.isfinite(each).all() for each in emissions.counts), "counts")
        require((emissions.counts[0] >= 0).all(), "counts")
    return emissions


def normalised(counts: Array, axis: int) -> Array:
    """Shares along an axis. Where there is nothing to go on, they are equal."""
    totals = counts.sum(axis=axis, keepdims=True)
    return np.divide(counts, totals, out=np.full(counts.shape, 1 / max(1, counts.shape[axis])), where=totals > 0)


def log(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def draw(probabilities: Array, rows: Array, random: np.random.Generator) -> Array:
    """For each of `rows`, a column drawn from that row of probabilities."""
    drawn = np.empty(len(rows), np.int64)
    for row in np.unique(rows):
        wanted = rows == row
        drawn[wanted] = random.choice(probabilities.shape[1], wanted.sum(), p=probabilities[row])
    return drawn


def commonest(probabilities: Array, names: list[Any], n: int) -> list[list[tuple[str, float]]]:
    return [[(str(names[k]), float(row[k])) for k in np.argsort(-row)[:n] if row[k] > 0] for row in probabilities]


@kernel(microseconds=10)
def tally(rows: Array, shares: Array, counts: Array) -> None:
    """counts[rows[t]] += shares[t]"""
    for t in range(len(rows)):
        row = unsigned(rows[t])
        for state in range(counts.shape[1]):
            counts[row, state] += shares[t, state]
