"""What a user asks of any gene model, and what a model gives back."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any, NamedTuple

from seqlab.arrays import Array
from seqlab.bio.codes import GeneticCode, genetic_code
from seqlab.bio.eukaryote.hints import Hints
from seqlab.bio.orfs import SHORTEST, Candidates
from seqlab.data.genes import Gene, Intron
from seqlab.data.genomes import Genome
from seqlab.errors import OptionError

MODES = None, "single", "meta"


class Request(NamedTuple):
    code: GeneticCode | None = None
    mode: str | None = None
    closed: bool = False
    shortest: int = SHORTEST
    threads: int | None = None
    hints: Hints | None = None

    @classmethod
    def of(
        cls,
        table: int | None,
        mode: str | None,
        closed: bool,
        shortest: int,
        threads: int | None,
        hints: Iterable[Intron] | None = None,
    ) -> Request:
        if mode not in MODES:
            raise OptionError(f"There is no mode {mode!r:.40}. Choose single or meta, or leave it out.")
        if not isinstance(shortest, Integral) or shortest < SHORTEST:
            raise OptionError(
                f"The shortest gene is {shortest!r:.20} bases. It must be a whole number from {SHORTEST}."
            )
        code, evidence = None if table is None else genetic_code(table), None if hints is None else Hints(hints)
        return cls(code, mode, bool(closed), shortest, threads, evidence)

    @property
    def leaves_some_out(self) -> bool:
        return self.closed or self.shortest > SHORTEST

    def allows(self, candidates: Candidates) -> Array:
        is_cut = candidates.lacks_start | candidates.lacks_stop
        return (candidates.lasts - candidates.firsts >= self.shortest) & ~(is_cut & self.closed)


class Found(NamedTuple):
    """In a batch of contigs."""

    genes: list[Gene]
    skipped: dict[str, str]  # the contigs that the model does not suit, each with the cause


class Plan(NamedTuple):
    """How a model will treat the input, now that it has seen a sample."""

    summary: str  # of what it decided
    find: Callable[[Genome], Found]
    reusable: Any = None  # an engine that keeps what it learned, if that was one genome
