"""Scores for span labels."""

from collections.abc import Sequence
from typing import Any

from seqlab.spans import Scheme, Span, span_matches


def span_scores(gold: Sequence[Sequence[Any]], predicted: Sequence[Sequence[Any]], scheme: Scheme) -> dict[str, Any]:
    """By conlleval's rule, where a label that cannot continue a span starts one; and by the strict rule, where only
    spans that are well formed in the scheme count. Tokens without a gold label count as outside on both sides.
    """
    guesses = [
        ["O" if label is None else guess for label, guess in zip(labels, path, strict=True)] if None in labels else path
        for labels, path in zip(gold, predicted, strict=True)
    ]
    lenient = span_matches(map(scheme.spans, gold), map(scheme.spans, guesses)).scores()
    strict = span_matches(*([_well_formed(path, scheme) for path in paths] for paths in (gold, guesses)))
    return {
        **{name: lenient[name] for name in ("f1", "precision", "recall")},
        "f1_rule": "conlleval",
        "strict_f1": strict.f1,
        "scheme": scheme.name,
    }


def _well_formed(path: Sequence[Any], scheme: Scheme) -> list[Span]:
    spans = scheme.spans(path)
    proper = scheme.labels(spans, len(path))
    return [span for span in spans if list(path[span.first : span.last]) == proper[span.first : span.last]]
