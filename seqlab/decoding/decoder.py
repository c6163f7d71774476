"""From sequences to labels, by one route for the library and the command line.

How it saves time and memory is its own affair: chunks on all threads, a fused kernel, windows over a long sequence.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from seqlab.arrays import Array, bounds_of, chunks, without_collections
from seqlab.data.corpus import Label, Tokens
from seqlab.data.packed import Packed
from seqlab.decoding.constraints import Constraints, Costs, Forbidden, Pins, cost_matrix
from seqlab.decoding.head import Head
from seqlab.decoding.windows import path_by_windows
from seqlab.errors import NoPathError, OptionError
from seqlab.lattice import inference
from seqlab.lattice.chain import Lattice
from seqlab.native.threads import ordered_map
from seqlab.profiles import DECODINGS, Profile
from seqlab.scorers.base import Scorer
from seqlab.training.passes import progress

CHUNK = 6000  # Tokens at a time: few enough that their arrays stay in the processor's cache.
MANY_CHUNKS = 5  # More than a batch of a stream has. Whoever has the stream shows its progress.


@dataclass(frozen=True)
class Request:
    """What a caller asks for besides the default: which paths count, and how one is chosen."""

    pins: Pins | None = None
    forbidden: Forbidden | None = None
    decoding: str | None = None
    costs: Costs | None = None
    window: int | None = None  # for a model whose profile has none


DEFAULT = Request()


class Decoder:
    def __init__(self, scorer: Scorer, head: Head, profile: Profile) -> None:
        self.scorer, self.head, self.profile = scorer, head, profile
        self._fusable = None if head.normalise or profile.alphabet else head.quick_chain or head.chain

    def threads_within_batch(self, threads: int | None) -> int | None:
        """For a caller that has a batch on each thread. Only a slow scorer or a very long sequence needs more."""
        return threads if self.profile.window or self.scorer.is_slow else 1

    def lattice(self, sequences: Sequence[Tokens], exact: bool = False, threads: int | None = None) -> Lattice:
        """Unless `exact`, it need only be good for finding the best path."""
        return self.head.lattice(*self.scorer.scores_on(threads, sequences, exact), exact)

    def labels_of_one(self, tokens: Tokens, threads: int | None = 1) -> list[Label]:
        """`labels` for one sequence, where the steps around the kernel would take longer than it does."""
        fused = self._fusable and self.scorer.fused(self._fusable)
        path = fused.of_one(tokens) if fused else None
        if path is None:
            path = self.path([tokens], threads=threads) if self.profile.window else self._best_paths([tokens], threads)
        classes = self.head.output.classes
        return [classes[label] for label in path.tolist()]

    def labels(self, sequences: Sequence[Tokens], request: Request, threads: int | None) -> list[list[Label]]:
        """Naming the labels is left to this thread, or the others would contend for those few strings."""
        named: list[list[Label]] = []
        with without_collections():
            for path, bounds in self._paths(sequences, request, threads):
                named += self.head.named(path, bounds)
        return named

    def path(self, sequences: Sequence[Tokens], request: Request = DEFAULT, threads: int | None = None) -> Array:
        """The labels of all the sequences, end to end, as indices into the classes."""
        if request is DEFAULT and isinstance(sequences, Packed) and not self.profile.window:
            return self._best_paths(sequences, threads)
        paths = [path for path, _ in self._paths(sequences, request, threads)]
        return paths[0] if len(paths) == 1 else np.concatenate(paths)

    def ask[Answer](
        self,
        answer: Callable[[Lattice, slice], list[Answer]],
        sequences: Sequence[Tokens],
        request: Request,
        threads: int | None,
    ) -> list[Answer]:
        """For each sequence, an answer that is worked out from the exact lattice of its chunk."""
        self.profile.check(sequences)
        constraints = Constraints(self.head.index, sequences, request.pins, request.forbidden)

        def work(chunk: slice) -> list[Answer]:
            return answer(constraints.apply(self.lattice(sequences[chunk], True, threads), chunk), chunk)

        if len(sequences) == 1:
            return work(slice(0, 1))
        with without_collections():
            return list(chain.from_iterable(self._each_chunk(work, chunks(bounds_of(sequences), CHUNK), threads)))

    def _best_paths(self, sequences: Sequence[Tokens], threads: int | None) -> Array:
        """Of one chunk, with no constraints."""
        fused = self._fusable and self.scorer.fused(self._fusable)
        path = fused.best_paths(sequences) if fused else None
        return inference.best_paths(self.lattice(sequences, False, threads)) if path is None else path

    def _paths(
        self, sequences: Sequence[Tokens], request: Request, threads: int | None
    ) -> Iterator[tuple[Array, Array]]:
        """The path and the bounds of each chunk."""
        self.profile.check(sequences)
        if (decoding := request.decoding or self.profile.decoding) not in DECODINGS:
            raise OptionError(f"decoding is {decoding!r}. Choose from {', '.join(DECODINGS)}.")
        by_risk = decoding == "posterior" or request.costs is not None
        costs = None if request.costs is None else cost_matrix(self.head.index, request.costs)
        constraints = Constraints(self.head.index, sequences, request.pins, request.forbidden)
        exact, bounds = by_risk or constraints.apply_to_any, bounds_of(sequences)
        window = None if request.pins is not None else self.profile.window or request.window

        def decode(part: Sequence[Tokens], chunk: slice) -> Array:
            if not exact:
                return self._best_paths(part, threads)
            lattice = constraints.apply(self.lattice(part, True, threads), chunk)
            return inference.least_risk_paths(lattice, costs) if by_risk else inference.best_paths(lattice)

        def work(chunk: slice) -> tuple[Array, Array]:
            own = bounds[chunk.start : chunk.stop + 1] - bounds[chunk.start]
            if window and len(own) == 2 and own[1] > window:
                tokens = sequences[chunk.start]
                return path_by_windows(len(tokens), lambda part: decode([tokens[part]], chunk), inner, window), own
            return decode(sequences if len(own) == len(bounds) else sequences[chunk], chunk), own

        # Packed words are one string, which only a kernel can cut cheaply.
        parts = [slice(0, len(sequences))] if isinstance(sequences, Packed) and not window else _chunks(bounds, window)
        outer, inner = (1, threads) if window and np.diff(bounds).max(initial=0) > 4 * window else (threads, 1)
        return self._each_chunk(work, parts, outer)

    def _each_chunk[Answer](
        self, work: Callable[[slice], Answer], parts: list[slice], threads: int | None
    ) -> Iterator[Answer]:
        def numbered(chunk: slice) -> Answer:
            try:
                return work(chunk)
            except NoPathError as error:  # A chunk numbers its sequences from 0.
                raise NoPathError(chunk.start + error.sequence) from None

        answers = ordered_map(numbered, parts, threads) if len(parts) > 1 else map(numbered, parts)
        return _with_progress(answers, len(parts)) if self.scorer.is_slow and len(parts) > MANY_CHUNKS else answers


def _chunks(bounds: Array, window: int | None) -> list[slice]:
    """A sequence that is longer than the window is a chunk of its own."""
    parts = chunks(bounds, CHUNK if window else 2 * CHUNK)
    if not window or len(bounds) < 3:
        return parts
    long = np.flatnonzero(np.diff(bounds) > window).tolist()
    cuts = {0, *(part.stop for part in parts), *long, *(s + 1 for s in long)}
    return [slice(first, last) for first, last in pairwise(sorted(cuts))]


def _with_progress[Answer](answers: Iterator[Answer], count: int) -> Iterator[Answer]:
    with progress(None, "Tagging") as report:
        for done, answer in enumerate(answers, 1):
            report(done / count, None)
            yield answer
