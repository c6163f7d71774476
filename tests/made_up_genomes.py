"""Random genomes whose genes are known."""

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
