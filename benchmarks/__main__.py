"""Runs seqlab beside its peers and prints the tables of docs/benchmarks.md: python -m benchmarks [SUITE ...]"""

import os
import sys
from importlib import import_module

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

SUITES = [
    "picture",
    "crf",
    "spans",
    "tagsets",
    "cost",
    "lbfgs",
    "family",
    "priors",
    "features",
    "drop-in",
    "suggest",
    "documents",
]
SUITES += ["hmm", "baum-welch", "hmmlearn-layer", "genes", "mixtures", "introns", "bases", "proteins", "topology"]
SUITES += ["pipelines", "english", "torch-layer", "encoder-speed", "encoders", "distilling"]
SUITES += ["reading", "document-speed", "commands", "scale", "haswell"]

if "SEQLAB_CORPORA" not in os.environ or not set(SUITES) >= set(sys.argv[1:]):
    sys.exit(f"Set SEQLAB_CORPORA to the folder of corpora, and name any of the suites {', '.join(SUITES)}.")
for name in sys.argv[1:] or SUITES:
    print(f"\n{name}:\n")
    for number, row in enumerate(import_module(f"benchmarks.{name.replace('-', '_')}").run()):
        print("| " + " | ".join(row) + " |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
