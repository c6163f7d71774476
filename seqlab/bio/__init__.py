"""Genes: of bacteria, archaea and their phages, and with introns."""

from seqlab.bio.finding import find_genes, self_train
from seqlab.bio.gene_models import GeneModel
from seqlab.bio.products import gene_sequences, proteins
from seqlab.bio.reading import read_genome, read_hints
from seqlab.bio.sites import start_sites
from seqlab.data.genes import Gene, Intron, Part, StartSite
from seqlab.data.genomes import Genome

__all__ = [
    "Gene",
    "GeneModel",
    "Genome",
    "Intron",
    "Part",
    "StartSite",
    "find_genes",
    "gene_sequences",
    "proteins",
    "read_genome",
    "read_hints",
    "self_train",
    "start_sites",
]
