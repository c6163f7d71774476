"""GenBank flat files, through Biopython."""

import io
import warnings
from typing import Any

from seqlab.data.genes import Gene, Part, StartSite, around_origin, trimmed
from seqlab.data.genomes import Genome
from seqlab.errors import DataError
from seqlab.io.bio.gene_headers import gene_ids, site_marks


def read_genome(text: str, name: str, annotated: bool) -> Genome:
    from Bio.GenBank.Scanner import GenBankScanner

    if not text.rstrip().endswith("//"):
        raise DataError(f"{name} is cut short: a GenBank record ends with a line of //.")
    genome = Genome({})
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about the layout of headers.
            for record in GenBankScanner().parse_records(io.StringIO(text), do_features=annotated):
                _add(genome, record, name)
    except DataError:
        raise
    except Exception as error:  # Biopython raises many kinds.
        raise DataError(f"{name} is not sound GenBank: {str(error).strip()!r:.120}.") from None
    return genome


def _add(genome: Genome, record: Any, name: str) -> None:
    if record.id in genome.sequences:
        raise DataError(f"{name}: the id {record.id!r:.60} is repeated. Give each sequence an id of its own.")
    if not record.seq.defined:
        raise DataError(f"{name}: {record.id} has no sequence. Download it as GenBank (full), or as FASTA.")
    genome.sequences[record.id] = str(record.seq)
    if record.annotations.get("topology") == "circular":
        genome.circular.add(record.id)
    for feature in record.features:
        is_pseudo = not {"pseudo", "pseudogene"}.isdisjoint(feature.qualifiers)
        if feature.type == "CDS" or (is_pseudo and feature.type == "gene"):
            if feature.location is None:
                raise DataError(f"{name}: a {feature.type} of {record.id} has a location that cannot be read.")
            (genome.pseudogenes if is_pseudo else genome.genes).append(_gene(feature, record))


def _gene(feature: Any, record: Any) -> Gene:
    from Bio.SeqFeature import ExactPosition

    located = feature.location.parts  # They come in the order in which they are read.
    parts = [Part(int(each.start), int(each.end), "-" if each.strand == -1 else "+") for each in located]
    if record.annotations.get("topology") == "circular":
        parts = around_origin(parts, len(record))
    first, last = located[0], located[-1]
    ends = first.end if first.strand == -1 else first.start, last.start if last.strand == -1 else last.end
    lacks_start, lacks_stop = (not isinstance(position, ExactPosition) for position in ends)
    skipped = int(feature.qualifiers.get("codon_start", [1])[0]) - 1
    table = int(feature.qualifiers["transl_table"][0]) if "transl_table" in feature.qualifiers else None
    gene = Gene.of_parts(record.id, trimmed(parts, skipped) or parts)
    return gene._replace(lacks_start=lacks_start, lacks_stop=lacks_stop, table=table)


def format_genes(genome: Genome, genes: list[Gene], sites: list[StartSite], proteins: list[str]) -> str:
    """A record for each contig, with its sequence."""
    from Bio import SeqIO
    from Bio.Seq import Seq
    from Bio.SeqFeature import SeqFeature
    from Bio.SeqRecord import SeqRecord

    records = {}
    for name, letters in genome.sequences.items():
        marks = {"molecule_type": "DNA", "topology": "circular" if name in genome.circular else "linear"}
        records[name] = SeqRecord(Seq(letters), name, name, "genes predicted by seqlab", annotations=marks)
    for gene, id_, site, protein in zip(genes, gene_ids(genes), sites, proteins, strict=True):
        notes = [] if gene.exon_confidences else [site_marks(site)]
        note = ";".join(notes + ([] if gene.confidence is None else [f"confidence={gene.confidence:.3f}"]))
        qualifiers = {"locus_tag": id_, "transl_table": gene.table, "note": note, "translation": protein}
        record = records[gene.contig]
        record.features.append(SeqFeature(_location(gene, len(record)), "CDS", qualifiers=qualifiers))
    with warnings.catch_warnings(action="ignore"):  # A long name widens the first line, which readers allow.
        SeqIO.write((record for record in records.values() if len(record)), text := io.StringIO(), "genbank")
    return text.getvalue()


def _location(gene: Gene, length: int) -> Any:
    from Bio.SeqFeature import AfterPosition, BeforePosition, CompoundLocation, SimpleLocation

    rows: list[list[Any]] = []
    for start, end, strand in gene.parts:
        way = 1 if strand == "+" else -1
        halves = [[start, min(end, length), way], [max(0, start - length), end - length, way]][::way]
        rows += [half for half in halves if half[0] < half[1]]
    for row, is_cut, way in (rows[0], gene.lacks_start, 1), (rows[-1], gene.lacks_stop, -1):
        if is_cut:
            side = int(row[2] != way)
            row[side] = (BeforePosition, AfterPosition)[side](row[side])
    parts = [SimpleLocation(*row) for row in rows]
    return CompoundLocation(parts) if parts[1:] else parts[0]
