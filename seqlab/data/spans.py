"""Span labels: B-PER, I-PER, O and their relatives."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.matches import Matches

SCHEMES = ("IOB2", "IOB1", "IO", "BIOES", "IOE")
OUTSIDE = ("O", "")
_SAME_AS = {"L": "E", "U": "S", "M": "I"}
_BARE_SETS = [set(letters) for letters in ("BI", "BIES", "BMES", "BILU", "BES")]
_MOST_STRAYS = 0.05  # The share of tokens that may have a label from outside the scheme.


class Span(NamedTuple):
    """An entity, chunk or other run of tokens.

    Parameters
    ----------
    label : str
        Its type, such as PER.
    first, last : int
        It has the tokens `first` to `last` - 1 of its sentence.
    confidence : float, optional
        The probability of the whole of it.
    start, end : int, optional
        In raw text, it has the characters `start` to `end` - 1.

    Examples
    --------
    >>> import seqlab
    >>> ner = seqlab.CRF().fit([["Anna", "Berg", "left"]], [["B-PER", "I-PER", "O"]])
    >>> ner.spans([["Anna", "Berg", "left"]])[0][0][:3]
    ('PER', 0, 2)
    """

    label: str
    first: int
    last: int
    confidence: float | None = None
    start: int | None = None
    end: int | None = None

    def located(self, starts: Sequence[int], ends: Sequence[int]) -> Span:
        """The same span with its character offsets.

        Parameters
        ----------
        starts, ends : lists of int
            Those of the sentence's tokens.
        """
        return self._replace(start=starts[self.first], end=ends[self.last - 1]) if starts else self


def _place(letter: str) -> str:
    return _SAME_AS.get(letter.upper(), letter.upper())


def _as_key(label: Any) -> str | None:
    return label if isinstance(label, str) else None


def continues(before: tuple[str, str], after: tuple[str, str]) -> bool:
    return before[0] in "BI" and after[0] in "IE" and before[1] == after[1]


@dataclass(frozen=True)
class Scheme:
    """How labels mark spans. A label has a place (B, I, E, S, or O for outside) and a type."""

    name: str
    letters: str = "BIES"  # as this corpus spells the places: BILU and BMES are the same scheme
    separator: str | None = "-"  # None if a label is just a type, as in "person"
    outside: str = "O"
    type_first: bool = False  # as in PER-B

    @classmethod
    def of(
        cls, labels: Sequence[Sequence[Any]], name: str | None = None, every: Counter[Any] | None = None
    ) -> Self | None:
        """The scheme of these paths, or None if they mark no spans. `name` overrides the guess.

        `every` counts the labels of all the data, if the paths are only its start.
        """
        every = every or Counter(label for label in chain.from_iterable(labels) if isinstance(label, str))
        counts = Counter({label: count for label, count in every.items() if isinstance(label, str)})
        for type_first in (False, True):
            for letters in ("BIES", "bies"):
                if scheme := cls("IOB2", letters, type_first=type_first)._as_spelled(counts, asked=bool(name)):
                    return replace(scheme, name=name or scheme._likely_name(labels, counts))
        # O can be a part of speech too, but only in a span task is it most of the labels.
        types = counts.keys() - {"O"}
        are_types = all(len(label) > 1 and not cls("IOB2")._pattern.fullmatch(label) for label in types)
        if types and (name == "IO" or (are_types and 2 * counts["O"] > counts.total())):
            return cls("IO", separator=None)
        return None

    def _as_spelled(self, counts: Counter[str], asked: bool) -> Self | None:
        """With the letters, separator and outside label of these labels, if they have this case and order."""
        found = {label: match for label, _ in counts.most_common() if (match := self._pattern.fullmatch(label))}
        letters = dict.fromkeys(match["letter"] for match in found.values())
        typed = {bool(match["kind"]) for match in found.values()}
        others = [label for label, _ in counts.most_common() if label not in found]
        shows_spans = typed == {True} and not {*"BIbi"}.isdisjoint(letters)
        outside = others[0] if others and "O" not in counts and shows_spans else "O"
        strays = sum(counts[label] for label in others if label != outside)
        if not found or strays > (_MOST_STRAYS * counts.total() if typed == {True} else 0):
            return None
        # Single letters are often other things, such as tags or residue classes.
        is_usual = self.letters.isupper() and not self.type_first
        if not (
            shows_spans or (is_usual and (asked or typed == {True} or (True not in typed and {*letters} in _BARE_SETS)))
        ):
            return None
        spelled = [next((each for each in letters if _place(each) == usual.upper()), usual) for usual in self.letters]
        separator = next((match["separator"] for match in found.values() if match["kind"]), "-")
        return replace(self, letters="".join(spelled), separator=separator, outside=outside)

    def _likely_name(self, labels: Sequence[Sequence[Any]], counts: Counter[str]) -> str:
        places = Counter[str]()
        for label, count in counts.items():
            places[self.parse(label)[0]] += count
        # In BIOES an E follows every B. A few ends or singles among many B's are slips, such as L-OC for B-LOC.
        has_ends = places["E"] > 0 and 2 * places["E"] >= places["B"]
        has_singles = places["S"] > places["B"] / (10 if places["S"] > 1 else 4)
        if not places["B"]:
            closings = places["E"] + places["S"]
            return "IO" if closings <= places["I"] / 50 else "BIOES" if places["S"] else "IOE"
        if has_ends or has_singles:
            return "BIOES"
        known = ([None, *path] for path in labels[:2000] if None not in list(path))
        starts = Counter[str]()
        for (before, after), count in Counter(pairwise(map(_as_key, chain.from_iterable(known)))).items():
            starts[self.parse(after)[0]] += count * (not continues(self.parse(before), self.parse(after)))
        return "IOB1" if starts["I"] > starts["B"] else "IOB2"

    def strays(self, counts: Mapping[Any, int]) -> str | None:
        """A message that names those of the counted labels that the scheme does not have, if there are any."""
        odd = [
            f"{label!r:.40} ({count:,})"
            for label, count in counts.items()
            if isinstance(label, str)
            and label != self.outside
            and (self.parse(label) == OUTSIDE or not self.spells(label))
        ]
        if not odd:
            return None
        rule = "One with the letter of a span counts as a span, and any other as outside"
        return f"The labels are {self.name}, but for {', '.join(odd[:10])}. {rule}."

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        letter = "(?P<letter>[BIESLUM])" if self.letters.isupper() else "(?P<letter>[bieslum])"
        separator, kind = "(?P<separator>[-_.:])", "(?P<kind>.+)"
        return re.compile(
            f"{kind}{separator}{letter}" if self.type_first else f"{letter}(?:{separator}{kind})?", re.DOTALL
        )

    @cached_property
    def _parsed(self) -> dict[Any, tuple[str, str]]:
        return {self.outside: OUTSIDE}

    def parse(self, label: Any) -> tuple[str, str]:
        """Anything that is no span label counts as outside."""
        if not isinstance(label, str):
            return OUTSIDE
        if label not in self._parsed:
            match = self._pattern.fullmatch(label)
            parsed = (_place(match["letter"]), match["kind"] or "") if match else OUTSIDE
            self._parsed[label] = parsed if self.separator else ("I", label)
        return self._parsed[label]

    def label(self, kind: str, opens: bool, closes: bool, touches: bool) -> str:
        """For a token that opens and closes its span or not. `touches`: it opens right after one of the same type."""
        if self.separator is None:
            return kind
        place = {"BIOES": [1, 2, 0, 3][2 * opens + closes], "IOB2": 1 - opens, "IOB1": 1 - touches, "IOE": 1 + closes}
        letter = self.letters[place.get(self.name, 1)]
        return self.separator.join([kind, letter] if self.type_first else [letter, kind]) if kind else letter

    def edges(self, path: Array, classes: Sequence[Any], bounds: Array) -> tuple[Array, Array]:
        """As `spans`, for a batch of indices into `classes`: each span's first position, and the one after its last."""
        return SpanLabels(self, classes).edges(path, bounds)

    def spans(self, labels: Sequence[Any]) -> list[Span]:
        """By conlleval's rule, which reads every scheme: a label that cannot continue a span starts one."""
        spans, before, first = [], OUTSIDE, 0
        for t, after in enumerate(map(self.parse, [*labels, None])):
            if not continues(before, after):
                if before != OUTSIDE:
                    spans.append(Span(before[1], first, t))
                first = t
            before = after
        return spans

    def labels(self, spans: Iterable[Span], length: int) -> list[str]:
        labels, end = [self.outside] * length, (-1, "")
        for kind, first, last, *_ in spans:
            for t in range(first, last):
                labels[t] = self.label(kind, t == first, t == last - 1, t == first and end == (first, kind))
            end = last, kind
        return labels

    def allows(self, before: Any, after: Any) -> bool:
        """Whether a well-formed path can have this move. None is its start or end."""
        left, right = self.parse(before), self.parse(after)
        joined = continues(left, right)
        if self.name == "IOB1":
            return right[0] != "B" or (left != OUTSIDE and left[1] == right[1])
        must_join = {"IOB2": right[0] == "I", "BIOES": left[0] in "BI" or right[0] in "IE", "IOE": left[0] == "I"}
        return joined or not must_join.get(self.name)

    def repaired(self, paths: list[Any]) -> list[Any]:
        """Well-formed paths with the same spans. Labels that are not known stay so."""
        verdicts: dict[tuple[Any, Any], bool] = {}
        with suppress(TypeError):  # Most corpora need nothing, which one pass over all their moves shows.
            moves = set(pairwise(chain([None], chain.from_iterable(map(chain, paths, repeat([None]))))))
            if all(self.allows(*move) and self.spells(move[1]) for move in moves):
                return paths
        fixed = []
        for path in paths:
            known = path if set(map(type, path)) == {str} else [each if isinstance(each, str) else "?" for each in path]
            for move in (moves := set(pairwise([None, *known, None]))) - verdicts.keys():
                verdicts[move] = "?" in move or (self.allows(*move) and self.spells(move[1]))
            if not all(map(verdicts.__getitem__, moves)):
                rewritten = self.labels(self.spans(self._bridged(path)), len(path))
                path = [new if isinstance(old, str) else old for old, new in zip(path, rewritten, strict=True)]
            fixed.append(path)
        return fixed

    def _bridged(self, path: Sequence[Any]) -> list[Any]:
        """With unknown labels taken as inside a span where a neighbour needs that."""
        filled = [label if isinstance(label, str) else None for label in path]
        for t in reversed(range(len(path) - 1) if self.name in ("IOB2", "BIOES") else ()):
            if filled[t] is None and (after := self.parse(filled[t + 1]))[0] in "IE":
                filled[t] = self.label(after[1], False, False, False)
        for t in range(1, len(path)) if self.name in ("BIOES", "IOE") else ():
            if filled[t] is None and (before := self.parse(filled[t - 1]))[0] in "BI":
                filled[t] = self.label(before[1], False, True, False)
        return filled

    def spells(self, label: Any) -> bool:
        place, kind = self.parse(label)
        flags = [(opens, closes, opens) for opens in (False, True) for closes in (False, True)]
        return place == "O" or label in [self.label(kind, *each) for each in flags]


class SpanLabels:
    """What a scheme says of each of some labels, for paths that are indices into them."""

    def __init__(self, scheme: Scheme, classes: Sequence[Any]) -> None:
        places, self.kinds = np.array([scheme.parse(label) for label in classes], object).reshape(-1, 2).T
        self._goes_on, self._follows = (places == "B") | (places == "I"), (places == "I") | (places == "E")
        self._kind_ids, self._inside = np.unique(self.kinds, return_inverse=True)[1], places != "O"

    @cached_property
    def joins(self) -> Array:
        """(label, next label): whether they are of one span."""
        return self._goes_on[:, None] & self._follows & (self._kind_ids[:, None] == self._kind_ids)

    def edges(self, path: Array, bounds: Array) -> tuple[Array, Array]:
        inside = self._inside[path].nonzero()[0]
        if not len(inside):
            return inside, inside
        kind, joined = self._kind_ids[path], np.zeros(len(path) + 1, bool)  # to the position before
        joined[1:-1] = self._goes_on[path[:-1]] & self._follows[path[1:]] & (kind[:-1] == kind[1:])
        joined[bounds] = False
        return inside[~joined[inside]], inside[~joined[1:][inside]] + 1


def span_matches(gold: Iterable[Iterable[Span]], predicted: Iterable[Iterable[Span]]) -> Matches:
    """Over the spans of each sequence."""
    return Matches.of(*({(s, *span) for s, spans in enumerate(each) for span in spans} for each in (gold, predicted)))
