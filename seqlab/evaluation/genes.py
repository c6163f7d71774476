"""Scores for predicted genes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.data.genes import Gene, loci
from seqlab.errors import DataError
from seqlab.matches import Matches

SHORT = 300  # Bases. Genes under this are the hard ones.
STRETCH = 10_000  # Bases. Mistakes further apart are taken as independent.


class GeneOutcome(NamedTuple):
    reference: list[Gene]
    predicted: list[Gene]
    lengths: dict[str, int]
    by: str = "stop"  # what the main score matches: that, or "exon"

    @classmethod
    def joined(cls, parts: Sequence[GeneOutcome]) -> GeneOutcome:
        reference, predicted = [g for part in parts for g in part.reference], [g for p in parts for g in p.predicted]
        lengths = {name: size for part in parts for name, size in part.lengths.items()}
        return cls(reference, predicted, lengths, parts[0].by)

    @property
    def units(self) -> Array:
        """Matches in each stretch of the genome: see `resampling.py`."""
        firsts = bounds_from(np.array([size // STRETCH + 1 for size in self.lengths.values()]))
        offsets, wanted, found = dict(zip(self.lengths, firsts, strict=False)), *map(self.marks, self[:2])
        places = (
            [offsets[contig] + at // STRETCH for contig, _, at, *_ in each] for each in (wanted & found, wanted, found)
        )
        return np.column_stack([np.bincount(np.array(each, int), minlength=firsts[-1]) for each in places])

    def marks(self, genes: list[Gene]) -> set[Any]:
        """What the main score matches. Each begins with a contig, a strand and a position."""
        return exons_of(genes) if self.by == "exon" else set(map(gene_keys(self.lengths)["stop"], genes))

    def scores(self) -> dict[str, Any]:
        scores = gene_scores(self.reference, self.predicted, self.lengths)
        return {"f1": scores[self.by]["f1"]} | scores


def gene_scores(reference: list[Gene], predicted: list[Gene], lengths: Mapping[str, int]) -> dict[str, Any]:
    """By 3' end, by both ends, by exon, by gene and by nucleotide. The strand must always be right.

    A length of 0 is unknown.
    """
    if not reference:
        raise DataError("The reference has no genes (CDS) to score against.")
    scores: dict[str, Any] = {}
    for name, key in gene_keys(lengths).items():
        wanted, found = ({key(gene): gene for gene in genes} for genes in (reference, predicted))
        scores[name] = Matches.of(wanted.keys(), found.keys()).scores()
        # A predicted gene counts as short if the reference gene that it matches is.
        short = {place for place, gene in (found | wanted).items() if gene.length < SHORT}
        scores[f"short_{name}"] = Matches.of(wanted.keys() & short, found.keys() & short).scores()
    scores["exon"] = Matches.of(exons_of(reference), exons_of(predicted)).scores()
    scores["gene"] = _gene_matches(reference, predicted, gene_keys(lengths)["exact"]).scores()
    n_wanted, n_found, n_either = (_covered(genes, lengths) for genes in (reference, predicted, reference + predicted))
    return scores | {"nucleotide": Matches(n_wanted + n_found - n_either, n_wanted, n_found).scores()}


def exons_of(genes: Iterable[Gene]) -> set[tuple[str, str, int, int]]:
    """The distinct coding exons of all transcripts."""
    return {(gene.contig, strand, start, end) for gene in genes for start, end, strand in gene.parts}


def _gene_matches(reference: list[Gene], predicted: list[Gene], key: Callable[[Gene], Any]) -> Matches:
    """A gene is right if one of its transcripts equals any of the other side's."""
    shared, sides = set(map(key, reference)) & set(map(key, predicted)), (loci(reference), loci(predicted))
    return Matches(min(sum(not shared.isdisjoint(map(key, each)) for each in side) for side in sides), *map(len, sides))


def gene_keys(lengths: Mapping[str, int]) -> dict[str, Callable[[Gene], Any]]:
    """What two genes must share to match."""

    def stop(gene: Gene) -> tuple[str, str, int]:
        (start, end, strand), length = gene.parts[-1], lengths.get(gene.contig)
        position = end - 1 if strand == "+" else start
        return gene.contig, strand, position % length if length else position

    return {"stop": stop, "exact": lambda gene: (*gene[:4], gene.joined)}


def _covered(genes: Iterable[Gene], lengths: Mapping[str, int]) -> int:
    stretches: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for gene in genes:
        length = lengths.get(gene.contig) or gene.end
        for start, end, strand in gene.parts:
            stretches[gene.contig, strand] += [(start, min(end, length)), (max(0, start - length), end - length)]
    total = 0
    for of_strand in stretches.values():
        reached = 0
        for start, end in sorted(of_strand):
            total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return total
