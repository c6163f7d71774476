"""The saved models of format 2 in `released/`, and one question for each. Never rewrite those files."""

import json

from support import ROOT

import seqlab

RELEASED = ROOT / "tests" / "released"
EXPECTED = json.loads((RELEASED / "expected-0.4.json").read_text())


def opened(name, path=None):
    load = seqlab.bio.GeneModel.load if name.startswith("spliced") else seqlab.load
    return load(path or RELEASED / f"format2-{name}.seqlab")


def answer(model, given):
    """Labels, and numbers that any change in the model's meaning would move."""
    if isinstance(model, seqlab.bio.GeneModel):
        genome = seqlab.bio.read_genome(ROOT / "corpora/sample.spliced.fna").stretches(tuple(given))
        genes = seqlab.bio.find_genes(genome, model=model)
        return [[list(part[:2]) for part in gene.parts] for gene in genes], [gene.confidence for gene in genes]
    if isinstance(model, seqlab.Pipeline):
        return [[word.text, word.upos, word.feats, word.lemma] for word in model(given).tokens], []
    labels = model.predict([given])
    scores = model.decoder_.lattice([given], exact=True).scores[1, : len(model.classes_)].tolist()
    return labels, scores + (model.confidence([given], labels)[0] if model.probabilistic else [])
