"""Opens a genome as FASTA, GenBank, GFF3 or GTF, by its first line."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome, name_matcher
from seqlab.errors import DataError
from seqlab.io.bio import fasta, genbank, gff_reading
from seqlab.io.files import PathLike, display_name, read_blocks, suffix_of

LARGEST_FILE = 1_000_000_000
_CIRCULAR = re.compile(
    r"\bcircular\b(?! ?[=:] ?(false|no?\b))|complete (genome|chromosome)|(plasmid|chromosome)\b.{0,200}complete seq"
)
_NOT_CIRCULAR = re.compile(r"\blinear\b|(non|not)[ _-]?circular|(in|near|nearly )-?complete")
_STOPS = {"+": ("TAA", "TAG", "TGA"), "-": ("TTA", "CTA", "TCA")}
_COMMENTS = re.compile(r"(?:\s*+[#;].*+)*+\s*")


class _File(NamedTuple):
    name: str
    format: str
    genome: Genome
    lengths: dict[str, int]  # 0 for a contig that it only mentions


def genome_format(opening: str) -> str | None:
    rest = opening[_COMMENTS.match(opening).end() :]  # type: ignore[union-attr]
    if opening.lstrip().startswith("##gff") or re.match(r"([^\t\n]*\t){3}[0-9]+\t[0-9]+\t[^\t\n]*\t[-+.?]\t", rest):
        return "gff3"
    return (
        "fasta"
        if fasta.looks_like_fasta(rest)
        else "genbank"
        if re.search(r"^LOCUS {2}|\ALOCUS ", rest, re.MULTILINE)
        else None
    )


def marks_genes(path: str) -> bool:
    """Whether it is a GenBank or GFF3 file."""
    if not os.path.isfile(path) or suffix_of(path) == ".parquet":
        return False
    return genome_format(next(read_blocks(path, "latin-1")).removeprefix("ï»¿")[:100_000]) in ("gff3", "genbank")


def read_genome(path: PathLike, annotation: PathLike | None = None, *, genes: bool = True) -> Genome:
    """The sequences of a FASTA or GenBank file, with its genes or those of the GFF3 or GenBank file `annotation`."""
    file = _read(path, genes and annotation is None)
    return _with_genes(file, file if annotation is None else _marked(_read(annotation, True)))


def read_annotated(paths: Iterable[PathLike]) -> list[tuple[tuple[str, ...], Genome]]:
    """Each genome with the names of its files. A file without sequences annotates the one before it."""
    groups: list[list[_File]] = []
    for file in (_read(path, True) for path in paths):
        if file.genome.size or not groups or len(groups[-1]) > 1:
            groups.append([])
        groups[-1].append(file)
    return [(tuple(file.name for file in files), _with_genes(files[0], _marked(files[-1]))) for files in groups]


def read_comparable(reference: PathLike, predicted: PathLike) -> tuple[list[Gene], list[Gene], dict[str, int]]:
    """The genes of both, and the length of each contig of the reference, or 0 where neither file states it."""
    wanted, found = _marked(_read(reference, True)), _marked(_read(predicted, True))
    lengths, counterpart = dict(wanted.lengths), name_matcher(wanted.lengths)
    matched = {name: counterpart(name) for name in found.lengths}
    # A reference that states no lengths mentions only the contigs that it has genes on.
    is_open = any(matched.values()) and not all(lengths.values())
    for name, other in matched.items():
        if other or is_open:
            lengths[other or name] = lengths.get(other or name) or found.lengths[name]
    renamed = found.genome.renamed(lengths, found.name, wanted.name)
    return (
        _unwrapped(wanted.genome, lengths, wanted).genes,
        _unwrapped(renamed, lengths, found).genes,
        lengths,
    )


def _marked(file: _File) -> _File:
    if file.format == "fasta":
        raise DataError(f"{file.name} is FASTA, which marks no genes. They come from a GFF3, GTF or GenBank file.")
    return file


def _with_genes(file: _File, annotation: _File) -> Genome:
    if not file.genome.size:
        raise DataError(f"{file.name} has no sequence. Give a FASTA or GenBank file of DNA.")
    lengths = file.genome.lengths
    marked = annotation.genome.renamed(lengths, annotation.name, file.name)
    genome = replace(marked, sequences=file.genome.sequences, circular=file.genome.circular | marked.circular)
    return _with_stops(_unwrapped(genome, lengths, annotation))


def _with_stops(genome: Genome) -> Genome:
    """Some annotations end each CDS before its stop codon, and have no line for that."""

    def has_stop(gene: Gene, beyond: int) -> bool:
        start, end, strand = gene.parts[-1]
        first = end + beyond - 3 if strand == "+" else start - beyond
        return first >= 0 and genome.sequences[gene.contig][first : first + 3].upper() in _STOPS[strand]

    def extended(gene: Gene) -> Gene:
        start, end, strand = gene.parts[-1]
        last = (start, end + 3, strand) if strand == "+" else (start - 3, end, strand)
        return gene.with_parts([*gene.parts[:-1], last])._replace(lacks_stop=False)

    lacking = {gene for gene in genome.genes if has_stop(gene, 3) and not has_stop(gene, 0)}
    if len(lacking) <= max(2, len(set(genome.genes)) / 2):  # One or two may be chance.
        return genome
    return replace(genome, genes=[extended(gene) if gene in lacking else gene for gene in genome.genes])


def _unwrapped(genome: Genome, lengths: dict[str, int], file: _File) -> Genome:
    """With genes over the origin running past the end of their contig, which is then circular."""
    circular, name, is_gff3 = set(genome.circular), file.name, file.format == "gff3"

    def checked(gene: Gene) -> Gene:
        length = lengths[gene.contig]
        if gene.joined and length and is_gff3:
            gene = gff_reading.over_origin(gene, length, gene.contig in genome.circular)
        end = gene.end + length * (gene.end <= gene.start)
        if length and not gene.start < min(length, end) <= end <= gene.start + length:
            place = f"{gene.start + 1} to {gene.end} of {gene.contig}, which has {length:,} bases"
            raise DataError(f"{name} has a gene at {place}. Is it the annotation of another genome?")
        if 0 < length < end:
            circular.add(gene.contig)
        return gene._replace(end=end)

    genes, pseudogenes = list(map(checked, genome.genes)), list(map(checked, genome.pseudogenes))
    return Genome(genome.sequences, circular, genes, pseudogenes)


def read_sequences(blocks: Iterable[str], name: str) -> Genome:
    return _parsed(blocks, name, False).genome


def genome_of(records: dict[str, fasta.Record]) -> Genome:
    headers = {id_: record.header.lower() for id_, record in records.items()}
    circular = {id_ for id_, text in headers.items() if _CIRCULAR.search(text) and not _NOT_CIRCULAR.search(text)}
    return Genome({id_: record.letters for id_, record in records.items()}, circular)


def _read(path: PathLike, annotated: bool) -> _File:
    return _parsed(read_blocks(path), display_name(path), annotated)


def _parsed(given: Iterable[str], name: str, annotated: bool) -> _File:
    blocks, size = [], 0
    for block in given:
        blocks.append(block)
        if (size := size + len(block)) > LARGEST_FILE:
            remedy = "`genes find` takes FASTA of any size."
            raise DataError(f"{name} has over {LARGEST_FILE:,} characters, which is the limit. {remedy}")
    opening = "".join(blocks[:4])
    format = genome_format(opening[:100_000])
    if format == "fasta":
        genome = genome_of(fasta.by_id(blocks, name))
    elif format == "genbank":
        genome = genbank.read_genome("".join(blocks), name, annotated)
    elif format is None and "\t" not in opening:
        found = f"starts with {opening.strip()!r:.40}" if opening.strip() else "is empty"
        raise DataError(f"{name} {found}. FASTA starts with >, GenBank with LOCUS, and GFF3 has columns between tabs.")
    else:
        return _File(name, "gff3", *gff_reading.read_genome("".join(blocks), name))
    return _File(name, format, genome, genome.lengths)
