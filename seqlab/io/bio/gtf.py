"""Writes GTF 2.2, in which the stop codon is no part of the CDS."""

from collections.abc import Iterator

from seqlab.data.genes import Gene, Part, trimmed
from seqlab.data.genomes import Genome
from seqlab.errors import DataError
from seqlab.io.bio.gene_headers import gene_ids
from seqlab.io.bio.gff3 import line


def format_genes(genome: Genome, genes: list[Gene]) -> Iterator[str]:
    for gene, id_ in zip(genes, gene_ids(genes), strict=True):
        if gene.end > len(genome.sequences[gene.contig]):
            raise DataError(f"A gene crosses the origin of {gene.contig}, which GTF cannot show. Write GFF3 instead.")
        if gene.contig.startswith("#"):
            raise DataError(f"GTF would take the contig {gene.contig!r:.60} for a comment. Write GFF3 instead.")
        whole, marks = Part(*gene[1:4]), f'gene_id "gene-{id_}"; transcript_id "{id_}"; transl_table "{gene.table}";'
        yield line(gene.contig, "gene", whole, gene.confidence, ".", f'gene_id "gene-{id_}";')
        yield line(gene.contig, "transcript", whole, gene.confidence, ".", marks)
        confidences = gene.exon_confidences or [gene.confidence] * len(gene.parts)
        features = {
            "exon": gene.parts,
            "CDS": trimmed(gene.parts, 0, 0 if gene.lacks_stop else 3),
            "start_codon": [] if gene.lacks_start else trimmed(gene.parts, 0, gene.length - 3),
            "stop_codon": [] if gene.lacks_stop else trimmed(gene.parts, gene.length - 3),
        }
        for kind, parts in features.items():
            phase = 0
            for part, confidence in zip(parts, confidences, strict=False):
                score = confidence if kind in ("exon", "CDS") else None
                yield line(gene.contig, kind, part, score, "." if kind == "exon" else phase, marks)
                phase = (phase + part.start - part.end) % 3
