"""Chooses an HMM's number of states."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from seqlab.data.corpus import Sequences
from seqlab.errors import DataError, OptionError
from seqlab.models.hmm.model import HMM

CRITERIA = "bic", "aic", "held_out"
HELD_OUT = 5  # One part in so many.


class Trial(NamedTuple):
    n_states: int
    log_likelihood: float
    n_parameters: int | None
    aic: float | None
    bic: float | None
    held_out: float | None  # the log-likelihood of a token that training did not see


@dataclass(repr=False)
class StateChoice:
    """What `choose_states` returns. Printing it gives a table.

    Parameters
    ----------
    model : HMM
        The best one, trained on all the data.
    trials : list of Trial
        For each number tried: `n_states`, `log_likelihood`, `n_parameters`, `aic`, `bic`, and `held_out`, which is the
        log-likelihood of a token that training did not see. A lower AIC or BIC is better, and a higher `held_out`.

    Examples
    --------
    >>> import seqlab
    >>> choice = seqlab.choose_states([[0.1, 0.2, 0.0, 5.1, 5.0, 4.9] * 20], [1, 2])
    >>> choice.model.n_states, choice.trials[1].bic < choice.trials[0].bic
    (2, True)
    """

    model: HMM
    trials: list[Trial]

    def __repr__(self) -> str:
        styles = ",", ",.1f", ",", ",.1f", ",.1f", ".4f"
        rows = [["States", "Log-likelihood", "Parameters", "AIC", "BIC", "Held out"]]
        rows += [["" if x is None else format(x, s) for x, s in zip(each, styles, strict=True)] for each in self.trials]
        lines = ["".join(cell.rjust(16) for cell in row) for row in rows]
        return "\n".join([*lines, f"Chosen: {self.model.n_states} states."])


def choose_states(
    sequences: Sequences,
    n_states: Iterable[int] = range(1, 9),
    criterion: str = "bic",
    *,
    held_out: bool = True,
    **options: Any,
) -> StateChoice:
    """Train an HMM without labels for each number of states, and compare them by AIC, BIC and held-out likelihood.

    Parameters
    ----------
    sequences : iterable of lists of tokens
        As for `HMM.fit`.
    n_states : iterable of int, optional
        The numbers to try. The default is 1 to 8.
    criterion : {"bic", "aic", "held_out"}, default "bic"
        Which one chooses.
    held_out : bool, default True
        Whether to train each once more, without a fifth of the data, and score it there. That fifth is every fifth
        sequence; or, with fewer than ten, the end of each.
    **options
        Those of `HMM`.

    Returns
    -------
    StateChoice
        The best model, and the figures of all.

    Examples
    --------
    >>> import numpy as np, seqlab
    >>> depths = np.random.default_rng(0).poisson(np.repeat([250, 500, 750, 500], 200))
    >>> seqlab.choose_states([depths], range(1, 6)).model.n_states
    3
    """
    if criterion not in CRITERIA:
        raise OptionError(f"criterion is {criterion!r}. Choose from {', '.join(CRITERIA)}.")
    if not isinstance(n_states, Iterable) or not (models := [HMM(n_states=n).set_params(**options) for n in n_states]):
        raise OptionError("n_states lists the numbers of states to try, such as range(1, 9).")
    listed = list(sequences) if iter(sequences) is sequences else sequences
    trials = [_trial(model.fit(listed), list(listed), held_out or criterion == "held_out") for model in models]
    if (scores := [getattr(trial, criterion) for trial in trials])[0] is None:
        raise OptionError("These emissions have no set number of parameters. Give criterion='held_out'.")
    return StateChoice(models[scores.index((max if criterion == "held_out" else min)(scores))], trials)


def _trial(model: HMM, sequences: list[Any], holds_out: bool) -> Trial:
    size, total, unseen = sum(map(len, sequences)), float(model.log_prob(sequences).sum()), None
    if holds_out:
        train, test = _parted(sequences)
        other = HMM(**model.get_params(False)).set_params(emissions=model.emissions or _kind_of(model)).fit(train)
        unseen = float(other.log_prob(test).sum()) / sum(map(len, test))
    try:
        free = model.n_parameters_
    except OptionError:
        return Trial(len(model.classes_), total, None, None, None, unseen)
    return Trial(len(model.classes_), total, free, 2 * free - 2 * total, free * math.log(size) - 2 * total, unseen)


def _kind_of(model: HMM) -> str | None:
    """So that less data does not lead to another kind of emissions."""
    return None if model.emissions_.kind in ("independent", "multinomial") else model.emissions_.kind


def _parted(sequences: list[Any]) -> tuple[list[Any], list[Any]]:
    if len(sequences) >= 2 * HELD_OUT:
        train, test = [each for k, each in enumerate(sequences) if k % HELD_OUT], sequences[::HELD_OUT]
    else:
        pairs = [(each, len(each) - len(each) // HELD_OUT) for each in sequences]
        train, test = [each[:cut] for each, cut in pairs], [each[cut:] for each, cut in pairs]
    if not any(map(len, test)):
        raise DataError("There are too few tokens to hold any out. Give held_out=False.")
    return train, test
