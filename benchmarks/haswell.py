"""Speed and results with AVX-512 switched off, against the machine's own instructions."""

import json

import numpy as np

import seqlab
from benchmarks.commands import python
from benchmarks.measure import genome, percent, race, treebank

HASWELL = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+fma,+popcnt,+lzcnt,+sse4.2"}


def measured():
    """For each task, its seconds and its answers."""
    train, (sequences, _), coli = treebank("english", "train"), treebank("english", "test"), genome("e-coli")
    crf = seqlab.CRF(threads=1).fit(*train)
    tasks = {
        "CRF training": lambda: seqlab.CRF(threads=1).fit(*train).predict(sequences),
        "CRF tagging": lambda: crf.predict(sequences),
        "Posterior decoding": lambda: crf.predict(sequences, decoding="posterior"),
        "Baum-Welch": lambda: seqlab.HMM(n_states=17, max_iter=5, threads=1).fit(train[0]).predict(sequences),
        "Gene finding": lambda: [[str(gene[:4]) for gene in seqlab.bio.find_genes(coli)]],
    }
    return {name: (race(task, int, rounds=3)[0], np.concatenate(task()).tolist()) for name, task in tasks.items()}


def run():
    code = "import json; from benchmarks.haswell import measured; print(json.dumps(measured()))"
    own, plain = (json.loads(python("-c", code, **variables)) for variables in ({}, HASWELL))
    yield "Task", "Speed without AVX-512", "Answers that are the same, %"
    for name, (seconds, answers) in own.items():
        same = np.mean([a == b for a, b in zip(answers, plain[name][1], strict=True)])
        yield name, f"{seconds / plain[name][0]:.2f}x", percent(same)
