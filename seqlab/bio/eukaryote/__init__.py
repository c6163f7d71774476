"""The finder of genes with introns: candidate exons, on the segment lattice."""
