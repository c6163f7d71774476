"""Random genomes whose genes are known."""

from itertools import pairwise

import numpy as np
from Bio.Seq import reverse_complement

from seqlab.bio import Gene, GeneModel, Genome
from seqlab.bio.codes import STOP, genetic_code
from seqlab.bio.dna import CODONS


def made_up_genome(n_genes, seed=0, table=11, gc=0.5, contig="contig"):
    """Typical codons after a ribosome-binding site, with random bases between the genes."""
    random, code = np.random.default_rng(seed), genetic_code(table)
    usage = GeneModel.load().engine.priors.codons.usage(np.array([gc]), code)[0] * (code.roles[:64] != STOP)

    def spacer(size):
        return "".join(random.choice(list("ACGT"), size, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2))

    letters, genes = spacer(100), []
    for strand in random.choice(["+", "-"], n_genes).tolist():
        leader = "TAA" + spacer(6) + "AAGGAGGT" + spacer(7)
        gene = "ATG" + "".join(random.choice(CODONS, random.integers(120, 350), p=usage / usage.sum())) + "TAA"
        start = len(letters) + len(leader) * (strand == "+")
        genes.append(Gene(contig, start, start + len(gene), strand, table=table))
        letters += (leader + gene if strand == "+" else reverse_complement(leader + gene)) + spacer(80)
    return Genome({contig: letters}, genes=genes)


def made_up_eukaryote(n_genes, seed=0, contig="chromosome"):
    """Genes of one to four exons, with splice sites like a fly's, in DNA that is rich in A and T."""
    random = np.random.default_rng(seed)
    usage = GeneModel.load().engine.priors.codons.usage(np.array([0.55]), genetic_code(11))[0]
    usage *= genetic_code(1).roles[:64] != STOP

    def spacer(size, shares=(0.31, 0.19, 0.19, 0.31)):
        return "".join(random.choice(list("ACGT"), size, p=shares))

    def intron():
        donor = random.choice(["GTAAGT", "GTGAGT", "GCAAGT"], p=[0.6, 0.35, 0.05])
        return donor + spacer(random.integers(25, 45)) + "CTAAT" + spacer(16, (0.1, 0.3, 0.05, 0.55)) + "TTGCAG"

    letters, genes = spacer(400), []
    for strand in random.choice(["+", "-"], n_genes).tolist():
        coding = "ATG" + "".join(random.choice(CODONS, random.integers(200, 350), p=usage / usage.sum())) + "TAA"
        cuts = [0, *(150 * k + int(random.integers(30)) for k in range(1, random.integers(1, 5))), len(coding)]
        gene, spans = "CAAA", []
        for first, last in pairwise(cuts):
            gene += intron() * bool(first)
            spans.append((len(gene), len(gene) + last - first))
            gene += coding[first:last]
        left, right = len(letters), len(letters) + len(gene)
        parts = [(left + a, left + b, "+") if strand == "+" else (right - b, right - a, "-") for a, b in spans]
        genes.append(Gene.of_parts(contig, parts))
        letters += (gene if strand == "+" else reverse_complement(gene)) + spacer(random.integers(300, 700))
    return Genome({contig: letters}, genes=genes)
