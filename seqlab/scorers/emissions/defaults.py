"""Picks the emissions that suit the training data."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from seqlab.errors import DataError, OptionError
from seqlab.features.choice import are_characters
from seqlab.scorers.emissions import Categorical, Emissions, Independent, Multinomial, WordEmissions
from seqlab.scorers.emissions.base import KINDS
from seqlab.scorers.emissions.number_kinds import suited_to_numbers

NAMED = {name: kind for name, kind in KINDS.items() if kind is not Independent}


def choose_emissions(
    asked: Emissions | str | None, sequences: list[Any], labelled: bool, prior: float | None
) -> Emissions:
    if asked is None:
        asked = _suited(sequences, labelled and prior is None)
    elif isinstance(asked, str) and asked in NAMED:
        asked = NAMED[asked]()
    if not isinstance(asked, Emissions):
        raise OptionError(
            f"emissions is {asked!r:.40}. Choose from {', '.join(NAMED)}, or a class of seqlab.emissions."
        )
    return with_prior(asked, prior)


def with_prior(emissions: Emissions, prior: float | None) -> Emissions:
    if prior is None:
        return emissions
    if isinstance(emissions, Independent):
        return replace(emissions, columns=[with_prior(column, prior) for column in emissions.columns])
    if isinstance(emissions, WordEmissions):
        raise OptionError("Word emissions smooth themselves. For emission_prior, use emissions='categorical'.")
    if not hasattr(emissions, "prior"):
        raise OptionError(f"emission_prior does not apply to {emissions.kind} emissions.")
    return replace(emissions, prior=prior)  # type: ignore[call-arg]


def with_some_prior(emissions: Emissions) -> Emissions:
    """For variational Bayes, which needs a proper one."""
    if isinstance(emissions, Independent):
        return replace(emissions, columns=list(map(with_some_prior, emissions.columns)))
    return emissions if getattr(emissions, "prior", True) else with_prior(emissions, 1.0)


def _suited(sequences: list[Any], smooth_words: bool) -> Emissions:
    token = next((token for token in chain.from_iterable(sequences) if token is not None), None)
    if token is None:
        raise DataError("There is nothing to learn from: every observation is missing.")
    if isinstance(token, str):
        return WordEmissions() if smooth_words and not are_characters(sequences) else Categorical()
    if isinstance(token, tuple) and any(isinstance(value, str) for value in token):
        columns = Independent(columns=[Categorical()] * len(token)).split(sequences)
        return Independent(columns=[_suited(column, smooth_words and k == 0) for k, column in enumerate(columns)])
    if isinstance(token, Mapping | set | frozenset) or (isinstance(token, list) and set(map(type, token)) <= {str}):
        return Multinomial()
    return suited_to_numbers(sequences, token)
