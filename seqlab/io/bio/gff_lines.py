"""One line of GFF3 (specification 1.26) or of GTF. Both count from 1 and include both ends."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from seqlab.data.genes import Gene
from seqlab.errors import DataError

_POSITION = re.compile(r" *0*[1-9][0-9]{0,11} *")
_GTF = re.compile(r"(?:^|;)\s*(?:gene|transcript)_id\s+[^=\s]")
_GTF_PAIR = re.compile(r'(\w+)\s+(?:"([^"]*)"|([^;\s]+))')
_TERMS = {
    "SO:0000316": "CDS",
    "SO:0000336": "pseudogene",
    "SO:0000234": "mRNA",
    "SO:0000673": "transcript",
    "cds": "CDS",
}
_PSEUDO_TYPES = "pseudogene", "pseudogenic_CDS", "transposable_element_gene"


class Row(NamedTuple):
    gene: Gene
    kind: str
    phase: int
    score: str
    attributes: dict[str, str]
    is_gtf: bool  # Then its transcript stands as its Parent.

    @property
    def is_pseudo(self) -> bool:
        marks = self.attributes
        return self.kind in _PSEUDO_TYPES or marks.get("pseudo", "").lower() == "true" or "pseudogene" in marks

    @property
    def parents(self) -> list[str]:
        parent = self.attributes.get("Parent")
        return [] if not parent else [parent] if self.is_gtf else parent.split(",")


def parse_row(line: str, where: str) -> Row:
    fields = line.split("\t")
    if len(fields) < 8:
        raise DataError(f"{where}: {len(fields)} tab-separated columns, but GFF3 has 9. The line is {line!r:.60}.")
    contig, _, kind, start, end, score, strand, phase = map(str.strip, fields[:8])
    kind, last = _TERMS.get(kind, kind), "".join(fields[8:9])
    if not (_POSITION.fullmatch(start) and _POSITION.fullmatch(end)):
        raise DataError(f"{where}: the start and end must be whole numbers from 1, not {start!r:.20} and {end!r:.20}.")
    if kind == "CDS" and strand not in ("+", "-"):
        raise DataError(f"{where}: the strand of a CDS is + or -, not {strand!r:.20}.")
    if last.startswith('"') and last.rstrip().endswith('"'):  # A spreadsheet quotes a cell that has quotes or commas.
        last = last.rstrip()[1:-1].replace('""', '"')
    is_gtf = bool(_GTF.search(last))
    marks = _gtf_marks(last, kind) if is_gtf else _gff3_marks(last)
    prodigal = marks.get("partial", "")
    cut = ["start_range" in marks or prodigal[:1] == "1", "end_range" in marks or prodigal[1:] == "1"]
    table = int(marks["transl_table"]) if re.fullmatch("[0-9]{1,2}", marks.get("transl_table", "")) else None
    upstream, downstream = cut if strand != "-" else cut[::-1]
    gene = Gene(contig if is_gtf else unquote(contig), int(start) - 1, int(end), strand, upstream, downstream, table)
    return Row(gene, kind, {"1": 1, "2": 2}.get(phase, 0), score, marks, is_gtf)


def _gff3_marks(text: str) -> dict[str, str]:
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in text.split(";"))}


def _gtf_marks(text: str, kind: str) -> dict[str, str]:
    given = {key: quoted or bare for key, quoted, bare in _GTF_PAIR.findall(text)}
    marks = {key: given[key] for key in ("transl_table", "pseudo", "pseudogene", "mult") if key in given}
    if kind in ("gene", "CDS") and "pseudogene" in given.get("gene_biotype", given.get("gene_type", "")):
        marks["pseudo"] = "true"
    return marks | {"Parent": given.get("transcript_id") or given.get("gene_id", "")}
