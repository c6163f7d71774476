"""Scores for labels on given tokens."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from seqlab.errors import DataError


def token_scores(gold: Sequence[Sequence[Any]], predicted: Sequence[Sequence[Any]]) -> dict[str, float]:
    """Tokens whose gold label is None do not count."""
    right = [
        [guess == label for label, guess in zip(labels, guesses, strict=True) if label is not None]
        for labels, guesses in zip(gold, predicted, strict=True)
    ]
    sentences = list(filter(None, right))
    if not sentences:
        raise DataError("There are no labelled tokens to score.")
    n_tokens = sum(map(len, sentences))
    return {
        "accuracy": sum(chain.from_iterable(sentences)) / n_tokens,
        "sentence_accuracy": sum(map(all, sentences)) / len(sentences),
        "tokens": n_tokens,
        "sentences": len(sentences),
    }
