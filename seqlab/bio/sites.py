"""What lies at the start of a gene: its first codon, and any Shine-Dalgarno sequence before it."""

from collections.abc import Iterable, Mapping

from seqlab.bio import dna
from seqlab.bio.given import as_genome
from seqlab.data.genes import Gene, StartSite
from seqlab.data.genomes import Genome

MOTIFS = "AGGAGG", "GGAGG", "AGGAG", "GGAG", "GAGG", "AGGA", "GGA", "GAG", "AGG"  # The strongest first.
SPACERS = (5, 10), (3, 15)  # The usual distances from a motif to the start, and the possible ones.
UPSTREAM = 21
_NONE = StartSite(None, None, None)


def start_sites(genome: Genome | Mapping[str, object], genes: Iterable[Gene]) -> list[StartSite]:
    """Describe the start of each gene.

    Parameters
    ----------
    genome : Genome or dict
        The result of `read_genome`, or {contig: DNA}.
    genes : iterable of Gene
        Genes of that genome, found or annotated.

    Returns
    -------
    list of StartSite
        Each has the start `codon`, and the `motif` of the ribosome-binding site with its `spacer`.

    Examples
    --------
    >>> from seqlab.bio import Gene, start_sites
    >>> start_sites({"contig1": "CCAGGAGGTACACCGTGAAATAG"}, [Gene("contig1", 14, 23, "+")])
    [StartSite(codon='GTG', motif='AGGAGG', spacer=6)]
    """
    whole = as_genome(genome)
    return [_NONE if gene.lacks_start else _site(_leader(whole, gene)) for gene in genes]


def _leader(genome: Genome, gene: Gene) -> str:
    """Up to the end of the start codon."""
    letters, (start, end, strand) = genome.sequences[gene.contig], gene.parts[0]
    first, last = (start - UPSTREAM, start + 3) if strand == "+" else (end - 3, end + UPSTREAM)
    stretch = letters[max(0, first) : last]
    if gene.contig in genome.circular and (first < 0 or last > len(letters)):
        places = (k % len(letters) for k in range(first, last))
        stretch = letters[:0].join(letters[k : k + 1] for k in places)
    bases = dna.encode_plainly(stretch)
    return dna.decode(bases if strand == "+" else dna.reverse_complement(bases))


def _site(leader: str) -> StartSite:
    start = len(leader) - 3
    for motif in MOTIFS:
        for nearest, furthest in SPACERS if motif in leader else ():
            place = leader.rfind(motif, max(0, start - furthest - len(motif)), max(0, start - nearest))
            if place >= 0:
                return StartSite(leader[start:], motif, start - place - len(motif))
    return StartSite(leader[start:], None, None)
