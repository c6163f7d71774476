"""How long the runs of a label last: learned from paths, saved, and laid over a chain."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from seqlab.arrays import Array, owners
from seqlab.data.labels import LabelIndex
from seqlab.errors import OptionError
from seqlab.lattice.chain import Chain
from seqlab.lattice.timed import RunScores, TimedChain
from seqlab.options import option
from seqlab.state import State, require, stored_array

LEARNED = "learned"
type Asked = int | str | Mapping[Any, int | str]  # For every label or for some: a least length, or LEARNED.

MOST_STATES = 2000
MOST_AGES = 60  # A learned length has a probability of its own up to here, and then a geometric tail.
WELL_SEEN = 30  # Runs.
TELLING = 0.3  # Nats that the label before a run must say about the label after it, to be remembered.
_LOW, _HIGH = 1e-9, 1 - 1e-6


def durations_option(default: str = "") -> Any:
    return option(
        None, f'A least length of runs, or "learned": for all labels, or in a dict for some. {default}'.strip()
    )


def saved_option(asked: Asked | None) -> Any:
    """JSON would turn labels that are numbers into strings."""
    return list(asked.items()) if isinstance(asked, Mapping) else asked


def restored_option(saved: Any) -> Asked | None:
    return dict(saved) if isinstance(saved, list) else saved


class Runs(NamedTuple):
    """Those with a known label. Before or after one, -1 is an unknown label or the end of the sequence."""

    labels: Array
    lengths: Array
    befores: Array
    afters: Array

    @classmethod
    def of(cls, path: Array, bounds: Array) -> Self:
        path = np.maximum(path, -1)
        edges = np.union1d(bounds, np.flatnonzero(np.diff(path)) + 1)
        labels, sequences = path[edges[:-1]], owners(bounds)[edges[:-1]]
        is_joined = sequences[1:] == sequences[:-1]
        befores = np.append(-1, np.where(is_joined, labels[:-1], -1))
        afters = np.append(np.where(is_joined, labels[1:], -1), -1)
        return cls(*(each[labels >= 0] for each in (labels, np.diff(edges), befores, afters)))

    def whole(self, label: int) -> Array:
        """The lengths of its runs whose ends are both seen; or of all, if those are few."""
        is_own = self.labels == label
        is_whole = is_own & (self.befores >= 0) & (self.afters >= 0)
        return self.lengths[is_whole if is_whole.sum() > is_own.sum() / 4 else is_own]

    def steady_labels(self) -> list[int]:
        """Those whose runs are seldom short and vary little, as the helices in a membrane."""
        lengths = {label: self.whole(label) for label in np.unique(self.labels).tolist()}
        return [
            label
            for label, each in lengths.items()
            if len(each) >= WELL_SEEN
            and np.quantile(each, 0.05) >= 5
            and each.std() < 0.3 * each.mean() < MOST_AGES / 3
        ]


class Duration(NamedTuple):
    hazards: Array  # by age from 0: the chance that a run ends there. The last holds for all later ages.
    rate: float  # that chance in a chain without durations
    after: dict[int, Array]  # by the label before a run: how much likelier each next label is for that, as a log

    def scores(self, moves: Array, label: int, stops: bool | None) -> RunScores:
        """`stops` is None for a discriminative chain, whose own scores are reweighted. An HMM's stay probabilities."""
        with np.errstate(divide="ignore"):
            staying, leaving = np.log1p(-self.hazards), np.log(self.hazards)
        censored = np.where(self.hazards > 0, 0, -np.inf)
        if stops is None:
            staying += moves[label] - np.log1p(-self.rate)
            return RunScores(staying, leaving - np.log(self.rate), censored, self.after)
        others = np.exp(moves) * (np.arange(len(moves)) != label)
        if (elsewhere := -np.expm1(moves[label])) <= 0:  # It is never left.
            return RunScores(np.zeros(1), np.zeros(1), np.zeros(1), {})
        after = {
            k: each - np.log((others @ np.exp(each) + 1e-300) / (others.sum() + 1e-300))
            for k, each in self.after.items()
        }
        return RunScores(
            staying, leaving - np.log(elsewhere), leaving - np.log(elsewhere) if stops else censored, after
        )


class Durations(dict[int, Duration]):
    @classmethod
    def fit(cls, asked: Asked, classes: list[Any], runs: Runs | None, rates: Array | None = None) -> Self:
        """A label that has no runs takes its rate of ending from `rates`."""
        index, durations = LabelIndex.of(classes), cls()
        for name, wish in asked.items() if isinstance(asked, Mapping) else dict.fromkeys(classes, asked).items():
            if not (wish == LEARNED or (isinstance(wish, Integral) and 1 <= int(wish) <= MOST_STATES)):
                raise OptionError(
                    f'A duration is a least length from 1 to {MOST_STATES:,}, or "learned"; not {wish!r:.40}.'
                )
            label = index[name]
            lengths = runs.whole(label) if runs else np.zeros(0)
            mean = lengths.mean() if len(lengths) else 2 if rates is None else 1 / max(rates[label], _LOW)
            rate = float(np.clip(1 / mean, _LOW, _HIGH))
            if wish != LEARNED:
                tail = min(1 / max(mean - int(wish) + 1, 2), _HIGH) if len(lengths) else rate
                durations[label] = Duration(np.append(np.zeros(int(wish) - 1), tail), rate, {})
            elif runs and len(lengths):
                durations[label] = Duration(_hazards(lengths), rate, _after(runs, label, len(classes)))
        if (size := durations.n_states + len(classes)) > MOST_STATES + len(durations):
            raise OptionError(
                f"These durations need {size:,} states, and the limit is {MOST_STATES:,}. Give fewer, or shorter."
            )
        return durations

    @property
    def n_states(self) -> int:
        return sum(len(each.hazards) * (1 + len(each.after)) for each in self.values())

    def over(self, chain: Chain, stops: bool | None = None) -> Chain | TimedChain:
        moves = chain.moves[:, : chain.n_labels].astype(np.float64)
        return TimedChain(chain, {k: each.scores(moves[k], k, stops) for k, each in self.items()}) if self else chain

    def state(self) -> list[State]:
        return [
            {
                "label": k,
                "hazards": hazards,
                "rate": rate,
                "befores": list(after),
                "after": np.array([*after.values()], float).ravel(),
            }
            for k, (hazards, rate, after) in self.items()
        ]

    @classmethod
    def restore(cls, states: list[State], n_labels: int) -> Self:
        durations = cls()
        for state in states:
            hazards, befores = stored_array(state, "hazards", np.float64, None), state["befores"]
            after = stored_array(state, "after", np.float64, len(befores) * n_labels).reshape(-1, n_labels)
            require(len(hazards) and ((hazards >= 0) & (hazards < 1)).all() and 0 < state["rate"] < 1, "durations")
            require(all(type(k) is int and 0 <= k < n_labels for k in [state["label"], *befores]), "durations")
            durations[state["label"]] = Duration(hazards, state["rate"], dict(zip(befores, after, strict=True)))
        require(durations.n_states <= MOST_STATES, "durations")
        return durations


def _hazards(lengths: Array) -> Array:
    """From the lengths smoothed on a log scale, with half a sighting's worth of a geometric distribution."""
    n_ages, rate = int(min(np.quantile(lengths, 0.99) + 1, MOST_AGES)), 1 / (lengths.mean() + 1)
    seen, counts = np.unique(lengths[lengths < 2 * n_ages], return_counts=True)
    every, width = np.arange(1, 4 * n_ages)[:, None], 0.9 * np.log(lengths).std() * len(lengths) ** -0.2 + 0.02
    kernels = np.exp(-0.5 * (np.log(every / seen) / width) ** 2) / every
    chances = kernels / kernels.sum(axis=0) @ counts + 0.5 * rate * (1 - rate) ** (every[:, 0] - 1)
    lasting = len(lengths) + 0.5 - np.append(0, chances.cumsum())[:n_ages]
    beyond = lengths[lengths >= n_ages] - n_ages + 1
    hazards = np.append(
        chances[: n_ages - 1] / lasting[:-1].clip(1e-12), (len(beyond) + 0.5) / (beyond.sum() + 0.5 / rate)
    )
    return hazards.clip(_LOW, _HIGH)


def _after(runs: Runs, label: int, n_labels: int) -> dict[int, Array]:
    """A helix that was entered from inside the cell is left to the outside."""
    is_used = (runs.labels == label) & (runs.befores >= 0) & (runs.afters >= 0)
    befores, afters, found = runs.befores[is_used], runs.afters[is_used], {}
    overall = (np.bincount(afters, minlength=n_labels) + 0.1) / (len(afters) + 0.1 * n_labels)
    for before in np.flatnonzero(np.bincount(befores) >= WELL_SEEN).tolist():
        counts = np.bincount(afters[befores == before], minlength=n_labels)
        chances = (counts + overall) / (counts.sum() + 1)
        if chances @ np.log(chances / overall) > TELLING:
            found[before] = np.log(chances / overall)
    return found
