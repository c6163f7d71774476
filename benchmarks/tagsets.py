"""Large tag sets. CRFsuite is not run on Korean, where it would take hours."""

import json
import tempfile

import seqlab
from benchmarks.commands import peak_megabytes, python
from benchmarks.measure import percent, speedup, timed, treebank, treebank_path
from benchmarks.peers import CRFsuite
from seqlab.evaluation.tokens import token_scores


def run():
    yield "Task", "Accuracy", "Training"
    train, (sequences, labels) = treebank("gaelic", "train", "xpos"), treebank("gaelic", "test", "xpos")
    seqlab.CRF(max_iter=1).fit(*train)
    times, models = zip(
        timed(lambda: seqlab.CRF(threads=1).fit(*train)), timed(lambda: CRFsuite().fit(*train)), strict=True
    )
    ours, theirs = (percent(token_scores(labels, model.predict(sequences))["accuracy"]) for model in models)
    yield "Gaelic XPOS, 187 tags", f"{ours} (CRFsuite {theirs})", f"{speedup(*times)} ({times[0]:.1f} s)"
    with tempfile.TemporaryDirectory() as folder:
        command = "train", treebank_path("korean", "train"), "--label", "xpos", "-o", f"{folder}/model", "-q"
        seconds, peak = timed(lambda: peak_megabytes(*command, "--threads", "1"))
        scores = json.loads(
            python("cli.py", "eval", treebank_path("korean", "test"), "-m", f"{folder}/model", "--json")
        )
    yield "Korean XPOS, 1,067 tags", percent(scores["accuracy"]), f"{seconds:.0f} s and {peak} MB for the whole command"
