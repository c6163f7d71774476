"""Writes GFF3, specification 1.26. It counts from 1 and includes both ends."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from seqlab.data.genes import Gene, Part, StartSite
from seqlab.data.genomes import Genome
from seqlab.io.bio.gene_headers import gene_ids, site_marks

_ODD = re.compile(r"[^\w.:^*$@!+?|-]", re.ASCII)
VERSION = "##gff-version 3\n"


def format_genes(genome: Genome, genes: list[Gene], sites: list[StartSite]) -> Iterator[str]:
    """All but the file's first line, which is VERSION. A gene of a model with exons has a transcript."""
    lengths = {contig: len(letters) for contig, letters in genome.sequences.items() if letters}
    names = {contig: _escaped(contig) if _ODD.search(contig) else contig for contig in lengths}
    crossed = {gene.contig for gene in genes if gene.end > lengths[gene.contig]}
    yield from (f"##sequence-region {names[contig]} 1 {length}\n" for contig, length in lengths.items())
    for gene, id_, site in zip(genes, gene_ids(genes), sites, strict=True):
        name, whole, cut = names[gene.contig], Part(*gene[1:4]), _cut_marks(gene, Part(*gene[1:4]))
        if gene.contig in crossed:
            crossed.remove(gene.contig)
            yield f"{name}\tseqlab\tregion\t1\t{lengths[gene.contig]}\t.\t+\t.\tIs_circular=true\n"
        yield line(name, "gene", whole, gene.confidence, ".", f"ID=gene-{id_}{cut}")
        if gene.exon_confidences:
            yield from _transcript(name, gene, id_)
            continue
        marks = f"ID={id_};Parent=gene-{id_};transl_table={gene.table}{cut}"
        marks += "" if gene.confidence is None else f";confidence={gene.confidence:.3f}"
        marks += "" if gene.start_confidence is None else f";start_confidence={gene.start_confidence:.3f}"
        marks += f";{site_marks(site)}"
        for part, phase in zip(gene.parts, gene.phases, strict=True):
            yield line(name, "CDS", part, gene.confidence, phase, marks)


def _transcript(name: str, gene: Gene, id_: str) -> Iterator[str]:
    whole = Part(*gene[1:4])
    marks = f"ID={id_};Parent=gene-{id_};confidence={gene.confidence:.3f}{_cut_marks(gene, whole)}"
    yield line(name, "mRNA", whole, gene.confidence, ".", marks)
    for part, phase, confidence in sorted(zip(gene.parts, gene.phases, gene.exon_confidences, strict=True)):
        yield line(name, "exon", part, confidence, ".", f"Parent={id_}")
        marks = f"ID=cds-{id_};Parent={id_};transl_table={gene.table}{_cut_marks(gene, part)}"
        yield line(name, "CDS", part, confidence, phase, marks)


def line(contig: str, kind: str, part: Part, confidence: float | None, phase: int | str, marks: str) -> str:
    score = "." if confidence is None else f"{confidence:.3f}"
    return f"{contig}\tseqlab\t{kind}\t{part.start + 1}\t{part.end}\t{score}\t{part.strand}\t{phase}\t{marks}\n"


def _cut_marks(gene: Gene, part: Part) -> str:
    if not gene.partial:
        return ""
    left, right = (gene.lacks_start, gene.lacks_stop)[:: 1 if gene.strand == "+" else -1]
    marks = ";partial=true" + f";start_range=.,{gene.start + 1}" * (left and part.start == gene.start)
    return marks + f";end_range={gene.end},." * (right and part.end == gene.end)


def _escaped(contig: str) -> str:
    return quote(contig, safe=".:^*$@!+_?-|", errors="replace").replace("~", "%7E")
