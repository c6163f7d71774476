"""Runs seqlab beside its peers and prints the tables of docs/benchmarks.md: python -m benchmarks [SUITE ...]"""

import os
import sys

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

from benchmarks import (
    baum_welch,
    commands,
    crf,
    drop_in,
    features,
    genes,
    hmm,
    lbfgs,
    proteins,
    reading,
    scale,
    spans,
    tagsets,
)

SUITES = {"crf": crf.run, "lbfgs": lbfgs.run, "commands": commands.run}
SUITES |= {"hmm": hmm.run, "baum-welch": baum_welch.run, "tagsets": tagsets.run}
SUITES |= {"spans": spans.run, "drop-in": drop_in.run, "reading": reading.run}
SUITES |= {"genes": genes.run, "bases": genes.run_bases, "proteins": proteins.run}
SUITES |= {"features": features.run, "scale": scale.run}

if "SEQLAB_CORPORA" not in os.environ or not SUITES.keys() >= set(sys.argv[1:]):
    sys.exit(f"Set SEQLAB_CORPORA to the folder of corpora, and name any of the suites {', '.join(SUITES)}.")
for name in sys.argv[1:] or SUITES:
    print(f"\n{name}:\n")
    for number, row in enumerate(SUITES[name]()):
        print("| " + " | ".join(row) + " |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
