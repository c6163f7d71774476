"""L-BFGS on CRFsuite's own features and objective: the time to come within 0.1% of the optimum on CoNLL-2000."""

import seqlab
from benchmarks.measure import catalogued, race, speedup, timed
from benchmarks.peers import CRFsuite, chunk_features


def run():
    corpus = seqlab.read(catalogued("conll2000", "train"))
    data = list(map(chunk_features, corpus.sequences)), corpus.labels

    seconds, peer = timed(lambda: CRFsuite(list, c1=0, c2=1, max_iterations=1000).fit(*data))
    log = peer.trainer.logparser.iterations
    target = log[-1]["loss"] * 1.001
    their_count = next(k for k, iteration in enumerate(log, 1) if iteration["loss"] <= target)
    theirs = seconds - sum(iteration["time"] for iteration in log[their_count:])

    history = seqlab.CRF(scheme="none", c2=1).fit(*data).history_
    count = next(record["iteration"] for record in history if record["objective"] <= target)
    one, two = race(
        *(lambda n=n: seqlab.CRF(scheme="none", c2=1, max_iter=count, threads=n).fit(*data) for n in (1, 2)), rounds=3
    )
    yield "Optimum", "CRFsuite's", "Iterations", "CRFsuite's", "One thread", "Two threads against one"
    optima = f"{history[-1]['objective']:,.0f}", f"{log[-1]['loss']:,.0f}"
    yield *optima, str(count), str(their_count), f"{speedup(one, theirs)} ({one:.1f} s)", f"{one / two:.2f}x"
