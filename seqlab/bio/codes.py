"""Genetic codes, by their NCBI numbers."""

from functools import cache
from numbers import Integral
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.dna import CODONS, EDGE, N_TRIPLETS
from seqlab.errors import OptionError

SENSE, START, STOP, BOUNDARY = range(4)
BACTERIAL, MYCOPLASMA = 11, 4
_COMMON_STARTS = ("ATG", "GTG", "TTG")  # Others begin under 2% of genes, and would cost more than they gain.


class GeneticCode(NamedTuple):
    number: int
    amino_acids: Array  # a letter's code for each triplet; * for a stop
    roles: Array


def genetic_code(number: int) -> GeneticCode:
    from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

    if not isinstance(number, Integral) or number not in tables:
        raise OptionError(f"There is no genetic code {number!r:.20}. Choose from {', '.join(map(str, tables))}.")
    return _code(int(number))


@cache
def _code(number: int) -> GeneticCode:
    from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

    table = tables[number]
    letters = "".join(table.forward_table.get(codon, "*") for codon in CODONS).ljust(N_TRIPLETS, "X")
    roles = np.full(N_TRIPLETS, SENSE, np.uint8)
    roles[[CODONS.index(codon) for codon in _COMMON_STARTS if codon in table.start_codons]] = START
    roles[list(map(CODONS.index, table.stop_codons))], roles[EDGE] = STOP, BOUNDARY
    return GeneticCode(number, np.frombuffer(letters.encode(), np.uint8), roles)
