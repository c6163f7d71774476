"""Introns that RNA-seq has shown: GFF with `intron` lines, or STAR's table of junctions."""

import re
from collections import Counter
from collections.abc import Iterable

from seqlab.data.genes import Intron
from seqlab.errors import DataError
from seqlab.io.bio.gff_lines import parse_row
from seqlab.io.files import PathLike, display_name, read_blocks, whole_lines

# The contig, the first and last base, the strand, the motif, whether it is annotated, and the reads that map once.
_STAR = re.compile(r"(\S+)\s+([0-9]{1,12})\s+([0-9]{1,12})\s+[012]\s+[0-6]\s+[01]\s+([0-9]{1,12})\s+[0-9]+\s+[0-9]+\s*")
_COUNT = re.compile(r"[1-9][0-9]{0,11}(\.0*)?")


def read_hints(paths: Iterable[PathLike]) -> list[Intron]:
    """The reads of an intron that is listed several times are added up."""
    reads = Counter[tuple[str, int, int]]()
    for path in paths:
        name, n_before = display_name(path), reads.total()
        lines = (line for block, _ in whole_lines(read_blocks(path), name) for line in block)
        for number, line in enumerate(lines, 1):
            if match := _STAR.fullmatch(line):
                reads[match[1], int(match[2]) - 1, int(match[3])] += max(1, int(match[4]))
            elif line.strip() and not line.lstrip().startswith("#"):
                try:
                    row = parse_row(line, f"{name}, line {number}")
                except DataError as error:
                    raise DataError(f"{error} Hints are GFF, or STAR's SJ.out.tab.") from None
                if row.gene.strand not in ("+", "-", ".", "?"):  # A damaged row of STAR's has as many columns as GFF.
                    raise DataError(f"{name}, line {number} is neither GFF nor a row of SJ.out.tab: {line!r:.60}.")
                if row.kind.lower() == "intron":
                    count = row.attributes.get("mult", row.score)
                    reads[row.gene[:3]] += int(float(count)) if _COUNT.fullmatch(count) else 1
        if reads.total() == n_before:
            raise DataError(
                f"{name} has no introns. Hints are GFF with lines of the type intron, or STAR's SJ.out.tab."
            )
    return [Intron(*place, count) for place, count in reads.items()]
