"""Stretches of a genome for the report to draw, with each method's genes beside the reference."""

from collections import Counter
from typing import Any

from seqlab.data.genes import Gene, Part, loci
from seqlab.evaluation.genes import GeneOutcome, exons_of, gene_keys

TRACKS, TRACK_BASES = 3, 12_000
MOST_ISOFORMS = 3


def tracks(outcomes: dict[str, GeneOutcome]) -> list[dict[str, Any]]:
    """The first stretch with genes, and those where the first method makes most mistakes."""
    best, drawn = next(iter(outcomes.values())), []
    wrong = sorted(best.marks(best.reference) ^ best.marks(best.predicted))
    worst = Counter((contig, at // TRACK_BASES) for contig, _, at, *_ in wrong).most_common(TRACKS - 1)
    first, judge = (best.reference[0].contig, best.reference[0].start // TRACK_BASES), _Judge(best)
    for contig, window in dict.fromkeys([first, *dict(worst)]):
        start, end = window * TRACK_BASES, min((window + 1) * TRACK_BASES, best.lengths[contig])
        isoforms, lanes = loci(_touching(best.reference, contig, start, end)), {}
        for k in range(min(MOST_ISOFORMS, max(map(len, isoforms), default=1))):
            genes = [each[k] for each in isoforms if k < len(each)]
            lanes[f"isoform {k + 1}" if k else "reference"] = [(g, dict.fromkeys(g.parts, "reference")) for g in genes]
        for name, outcome in outcomes.items():
            lanes[name] = [(gene, judge.verdicts(gene)) for gene in _touching(outcome.predicted, contig, start, end)]
        drawn.append({"contig": contig, "start": start, "end": end, "lanes": lanes})
    return drawn


def _touching(genes: list[Gene], contig: str, start: int, end: int) -> list[Gene]:
    return [gene for gene in genes if gene.contig == contig and gene.start < end and gene.end > start]


class _Judge:
    def __init__(self, outcome: GeneOutcome) -> None:
        self._exons, self._stop = exons_of(outcome.reference), gene_keys(outcome.lengths)["stop"]
        self._stops = set(map(self._stop, outcome.reference))
        self._ends = {(*exon[:2], side, exon[2 + side]) for exon in self._exons for side in (0, 1)}
        self._by_exon = outcome.by == "exon"

    def verdicts(self, gene: Gene) -> dict[Part, str]:
        """For each part: whether it has both ends right, one, or none. A prokaryote's must be its stop."""
        verdicts = {}
        for part in gene.parts:
            shares_an_end = any((gene.contig, part.strand, side, part[side]) in self._ends for side in (0, 1))
            is_near = shares_an_end if self._by_exon else self._stop(gene) in self._stops
            is_exact = (gene.contig, part.strand, part.start, part.end) in self._exons
            verdicts[part] = "exact" if is_exact else "near" if is_near else "extra"
        return verdicts
