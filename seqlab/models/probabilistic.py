"""What a model that gives probabilities to paths can answer."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat
from typing import ClassVar, NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_of, ranges, split
from seqlab.data.corpus import Label, Sequences, Tokens
from seqlab.data.spans import Scheme, Span
from seqlab.decoding.constraints import Forbidden, Pins
from seqlab.decoding.decoder import Request
from seqlab.decoding.spans import FoundSpans
from seqlab.errors import DataError
from seqlab.lattice import inference
from seqlab.lattice.chain import Lattice
from seqlab.models.inputs import as_matched
from seqlab.models.lacking import lacking
from seqlab.models.tagger import Tagger
from seqlab.options import check_count

MOST_PATHS = 10_000  # In an n-best list.


class Path(NamedTuple):
    labels: list[Label]
    probability: float


class ProbabilisticTagger(Tagger):
    """With `pins` or `forbidden`, the probabilities are those given that the path meets them."""

    probabilistic: ClassVar[bool] = True

    def _ask[Answer](
        self,
        answer: Callable[[Lattice, slice], list[Answer]],
        sequences: Sequences,
        pins: Pins | None,
        forbidden: Forbidden | None = None,
    ) -> list[Answer]:
        return self.decoder_.ask(answer, self._listed(sequences), Request(pins, forbidden), self.threads)

    def predict_marginals(
        self, sequences: Sequences, *, pins: Pins | None = None, forbidden: Forbidden | None = None
    ) -> list[list[dict[Label, float]]]:
        """For each token, the probability of every label.

        Parameters
        ----------
        sequences, pins, forbidden
            As for `predict`.
        """
        classes = self.classes_

        def answer(lattice: Lattice, _: slice) -> list[list[dict[Label, float]]]:
            return split(_as_dicts(inference.marginals(lattice), classes), lattice.bounds)

        return self._ask(answer, sequences, pins, forbidden)

    def predict_nbest(
        self, sequences: Sequences, n: int, *, pins: Pins | None = None, forbidden: Forbidden | None = None
    ) -> list[list[Path]]:
        """The likeliest paths of each sequence, best first, each with its `labels` and its `probability`.

        Parameters
        ----------
        sequences, pins, forbidden
            As for `predict`.
        n : int
            The most paths for a sequence, up to 10,000.
        """
        check_count("n", n, MOST_PATHS)

        def answer(lattice: Lattice, _: slice) -> list[list[Path]]:
            paths, chances = inference.n_best_paths(lattice, n)
            ranked = zip(*(self.decoder_.head.named(labels, lattice.bounds) for labels in paths), strict=True)
            return [
                [Path(labels, chance) for labels, chance in zip(each, row, strict=True) if chance >= 0]
                for each, row in zip(ranked, chances.tolist(), strict=True)
            ]

        return self._ask(answer, sequences, pins, forbidden)

    def sample_labels(
        self,
        sequences: Sequences,
        n: int = 1,
        seed: int | None = None,
        *,
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
    ) -> list[list[list[Label]]]:
        """For each sequence, paths drawn from the posterior.

        Parameters
        ----------
        sequences, pins, forbidden
            As for `predict`.
        n : int
            How many for each.
        seed : int, optional
            Without one, each call draws anew.
        """
        check_count("n", n)

        def answer(lattice: Lattice, chunk: slice) -> list[list[list[Label]]]:
            random = np.random.default_rng(None if seed is None else [seed, chunk.start])
            drawn = (
                self.decoder_.head.named(path, lattice.bounds) for path in inference.sample_paths(lattice, n, random)
            )
            return list(map(list, zip(*drawn, strict=True)))

        return self._ask(answer, sequences, pins, forbidden)

    def confidence(
        self,
        sequences: Sequences,
        labels: Iterable[Sequence[Label]],
        *,
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
    ) -> list[list[float]]:
        """For each token, the probability of the label that is given for it.

        Parameters
        ----------
        sequences, pins, forbidden
            As for `predict`.
        labels : iterable of lists of labels
            Such as the result of `predict`.
        """
        listed, paths = as_matched(sequences, labels)

        def answer(lattice: Lattice, chunk: slice) -> list[list[float]]:
            chances = inference.marginals(lattice)[np.arange(len(lattice.scores)), self.decoder_.head.ids(paths[chunk])]
            return split(np.minimum(chances, 1).tolist(), lattice.bounds)

        return self._ask(answer, listed, pins, forbidden)

    def span_confidence(
        self,
        sequences: Sequences,
        spans: Iterable[Iterable[tuple[int, Sequence[Label]]]],
        *,
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
    ) -> list[list[float]]:
        """For runs of labels, the probability of each run as a whole.

        Parameters
        ----------
        sequences, pins, forbidden
            As for `predict`.
        spans : iterable of lists of (int, list of labels)
            For each sequence, its runs: each one's first position and its labels.
        """
        listed, asked = self._listed(sequences), [list(each) for each in spans]
        if len(asked) != len(listed):
            raise DataError(f"There are {len(listed)} sequences but {len(asked)} lists of spans.")
        for s, each in enumerate(asked):
            if not all(0 <= first < first + len(labels) <= len(listed[s]) for first, labels in each):
                raise DataError(f"A span of sequence {s} is empty or lies outside its {len(listed[s])} tokens.")

        def answer(lattice: Lattice, chunk: slice) -> list[list[float]]:
            own = zip(lattice.bounds, asked[chunk], strict=False)
            starts = np.array([start + first for start, each in own for first, _ in each], np.int64)
            runs = [labels for each in asked[chunk] for _, labels in each]
            chances = inference.span_probabilities(lattice, starts, bounds_of(runs), self.decoder_.head.ids(runs))
            return split(chances.tolist(), bounds_of(asked[chunk]))

        return self._ask(answer, listed, pins, forbidden)

    def _spans(
        self, sequences: list[Tokens], paths: list[list[Label]] | None, request: Request, scheme: Scheme
    ) -> list[list[Span]]:
        head, by_risk = self.decoder_.head, self.decoder_.profile.decoding == "posterior"

        def answer(lattice: Lattice, chunk: slice) -> list[list[Span]]:
            if paths is None:
                path = inference.least_risk_paths(lattice) if by_risk else inference.best_paths(lattice)
                found = FoundSpans.of(head.span_labels, path, lattice.bounds)
            else:  # Outside the spans, a given label need not be one of the model's.
                given = list(chain.from_iterable(paths[chunk]))
                firsts, lasts = scheme.edges(np.arange(len(given)), given, lattice.bounds)
                inside, path = ranges(firsts, lasts - firsts), np.zeros(len(given), np.int32)
                path[inside] = head.ids([[given[t] for t in inside.tolist()]])
                found = FoundSpans(head.span_labels, path, lattice.bounds, firsts, lasts)
            return found.listed(found.probabilities(lattice).tolist())

        return self.decoder_.ask(answer, sequences, request, self.threads)


def _as_dicts(rows: Array, keys: list[Label]) -> list[dict[Label, float]]:
    """Copying a dict and filling it a column at a time is faster than `dict(zip(...))`, which must grow."""
    dicts = list(map(dict.copy, repeat(dict.fromkeys(keys, 0.0), len(rows))))
    for first in range(0, len(rows), 200):  # So many stay in the processor's cache.
        some = dicts[first : first + 200]
        for key, column in zip(keys, rows[first : first + 200].T.tolist(), strict=True):
            for each, value in zip(some, column):  # noqa: B905
                each[key] = value
    return dicts


def as_probabilistic(model: Tagger) -> ProbabilisticTagger:
    if not isinstance(model, ProbabilisticTagger):
        raise lacking(type(model), "predict_marginals", True)
    return model
