"""One annotation, as each source publishes it."""

import pytest
from made_up_genomes import made_up_eukaryote

import seqlab
from seqlab import bio
from seqlab.data.genes import loci, trimmed
from seqlab.evaluation.genes import gene_scores
from seqlab.io.bio import fasta

GENOME = made_up_eukaryote(12)


def line(kind, part, marks, phase="."):
    return f"chromosome\tx\t{kind}\t{part[0] + 1}\t{part[1]}\t.\t{part[2]}\t{phase}\t{marks}\n"


def coding(gene, marks, has_stop=True):
    parts = trimmed(gene.parts, 0, 0 if has_stop else 3)
    return [
        line("CDS", part, marks.format(k), phase)
        for k, (part, phase) in enumerate(zip(parts, gene.phases, strict=True))
    ]


def codons(gene, marks):
    start, stop = trimmed(gene.parts, 0, gene.length - 3), trimmed(gene.parts, gene.length - 3)
    return [line("start_codon", start[0], marks, 0), line("stop_codon", stop[0], marks, 0)]


def mrna(gene, k):
    return [line("gene", gene[1:4], f"ID=g{k}"), line("mRNA", gene[1:4], f"ID=t{k};Parent=g{k}")]


GTF = 'gene_id "g{0}"; transcript_id "t{0}"; note "a; b, c=d";'.format
STYLES = {
    "RefSeq": lambda g, k: mrna(g, k) + coding(g, f"ID=cds{k};Parent=t{k}"),
    "an id for each line": lambda g, k: mrna(g, k) + coding(g, f"ID=t{k}.cds{{}};Parent=t{k}"),
    "TAIR": lambda g, k: mrna(g, k) + coding(g, f"Parent=t{k},t{k}-Protein;"),
    "only CDS": lambda g, k: coding(g, f"Parent=t{k}")[::-1],
    "AUGUSTUS": lambda g, k: mrna(g, k) + codons(g, f"Parent=t{k}") + coding(g, f"ID=c{k};Parent=t{k}", False),
    "no stop anywhere": lambda g, k: mrna(g, k) + coding(g, f"Parent=t{k}", False),
    "Ensembl GTF": lambda g, k: coding(g, GTF(k), False) + codons(g, GTF(k)) + [line("UTR", (1, 9, "+"), GTF(k))],
    "GTF with the stop inside": lambda g, k: coding(g, GTF(k)) + codons(g, GTF(k)),
    "GTF with no codon lines": lambda g, k: coding(g, GTF(k), False),
}


def read(tmp_path, lines):
    (tmp_path / "dna").write_text(fasta.format_record("chromosome", GENOME.sequences["chromosome"]))
    (tmp_path / "genes").write_text("".join(lines))
    return bio.read_genome(tmp_path / "dna", tmp_path / "genes").genes


@pytest.mark.parametrize("style", STYLES)
def test_styles_give_the_same_genes(tmp_path, style):
    assert (
        read(tmp_path, (each for k, gene in enumerate(GENOME.genes) for each in STYLES[style](gene, k))) == GENOME.genes
    )


def test_isoforms_that_share_lines_are_one_gene(tmp_path):
    whole, first, skipped, last = (10, 400, "+"), (10, 50, "+"), (100, 160, "+"), (350, 400, "+")
    lines = [line("mRNA", whole, "ID=a"), line("mRNA", whole, "ID=b"), line("CDS", first, "ID=1;Parent=a,b", 0)]
    genes = read(tmp_path, [*lines, line("CDS", skipped, "ID=2;Parent=a", 2), line("CDS", last, "ID=3;Parent=a,b", 2)])
    assert ([gene.parts for gene in genes], len(loci(genes))) == ([(first, skipped, last), (first, last)], 1)
    scores = gene_scores(genes, genes[1:], {})
    assert (scores["gene"]["f1"], scores["exon"]["recall"]) == (1, 2 / 3)


def test_the_genes_of_an_operon_stay_apart(tmp_path):
    lines = [line("CDS", (start, start + 90, "+"), f"ID={start};Parent=operon", 0) for start in (10, 200)]
    assert len(read(tmp_path, [line("mRNA", (10, 290, "+"), "ID=operon"), *lines])) == 2


def test_hints_in_both_formats(tmp_path):
    (tmp_path / "star").write_text("chromosome\t101\t160\t1\t1\t0\t7\t2\t30\r\n")
    (tmp_path / "gff").write_text(
        line("intron", (100, 160, "."), "mult=5;pri=4;src=E") + line("ep", (1, 9, "."), "src=W")
    )
    assert bio.read_hints(tmp_path / "star", tmp_path / "gff") == [bio.Intron("chromosome", 100, 160, 12)]
    (tmp_path / "other").write_text(line("exon", (1, 9, "+"), "ID=1"))
    with pytest.raises(seqlab.SeqlabError, match="has no introns"):
        bio.read_hints(tmp_path / "other")
