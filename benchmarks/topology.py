"""Membrane topology with and without durations, by cross-validation in five folds."""

import seqlab
from benchmarks.measure import catalogued, percent

MODELS = {
    "CRF": seqlab.CRF(),
    "CRF with no durations": seqlab.CRF(durations={}, templates="membrane", c2=60, max_iter=100),
    "HMM with learned durations": seqlab.HMM(durations={"H": "learned"}),
    "HMM": seqlab.HMM(),
}


def run():
    yield "Model", "Residues right", "Training, s", "Million residues a second"
    for each in seqlab.compare(MODELS, seqlab.read(catalogued("transmembrane", "train")), folds=5).results:
        speed = each["tokens_per_second"] / 1e6
        yield each["method"], percent(each["score"]), f"{each['training_seconds']:.1f}", f"{speed:.2f}"
