"""Recognises DNA that has no genes like a prokaryote's, where the finder would be confidently wrong."""

from itertools import pairwise

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import dna
from seqlab.bio.prokaryote.survey import Survey
from seqlab.data.genes import Gene
from seqlab.data.genomes import Genome

MITOCHONDRION = "looks like an animal's mitochondrion, whose genes lack the usual starts and stops"
SPARSE = "has too few long genes for a prokaryote, as in a eukaryote with introns"
MITOCHONDRION_SIZES = 8000, 50_000
MITOCHONDRIAL_ODDS = 0.012  # Log odds a base. Vertebrates have twice that, and some archaeal DNA half.
LONG_GENE = 750
# DNA is too sparse if it falls below both shares. A longer stretch varies less, and so is held to more.
SIZES, IN_GENES, IN_LONG_GENES = (20_000, 50_000, 500_000), (0.35, 0.45, 0.5), (0.2, 0.3, 0.4)


def are_mitochondria(survey: Survey) -> Array:
    least, most = MITOCHONDRION_SIZES
    is_clear = survey.mitochondrial_odds > MITOCHONDRIAL_ODDS * survey.lengths
    return is_clear & (least <= survey.lengths) & (survey.lengths <= most)


def is_sparse(genes: list[Gene], genome: Genome) -> bool:
    """Only contigs that could hold a long gene count, and those without their gaps."""
    roomy = {name: letters for name, letters in genome.sequences.items() if len(letters) >= 3 * LONG_GENE}
    sizes = np.array([gene.end - gene.start for gene in genes if gene.contig in roomy])
    total = sum(len(letters) - dna.encode_plainly(letters).count(dna.ANY_BASE) for letters in roomy.values())
    least, least_long = (total * np.interp(total, SIZES, shares) for shares in (IN_GENES, IN_LONG_GENES))
    return bool(total >= SIZES[0] and sizes.sum() < least and sizes[sizes >= LONG_GENE].sum() < least_long)


def is_packed(genes: list[Gene], genome: Genome) -> bool:
    """Whether genes fill the DNA and abut, as in operons. The two shares add up to 1 or more in 25 prokaryotes."""
    gaps = [b.start - a.end for a, b in pairwise(genes) if (a.contig, a.strand) == (b.contig, b.strand)]
    known = sum(len(each) - dna.encode_plainly(each).count(dna.ANY_BASE) for each in genome.sequences.values())
    return sum(gene.length for gene in genes) / max(1, known) + sum(gap < 20 for gap in gaps) / max(1, len(gaps)) > 0.9
