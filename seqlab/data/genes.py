"""Plain data: a gene and its parts."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

SHORTEST_INTRON = 20


class Part(NamedTuple):
    """A stretch of a gene's coding sequence, such as an exon.

    Parameters
    ----------
    start, end : int
        Positions on the forward strand, counted from 0.
    strand : {"+", "-"}
        The strand that it is read from.

    Examples
    --------
    >>> from seqlab.bio import Gene
    >>> Gene("contig1", 2, 11, "+").parts
    (Part(start=2, end=11, strand='+'),)
    """

    start: int
    end: int
    strand: str


class Gene(NamedTuple):
    """A protein-coding gene: `sequence[start:end]` holds it, with its stop codon.

    Parameters
    ----------
    contig : str
        The name of its sequence.
    start, end : int
        Positions on the forward strand, counted from 0. Over the origin of a circle, `end` runs past the
        sequence's length.
    strand : {"+", "-"}
        The strand that it is read from.
    lacks_start, lacks_stop : bool, default False
        Whether its 5' or its 3' end is cut off, by the end of a contig or by a gap.
    table : int, optional
        The NCBI number of its genetic code.
    confidence : float, optional
        The probability that there is a gene with this stop; or, from a model with introns, with all these exons.
    start_confidence : float, optional
        The probability that there is one with this stop and this start.
    joined : tuple of Part, optional
        Its parts if it has several, as a spliced or frameshifted gene does. `Gene.of_parts` fills this in.
    exon_confidences : tuple of float, optional
        From a model with introns: for each part, the probability that there is an exon with both its ends.

    Attributes
    ----------
    parts : tuple of Part
        One or more, in the order in which they are read.
    phases : list of int
        For each part, the bases before its first whole codon.
    intron_lengths : list of int
        The bases between its parts, from left to right.
    length : int
        The bases in all its parts.
    partial : bool
        Whether it lacks either end.

    Examples
    --------
    >>> from seqlab.bio import Gene
    >>> gene = Gene("contig1", 2, 11, "+")
    >>> "CCATGAAATAGCC"[gene.start : gene.end], gene.partial
    ('ATGAAATAG', False)
    >>> Gene.of_parts("contig1", [(2, 6, "+"), (30, 35, "+")]).length
    9
    """

    contig: str
    start: int
    end: int
    strand: str
    lacks_start: bool = False
    lacks_stop: bool = False
    table: int | None = None
    confidence: float | None = None
    start_confidence: float | None = None
    joined: tuple[Part, ...] = ()
    exon_confidences: tuple[float, ...] = ()

    @classmethod
    def of_parts(cls, contig: str, parts: Sequence[tuple[int, int, str]]) -> Gene:
        """A gene from the first base of any of its parts to the last. Parts that go straight on become one.

        Parameters
        ----------
        contig : str
            The name of its sequence.
        parts : sequence of (int, int, str)
            The start, end and strand of each, in the order in which they are read.
        """
        merged = [Part(*parts[0])]
        for start, end, strand in parts[1:]:
            before = merged[-1]
            if strand == before.strand and (start == before.end if strand == "+" else end == before.start):
                merged[-1] = Part(min(start, before.start), max(end, before.end), strand)
            else:
                merged.append(Part(start, end, strand))
        starts, ends, strands = zip(*merged, strict=True)
        return cls(contig, min(starts), max(ends), strands[-1], joined=tuple(merged) if merged[1:] else ())

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.joined or (Part(self.start, self.end, self.strand),)

    @property
    def phases(self) -> list[int]:
        return [read % 3 for read in accumulate((start - end for start, end, _ in self.parts[:-1]), initial=0)]

    @property
    def intron_lengths(self) -> list[int]:
        return [after.start - before.end for before, after in pairwise(self.joined[:: 1 if self.strand == "+" else -1])]

    @property
    def length(self) -> int:
        return sum(part.end - part.start for part in self.joined) or self.end - self.start

    @property
    def partial(self) -> bool:
        return self.lacks_start or self.lacks_stop

    def with_parts(self, parts: Sequence[tuple[int, int, str]]) -> Gene:
        """The same gene in another place.

        Parameters
        ----------
        parts : sequence of (int, int, str)
            As for `of_parts`.
        """
        moved = Gene.of_parts(self.contig, parts)
        return self._replace(start=moved.start, end=moved.end, strand=moved.strand, joined=moved.joined)

    def within(self, first: int, last: int, contig: str) -> Gene | None:
        """Cut the gene down to its whole codons between two positions.

        Parameters
        ----------
        first, last : int
            The start and the end of a stretch of its contig.
        contig : str
            The name of that stretch.

        Returns
        -------
        Gene or None
            With positions counted from `first`, and marked as lacking any end that was cut off. None if no
            codon is left.
        """
        read, kept = 0, list[int]()  # Where each overlap with the stretch starts and ends, among the gene's own bases.
        for start, end, strand in self.parts:
            low, high = max(start, first), min(end, last)
            if low < high:
                kept += (
                    (read + low - start, read + high - start)
                    if strand == "+"
                    else (read + end - high, read + end - low)
                )
            read += end - start
        if not kept:
            return None
        upstream, downstream = (-(-cut // 3) * 3 for cut in (kept[0], read - kept[-1]))
        parts = [(a - first, b - first, strand) for a, b, strand in trimmed(self.parts, upstream, downstream)]
        if not parts or any(a < 0 or b > last - first for a, b, _ in parts):
            return None
        ends = self.lacks_start or upstream > 0, self.lacks_stop or downstream > 0
        return Gene(contig, 0, 0, self.strand, *ends, self.table).with_parts(parts)


class StartSite(NamedTuple):
    """How a gene starts. All three are None if its start is cut off.

    Parameters
    ----------
    codon : str
        Its first three bases.
    motif : str or None
        The longest part of AGGAGG, the usual ribosome-binding site, that lies 3 to 15 bases before it.
    spacer : int or None
        The bases between the two.

    Examples
    --------
    >>> from seqlab.bio import Gene, start_sites
    >>> start_sites({"contig1": "ATGAAATAG"}, [Gene("contig1", 0, 9, "+")])
    [StartSite(codon='ATG', motif=None, spacer=None)]
    """

    codon: str | None
    motif: str | None
    spacer: int | None


class Intron(NamedTuple):
    """An intron that RNA-seq has shown. Its strand is read from the DNA.

    Parameters
    ----------
    contig : str
        The name of its sequence.
    start, end : int
        Positions on the forward strand, counted from 0: `sequence[start:end]` holds it.
    reads : int, default 1
        How many reads span it.

    Examples
    --------
    >>> from seqlab.bio import Intron
    >>> Intron("contig1", 120, 185, reads=40).end
    185
    """

    contig: str
    start: int
    end: int
    reads: int = 1


def have_introns(genes: Sequence[Gene], fewest: int = 10) -> bool:
    """A prokaryote may have a few genes in parts. Baker's yeast has introns in 5% of its genes."""
    n_spliced = sum(max(gene.intron_lengths) >= SHORTEST_INTRON for gene in genes if gene.joined)
    return n_spliced >= max(fewest, len(genes) / 50)


def loci(genes: Iterable[Gene]) -> list[list[Gene]]:
    """The transcripts of each gene: those that share a start, a stop or a splice site, directly or through others."""
    groups: dict[tuple[str, str, int, bool], list[Gene]] = {}

    def sites(gene: Gene) -> list[tuple[str, str, int, bool]]:
        return [(gene.contig, strand, at, at == end) for start, end, strand in gene.parts for at in (start, end)]

    for gene in genes:
        met = {id(groups[site]): groups[site] for site in sites(gene) if site in groups}
        largest, *others = sorted(met.values(), key=len, reverse=True) or [[]]
        for each in [*chain(*others), gene]:
            largest.append(each)
            groups |= dict.fromkeys(sites(each), largest)
    return list({id(group): group for group in groups.values()}.values())


def trimmed(parts: Sequence[Part], upstream: int, downstream: int = 0) -> list[Part]:
    """Without so many bases at the 5' and at the 3' end."""
    left, wanted = [], sum(end - start for start, end, _ in parts) - upstream - downstream
    for start, end, strand in parts:
        skipped = min(upstream, end - start)
        size = min(end - start - skipped, wanted)
        if size > 0:
            first = start + skipped if strand == "+" else end - skipped - size
            left.append(Part(first, first + size, strand))
        upstream, wanted = upstream - skipped, wanted - size
    return left


def around_origin(parts: Sequence[Part], length: int) -> list[Part]:
    """Those of a gene on a circle. The parts that lie beyond the origin count on from there."""
    way = 1 if parts[0].strand == "+" else -1
    if any(part.strand != parts[0].strand for part in parts):
        return list(parts)
    ascending = list(parts[::way])
    for k in range(1, len(ascending)):
        start, end, strand = ascending[k]
        if ascending[k - 1].start - start > length / 2 or (start == 0 and ascending[k - 1].end == length):
            ascending[k] = Part(start + length, end + length, strand)
    return ascending[::way]
