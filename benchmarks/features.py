"""Every other feature on the English dev split, as one batch and a sentence a call, beside any peer."""

import numpy as np
import seqeval.metrics
import spacy
from nltk.tag import PerceptronTagger

import seqlab
from benchmarks.measure import catalogued, race, speedup, treebank
from benchmarks.peers import CRFsuite
from seqlab.data.spans import Scheme
from seqlab.evaluation.spans import span_scores
from seqlab.integrations import nltk
from seqlab.models.loading import METHODS, class_for


def run():
    yield "Feature", "Peer", "Million tokens a second", "A sentence a call"
    for name, peer, data, ours, theirs in cases():
        size, cells = sum(map(len, data)), []
        for batches in [data], [[sentence] for sentence in data]:
            times = race(*(lambda work=work, b=batches: list(map(work, b)) for work in (ours, theirs or len)), rounds=3)
            cells.append(f"{size / times[0] / 1e6:.2f}" + (f" ({speedup(*times)})" if theirs else ""))
        yield name, peer, *cells


def cases():
    train, (dev, _) = treebank("english", "train"), treebank("english", "dev")
    peer = CRFsuite(algorithm="ap", max_iterations=3).fit(*train)
    models = {name: class_for(name)(threads=1).fit(*train) for name in METHODS if name != "refined-hmm"}
    for name, model in models.items():
        yield f"`predict`, {name}", "CRFsuite", dev, model.predict, peer.predict
    crf, hmm = models["crf"], models["hmm"]
    yield "`predict_marginals`", "CRFsuite", dev, crf.predict_marginals, lambda batch: list(map(peer.marginals, batch))
    yield (
        "Posterior decoding",
        "CRFsuite",
        dev,
        lambda b: crf.predict(b, decoding="posterior"),
        lambda b: list(map(peer.tag_by_marginals, b)),
    )
    entities = seqlab.read(catalogued("english-uner", "train"))
    ner = seqlab.CRF(threads=1).fit(entities.sequences, entities.labels)
    rival = CRFsuite(algorithm="ap", max_iterations=3).fit(entities.sequences, entities.labels)
    yield "`spans`, with confidence", "CRFsuite", dev, ner.spans, lambda batch: list(map(rival.tag_with_chances, batch))
    yield "Five best paths", "", dev, lambda batch: crf.predict_nbest(batch, 5), None
    yield "Five samples", "", dev, lambda batch: crf.sample_labels(batch, 5), None
    yield (
        "A pin and a forbidden move",
        "",
        dev,
        lambda b: crf.predict(b, pins=[{0: "X"}] * len(b), forbidden=[("DET", "VERB")]),
        None,
    )
    yield "`log_prob`", "", dev, hmm.log_prob, None
    yield (
        "`tag_text`",
        "",
        dev,
        lambda batch: crf.tag_text("\n\n".join(map(" ".join, batch))),
        None,
    )

    random = np.random.default_rng(0)
    vectors = [random.normal(size=(len(sentence), 20)) for sentence in train[0][:2000]]
    dense = CRFsuite(
        lambda rows: [dict(zip("abcdefghijklmnopqrst", row, strict=True)) for row in rows.tolist()],
        algorithm="ap",
        max_iterations=1,
    )
    ours = seqlab.CRF(threads=1, max_iter=1).fit(vectors, train[1][:2000])
    yield "Vectors of 20 numbers", "CRFsuite", vectors, ours.predict, dense.fit(vectors, train[1][:2000]).predict

    perceptron = PerceptronTagger(load=False)
    perceptron.train([list(zip(*pair, strict=True)) for pair in zip(*train, strict=True)][:3000], nr_iter=1)
    yield "NLTK's `tag_sents`", "NLTK's perceptron", dev, nltk.Tagger(crf).tag_sents, perceptron.tag_sents
    ours, theirs = spacy.blank("en"), spacy.load("en_core_web_sm", enable=["tok2vec", "tagger", "attribute_ruler"])
    ours.add_pipe("seqlab", config={"tagset": "universal"}).tagger.set_params(threads=1)
    yield (
        "spaCy's `pipe`",
        "en_core_web_sm",
        dev,
        *(lambda b, nlp=nlp: list(nlp.pipe(map(" ".join, b))) for nlp in (ours, theirs)),
    )
    chunks = seqlab.read(catalogued("conll2000", "test")).labels
    yield (
        "Span F1",
        "seqeval",
        chunks,
        lambda b: span_scores(b, b, Scheme("IOB2")),
        lambda b: seqeval.metrics.classification_report(b, b),
    )
