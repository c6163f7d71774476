"""How kernels run: lazy compilation, vector operations and threads. Nothing here knows of sequences."""
