"""Picks the extractor that suits the training data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from seqlab.errors import InputTypeError, OptionError
from seqlab.features.attributes import Features
from seqlab.features.dicts import DictFeatures
from seqlab.features.enriched import EnrichedFeatures
from seqlab.features.residues import RESIDUE_PRESETS, ResidueFeatures, alphabet_of
from seqlab.features.templated import TemplateFeatures
from seqlab.features.vectors import VectorFeatures
from seqlab.state import State

EXTRACTORS: list[type[Features]] = [TemplateFeatures, EnrichedFeatures, DictFeatures, VectorFeatures, ResidueFeatures]


def are_characters(sequences: Sequence[Any]) -> bool:
    tokens = chain.from_iterable(each for each in sequences if not isinstance(each, str))
    return all(token is None or (isinstance(token, str) and len(token) == 1) for token in tokens)


def _are_mostly_characters(sequences: Sequence[Any]) -> bool:
    """As in Chinese with some numbers and Latin words among its characters."""
    tokens = list(chain.from_iterable(sequences[:200]))
    single = sum(isinstance(token, str) and len(token) == 1 for token in tokens)
    return single > 0.8 * len(tokens) and not are_characters(sequences)


def residue_kind(sequences: Sequence[Any]) -> str | None:
    """ "dna" or "protein", for sequences of such letters."""
    return alphabet_of(sequences) if are_characters(sequences) else None


def choose_features(
    sequences: Sequence[Any], templates: str | Sequence[str] | None, min_count: int | None = None, spans: bool = False
) -> Features:
    """An extractor that has learned nothing yet. No sequence is empty."""
    token, kind = sequences[0][0], residue_kind(sequences) if templates is None else "".join(templates).strip()
    if kind in RESIDUE_PRESETS:
        return ResidueFeatures.preset(kind)
    if isinstance(token, str) or (isinstance(token, tuple) and token and isinstance(token[0], str)):
        if templates is None:
            templates = [_preset(are_characters(sequences), isinstance(token, tuple), spans)]
            templates += ["letter_runs"] if spans and _are_mostly_characters(sequences) else []
            templates += _column_templates(len(token)) if isinstance(token, tuple) else []
        lines = templates.splitlines() if isinstance(templates, str) else list(templates)
        return replace(TemplateFeatures.empty(lines), min_count=min_count)
    if templates is not None:
        raise OptionError(f"Templates apply to tokens that are text, but the first token is {token!r:.60}.")
    if isinstance(token, Mapping | set | frozenset):
        return DictFeatures()
    if isinstance(token, list | tuple | np.ndarray):
        return VectorFeatures() if len(token) and not isinstance(token[0], str) else DictFeatures()
    raise InputTypeError(
        f"A token is a string, a tuple of strings, a feature dict or a vector, not {token!r:.60}. "
        "Give a list of sequences, each a list of tokens."
    )


def _preset(characters: bool, columns: bool, spans: bool) -> str:
    if characters:
        return "character_spans" if spans else "characters"
    return ("chunks" if columns else "spans") if spans else "words"


def enrich(features: Features, word_lists: Any, word_vectors: Any) -> Features:
    if word_lists is None and word_vectors is None:
        return features
    if not isinstance(features, TemplateFeatures):
        raise OptionError("word_lists and word_vectors apply to tokens that are text.")
    return EnrichedFeatures.of(features, word_lists, word_vectors)


def _column_templates(n_columns: int) -> list[str]:
    """Runs of up to three values of each further column, such as POS tags."""
    runs = [range(start, start + size) for size in (1, 2, 3) for start in range(-2, 4 - size)]
    return [" + ".join(f"word[{offset}, {column}]" for offset in run) for column in range(1, n_columns) for run in runs]


def vocabulary_of(features: Features | None) -> list[str] | None:
    templated = getattr(features, "templated", features)
    return templated.lexicons[0].words if isinstance(templated, TemplateFeatures) else None


def restore_features(state: State) -> Features:
    return {extractor.kind: extractor for extractor in EXTRACTORS}[state["kind"]].restore(state)
