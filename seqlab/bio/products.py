"""The sequences of genes, and of their proteins."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from seqlab.bio import dna
from seqlab.bio.codes import BACTERIAL, translation
from seqlab.bio.given import as_genome
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome


def gene_sequences(genome: Genome | Mapping[str, object], genes: Iterable[Gene]) -> list[str]:
    """Cut the DNA of genes out of their genome.

    Parameters
    ----------
    genome : Genome or dict
        The result of `read_genome`, or {contig: DNA}. The DNA may be strings or Biopython's sequences or
        records.
    genes : iterable of Gene
        Genes of that genome, found or annotated.

    Returns
    -------
    list of str
        Each from 5' to 3', with its parts joined and with its stop codon.

    Examples
    --------
    >>> from seqlab.bio import Gene, gene_sequences
    >>> gene_sequences({"contig1": "CCCTATTTCATCC"}, [Gene("contig1", 2, 11, "-")])
    ['ATGAAATAG']
    """
    return list(map(dna.decode, _bases(genome, genes)))


def proteins(genome: Genome | Mapping[str, object], genes: Iterable[Gene]) -> list[str]:
    """Translate genes, each by its own genetic code, or by code 11 if it states none.

    Parameters
    ----------
    genome : Genome or dict
        The result of `read_genome`, or {contig: DNA}. The DNA may be strings or Biopython's sequences or
        records.
    genes : iterable of Gene
        Genes of that genome, found or annotated.

    Returns
    -------
    list of str
        One letter for each amino acid. Any start codon gives M, and the stop nothing. An ambiguous codon gives X,
        unless all its readings agree.

    Examples
    --------
    >>> from seqlab.bio import Gene, proteins
    >>> proteins({"contig1": "GTGAAATGGTAG"}, [Gene("contig1", 0, 12, "+")])
    ['MKW']
    """
    genes, translated = list(genes), []
    for gene, bases in zip(genes, _bases(genome, genes), strict=True):
        count = (len(bases) - (0 if gene.lacks_stop else 1)) // 3
        codons = np.frombuffer(bases, np.uint8, 3 * max(0, count))
        letters = translation(gene.table or BACTERIAL)[codons[0::3], codons[1::3], codons[2::3]].tobytes().decode()
        translated.append(letters if gene.lacks_start else "M" + letters[1:])
    return translated


def _bases(genome: Genome | Mapping[str, object], genes: Iterable[Gene]) -> Iterator[bytes]:
    sequences = as_genome(genome).sequences
    dna.check(sequences)
    for gene in genes:
        yield b"".join([_cut(sequences[gene.contig], *part) for part in gene.parts])


def _cut(contig: str, start: int, end: int, strand: str) -> bytes:
    bases = dna.encode_plainly(contig[start:end] + contig[max(0, start - len(contig)) : max(0, end - len(contig))])
    return dna.reverse_complement(bases) if strand == "-" else bases
