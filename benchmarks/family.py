"""The perceptron beside CRFsuite's, and `compare` with seven methods beside one CRFsuite CRF, on English UPOS."""

import seqlab
from benchmarks.commands import python
from benchmarks.measure import percent, race, speedup, timed, treebank, treebank_path
from benchmarks.peers import CRFsuite
from seqlab.evaluation.tokens import token_scores


def run():
    train, (sequences, labels) = treebank("english", "train"), treebank("english", "test")
    fits = (
        lambda: seqlab.Perceptron(threads=1).fit(*train),
        lambda: CRFsuite(algorithm="ap", max_iterations=10).fit(*train),
    )
    ours, theirs = (percent(token_scores(labels, fit().predict(sequences))["accuracy"]) for fit in fits)
    yield "Measure", "Result"
    yield "The perceptron's accuracy", f"{ours} (CRFsuite's, 10 epochs: {theirs})"
    yield "Its training", speedup(*race(*fits, rounds=3))
    command = "cli.py", "compare", *(treebank_path("english", split) for split in ("train", "test")), "--threads", 1
    python(*command)  # Compiles any kernels that are missing.
    seconds, peer = timed(lambda: python(*command))[0], timed(lambda: CRFsuite().fit(*train))[0]
    yield (
        "The whole `compare` command, against training one CRF in CRFsuite",
        f"{speedup(seconds, peer)} ({seconds:.0f} s)",
    )
