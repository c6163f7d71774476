"""The README's picture: accuracy against tagging speed on English UPOS. It rewrites docs/accuracy-and-speed.svg."""

from matplotlib import rc_context
from matplotlib.figure import Figure
from nltk.tag import PerceptronTagger
from nltk.tag.tnt import TnT

import seqlab
from benchmarks.measure import ROOT, percent, race, treebank
from benchmarks.peers import CRFsuite
from seqlab.evaluation.tokens import token_scores

OURS, THEIRS = "#1565c0", "#6b6b6b"


def run():
    yield "Tagger", "Accuracy", "Speed, against CRFsuite"
    train, (sequences, labels) = treebank("english", "train"), treebank("english", "test")
    pairs = [list(zip(*each, strict=True)) for each in zip(*train, strict=True)]
    crfsuite, tnt, perceptron = CRFsuite().fit(*train), TnT(), PerceptronTagger(load=False)
    tnt.train(pairs)
    perceptron.train(pairs)

    def of_nltk(tagger):
        return lambda batch: [[label for _, label in tagger.tag(words)] for words in batch]

    taggers = {
        "seqlab, bundled": seqlab.load().set_params(threads=1).predict,
        "seqlab CRF": seqlab.CRF(threads=1).fit(*train).predict,
        "seqlab HMM": seqlab.HMM(threads=1).fit(*train).predict,
        "CRFsuite": crfsuite.predict,
        "NLTK perceptron": of_nltk(perceptron),
        "NLTK TnT": of_nltk(tnt),
    }
    points = []
    for name, predict in taggers.items():
        own, peer = race(lambda predict=predict: predict(sequences), lambda: crfsuite.predict(sequences))
        speed, accuracy = 1 if name == "CRFsuite" else peer / own, token_scores(labels, predict(sequences))["accuracy"]
        points.append((name, speed, 100 * accuracy))
        yield name, percent(accuracy), f"{speed:.1f}x"
    draw(points)


def draw(points):
    axes = Figure(figsize=(6.8, 3.3), layout="constrained").subplots()
    for name, speed, accuracy in points:
        colour = OURS if name.startswith("seqlab") else THEIRS
        axes.scatter(speed, accuracy, s=55, color=colour, zorder=2)
        axes.annotate(name, (speed, accuracy), xytext=(8, -3.5), textcoords="offset points", color=colour)
    ticks = [0.3, 1, 3, 10, 30]
    axes.set(
        xscale="log", xlim=(0.25, 80), xlabel="Tagging speed on one thread, against CRFsuite", ylabel="Accuracy, %"
    )
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set_title("English parts of speech (UD EWT, test split)", loc="left", fontsize=11)
    axes.minorticks_off()
    axes.margins(y=0.1)
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.hashsalt": "seqlab"}):
        axes.figure.savefig(ROOT / "docs/accuracy-and-speed.svg", metadata={"Date": None, "Creator": None})
