"""Reads GFF3 and GTF: puts their lines together as genes, one for each coding transcript."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from urllib.parse import unquote

from seqlab.data.genes import Gene, around_origin, trimmed
from seqlab.data.genomes import Genome
from seqlab.errors import DataError
from seqlab.io.bio import fasta
from seqlab.io.bio.gff_lines import Row, parse_row

_SEQUENCES = re.compile(r"^(?:##FASTA.*\n|(?=>))", re.MULTILINE)
_MOST_WHOLE, _MOST_OVERLAP = 8, 20  # Parts of one gene that are whole codons; bases that two of them share.
_UNUSED = {"exon", "intron", "five_prime_UTR", "three_prime_UTR", "five_prime_utr", "three_prime_utr", "UTR"}


def read_genome(text: str, name: str) -> tuple[Genome, dict[str, int]]:
    """Its genes and any sequences at its end; and the lengths that it states, 0 for a contig that it only mentions."""
    table, *rest = _SEQUENCES.split(text, maxsplit=1)
    genome = Genome({id_: record.letters for id_, record in fasta.by_id(rest, name).items()})
    rows, lengths, n_exons = [], {}, Counter[str]()
    for number, line in enumerate(table.split("\n"), 1):
        if match := re.match(r"##sequence-region\s+(\S+)\s+\S+\s+([0-9]{1,12})", line):
            lengths[unquote(match[1])] = int(match[2])
        elif line.strip() and not line.lstrip().startswith(("#", "track name=")):
            row = parse_row(line, f"{name}, line {number}")
            lengths.setdefault(row.gene.contig, 0)
            if row.kind == "exon":
                n_exons.update(row.parents)
            if row.kind not in _UNUSED:
                rows.append(row)
            if row.attributes.get("Is_circular", "").lower() == "true":
                genome.circular.add(row.gene.contig)
                lengths[row.gene.contig] = lengths[row.gene.contig] or row.gene.end
    pseudo = {row.attributes.get("ID") for row in rows if row.is_pseudo}
    for _ in range(2):  # A CDS may hang from a transcript of a pseudogene.
        pseudo |= {row.attributes.get("ID") for row in rows if not pseudo.isdisjoint(row.parents)}
    codons = _MarkedCodons(rows)
    for parts in _coding_sequences(rows, n_exons):
        _check_parts(parts, name)
        is_pseudo = parts[0].is_pseudo or not pseudo.isdisjoint(parts[0].parents)
        (genome.pseudogenes if is_pseudo else genome.genes).append(codons.gene(parts))
    genome.pseudogenes += [row.gene for row in rows if row.is_pseudo and row.kind != "CDS"]
    return genome, lengths | genome.lengths


def _coding_sequences(rows: list[Row], n_exons: Counter[str]) -> list[list[Row]]:
    """The CDS lines of one gene share an ID, or else a transcript.

    Lines that share only a parent may be exons with an ID each, or the genes of an operon. They are exons if the
    file splits a codon in such a place, or gives such a parent several exons.
    """
    coding = [row for row in rows if row.kind == "CDS"]
    transcripts = {row.attributes.get("ID") for row in rows if row.kind in ("mRNA", "transcript")} | n_exons.keys()
    n_lines = Counter((row.gene.contig, row.attributes.get("ID")) for row in coding)
    groups, unsure = defaultdict[object, list[Row]](list), set[object]()
    for k, row in enumerate(coding):
        contig, id_ = row.gene.contig, row.attributes.get("ID")
        if not row.parents or (id_ and n_lines[contig, id_] > 1):
            groups[contig, id_ or k].append(row)
            continue
        for parent in [each for each in row.parents if each in transcripts] or row.parents[:1]:
            key = contig, row.gene.strand, parent
            groups[key].append(row._replace(attributes=row.attributes | {"Parent": parent}))
            if not row.is_gtf and (id_ or parent not in transcripts):
                unsure.add(key)
    shared = [row for key in unsure if len(groups[key]) > 1 for row in groups[key] if not row.gene.partial]
    if any(row.gene.length % 3 or n_exons[row.parents[0]] > 1 for row in shared):
        return list(groups.values())
    return [part for key, group in groups.items() for part in ([[row] for row in group] if key in unsure else [group])]


class _MarkedCodons:
    """The start_codon and stop_codon lines. GTF and some GFF3 leave the stop out of the CDS."""

    def __init__(self, rows: list[Row]) -> None:
        self._started = {(row.gene.contig, each) for row in rows if row.kind == "start_codon" for each in row.parents}
        self._stops = defaultdict[tuple[str, str], list[Row]](list)
        for row in rows:
            for parent in row.parents if row.kind == "stop_codon" else ():
                self._stops[row.gene.contig, parent].append(row)

    def gene(self, parts: list[Row]) -> Gene:
        key = parts[0].gene.contig, next(iter(parts[0].parents), "")
        stops = self._stops.get(key, [])
        outside = [stop for stop in stops if not any(p.gene.start <= stop.gene.start < p.gene.end for p in parts)]
        gene = _joined(parts + outside)
        if not parts[0].is_gtf:
            return gene
        return gene._replace(
            lacks_start=bool(self._started) and key not in self._started, lacks_stop=bool(self._stops) and not stops
        )


def _check_parts(rows: list[Row], name: str) -> None:
    """Exons seldom are all whole codons, and a gene's parts overlap only by a frameshift's few bases."""
    genes = sorted(row.gene[1:3] for row in rows)
    overlap = max((end - following for (_, end), (following, _) in pairwise(genes)), default=0)
    have_one_parent = rows[0].parents and all(row.parents == rows[0].parents for row in rows)
    are_whole = len(rows) > _MOST_WHOLE and all((end - start) % 3 == 0 for start, end in genes)
    if (are_whole and not have_one_parent) or overlap > _MOST_OVERLAP:
        ids = {row.attributes.get("ID") for row in rows}
        link = (
            f"the ID {ids.pop()!r:.40}" if len(ids) == 1 and all(ids) else f"the transcript {rows[0].parents[0]!r:.40}"
        )
        shared = f"{len(rows):,} CDS lines have {link}, which makes them one gene"
        raise DataError(f"{name}: {shared}. Give each gene an ID of its own.")


def _joined(rows: list[Row]) -> Gene:
    """Parts on one strand are read along it, and others in the order of the file."""
    if len({row.gene.strand for row in rows}) == 1:
        rows = sorted(rows, key=lambda row: row.gene[:3], reverse=rows[0].gene.strand == "-")
    first, parts = rows[0], [row.gene.parts[0] for row in rows]
    gene = first.gene._replace(lacks_stop=rows[-1].gene.lacks_stop)
    if gene.end <= gene.start:  # Over the origin, where some programs write the start after the end.
        return gene
    # A gene over the origin is not yet in order, and the phase of a later part says nothing of its start.
    may_wrap = len(rows) > 1 and not gene.lacks_start and min(parts).start == 0
    return gene.with_parts(trimmed(parts, 0 if may_wrap else first.phase) or parts)


def over_origin(gene: Gene, length: int, is_circular: bool) -> Gene:
    """GFF3 does not say which part is read first. On a circle it is the one after the widest gap."""
    parts, way = sorted(gene.parts), 1 if gene.strand == "+" else -1
    gap, k = max((following.start - part.end, k) for k, (part, following) in enumerate(pairwise(parts), 1))
    touch = gene.start == 0 and gene.end == length and not gene.partial
    if gene.end > length or not (is_circular or touch) or gap <= length - (gene.end - gene.start):
        return gene
    if len({part.strand for part in parts}) > 1:
        return gene
    return gene.with_parts(around_origin((parts[k:] + parts[:k])[::way], length))
