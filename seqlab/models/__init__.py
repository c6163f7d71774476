"""Models: their parameters, how they learn them, and how they turn sequences into a lattice."""
