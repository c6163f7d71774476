"""Sorts an annotation's transcripts into those that one path can hold, their alternatives, and the doubtful."""

from bisect import bisect
from collections import Counter, defaultdict
from typing import NamedTuple, Self

from seqlab.bio.eukaryote.grammar import stops_of
from seqlab.bio.products import gene_sequences
from seqlab.data.genes import SHORTEST_INTRON, Gene, loci
from seqlab.data.genomes import Genome
from seqlab.errors import DataError

STANDARD = 1


class Annotation(NamedTuple):
    genome: Genome
    table: int
    chosen: list[Gene]  # one whole transcript of each gene, unless it overlaps a larger gene; in order
    others: list[Gene]  # the other whole transcripts
    doubtful: list[Gene]  # pseudogenes, and genes with no whole transcript

    @classmethod
    def of(cls, genome: Genome, table: int | None = None) -> Self:
        table = table or Counter(gene.table or STANDARD for gene in genome.genes).most_common(1)[0][0]
        stops, lengths = stops_of(table), genome.lengths
        whole = {
            gene
            for gene, letters in zip(genome.genes, gene_sequences(genome, genome.genes), strict=True)
            if gene.end <= lengths[gene.contig] and _is_whole(gene, letters, stops)
        }
        if len(whole) <= sum(not gene.partial for gene in genome.genes) / 2 or not whole:
            share = f"only {len(whole):,} of its {len(genome.genes):,} transcripts run from ATG to a single stop"
            raise DataError(f"Cannot learn from the genome {next(iter(lengths))}: {share}. Is the annotation its own?")
        typical, doubtful = [], list(genome.pseudogenes)
        for transcripts in loci(genome.genes):
            if sound := [gene for gene in transcripts if gene in whole]:
                typical.append(_typical(sound))
            else:
                doubtful += transcripts
        chosen = _without_overlaps(typical)
        return cls(genome, table, chosen, sorted(whole - set(chosen), key=_place), doubtful)


def _is_whole(gene: Gene, letters: str, stops: set[str]) -> bool:
    codons = [letters[k : k + 3] for k in range(0, len(letters), 3)]
    is_open = letters.startswith("ATG") and codons[-1] in stops and stops.isdisjoint(codons[:-1])
    in_order = min(gene.intron_lengths, default=SHORTEST_INTRON) >= SHORTEST_INTRON
    return is_open and in_order and len({part.strand for part in gene.parts}) == 1


def _typical(transcripts: list[Gene]) -> Gene:
    """The one that shares most exons with the others, and then the longest."""
    uses = Counter(part for gene in transcripts for part in gene.parts)
    return max(transcripts, key=lambda g: (sum(uses[part] - len(transcripts) / 3 for part in g.parts), g.length))


def _without_overlaps(genes: list[Gene]) -> list[Gene]:
    kept = defaultdict[str, list[Gene]](list)
    for gene in sorted(genes, key=lambda gene: -gene.length):
        own = kept[gene.contig]
        k = bisect(own, gene.start, key=lambda other: other.start)
        if (k == 0 or own[k - 1].end <= gene.start) and (k == len(own) or gene.end <= own[k].start):
            own.insert(k, gene)
    return [gene for contig in sorted(kept) for gene in kept[contig]]


def _place(gene: Gene) -> tuple[object, ...]:
    return gene.contig, gene.parts
