"""The public way to open a genome and its hints. The formats themselves are in `io/bio/`."""

from seqlab.data.genes import Intron
from seqlab.data.genomes import Genome
from seqlab.io.bio import genome_files, hints
from seqlab.io.files import PathLike


def read_genome(path: PathLike, annotation: PathLike | None = None, *, genes: bool = True) -> Genome:
    """Read a genome, and its genes if they are annotated.

    Parameters
    ----------
    path : str or path
        A FASTA or GenBank file, which may be compressed.
    annotation : str or path, optional
        A GFF3, GTF or GenBank file, whose genes are taken instead of any in `path`. Each isoform is a `Gene`.
    genes : bool, default True
        Whether to read the genes of a GenBank file at `path`. Skipping them is faster.

    Returns
    -------
    Genome
        The contigs, which of them are circular, and the genes.

    Examples
    --------
    >>> from seqlab import bio
    >>> genome = bio.read_genome("corpora/sample.fna", "corpora/sample.gff3")
    >>> list(genome.sequences), len(genome.genes)
    (['plasmid'], 24)
    """
    return genome_files.read_genome(path, annotation, genes=genes)


def read_hints(*paths: PathLike) -> list[Intron]:
    """Read the introns that RNA-seq has shown.

    Parameters
    ----------
    *paths : str or path
        GFF files with lines of the type `intron`, whose `mult` or score is their reads; or STAR's `SJ.out.tab`.

    Returns
    -------
    list of Intron
        For the `hints` of `find_genes` and `self_train`. The reads of an intron in several files are added up.

    Examples
    --------
    >>> from seqlab import bio
    >>> bio.read_hints("corpora/sample.junctions.tab")[0].contig
    'chromosome'
    """
    return hints.read_hints(paths)
