"""Span labels: B-PER, I-PER, O and their relatives."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_LABEL = re.compile(r"([BIESLUM])(?:[-_](.+))?", re.DOTALL)
_SAME_AS = {"L": "E", "U": "S", "M": "I"}


class Span(NamedTuple):
    """Tokens first to last - 1; in raw text, also the characters start to end - 1."""

    label: str
    first: int
    last: int
    confidence: float | None = None
    start: int | None = None
    end: int | None = None

    def located(self, starts: Sequence[int], ends: Sequence[int]) -> "Span":
        """With character offsets, given those of the tokens."""
        return self._replace(start=starts[self.first], end=ends[self.last - 1]) if starts else self


def parse_labels(labels: Iterable[Any]) -> dict[Any, tuple[str, str]] | None:
    """Each label's place in a span (B, I, E, S or O) and its type; None unless these are span labels."""
    parsed = {}
    for label in labels:
        match = _LABEL.fullmatch(label) if isinstance(label, str) else None
        if not match and label != "O":
            return None
        parsed[label] = (_SAME_AS.get(match[1], match[1]), match[2] or "") if match else ("O", "")
    typed = {bool(kind) for place, kind in parsed.values() if place != "O"}
    if typed == {False}:  # Single letters are often other things, such as tags or residue classes.
        return parsed if any({*parsed} - {"O"} == set(letters) for letters in ("BI", "BIES", "BMES", "BILU")) else None
    return parsed if typed == {True} and any(place in "BI" for place, _ in parsed.values()) else None


def continues(before: tuple[str, str], after: tuple[str, str]) -> bool:
    return before[0] in "BI" and after[0] in "IE" and before[1] == after[1]


def find_spans(labels: Sequence[Any], parsed: dict[Any, tuple[str, str]]) -> list[Span]:
    """By conlleval's rule, which reads every scheme: a label that cannot continue a span starts one."""
    spans, before, first = [], ("O", ""), 0
    for t, label in enumerate([*labels, None]):
        after = parsed.get(label, ("O", ""))
        if not continues(before, after):
            if before[0] != "O":
                spans.append(Span(before[1], first, t))
            first = t
        before = after
    return spans


def span_terms(
    span: Span, labels: Sequence[Any], parsed: dict[Any, tuple[str, str]]
) -> list[tuple[int, int, list[Any]]]:
    """Rows of (sign, first position, labels), whose probabilities add up to that of the span as a whole.

    From its own labels go the cases where a label before or after would make it longer.
    """
    own = list(labels[span.first : span.last])
    befores = [[label] for label in parsed if span.first > 0 and continues(parsed[label], parsed[own[0]])]
    afters = [[label] for label in parsed if span.last < len(labels) and continues(parsed[own[-1]], parsed[label])]
    return [
        ((-1) ** (len(before) + len(after)), span.first - len(before), before + own + after)
        for before in [[], *befores]
        for after in [[], *afters]
    ]
