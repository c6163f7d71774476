"""Secondary structure beside CRFsuite, on one thread."""

import seqlab
from benchmarks.measure import catalogued, percent, race, speedup, timed
from benchmarks.peers import CRFsuite, residue_features
from seqlab.evaluation.tokens import token_scores


def run():
    sequences, labels, mask = (catalogued("secondary-structure", key) for key in ("train", "label_file", "mask"))
    train, test = (seqlab.read(sequences, labels, mask=mask, split=split) for split in ("train", "test"))
    unmasked = seqlab.read(sequences, labels)  # CRFsuite cannot leave a label out.
    seqlab.CRF().fit(train.sequences[:200], train.labels[:200])  # Loads the kernels.
    our_training, ours = timed(lambda: seqlab.CRF(threads=1).fit(train.sequences, train.labels))
    their_training, theirs = timed(lambda: CRFsuite(residue_features).fit(unmasked.sequences, unmasked.labels))
    by_marginals = (lambda: ours.predict(test.sequences)), lambda: list(map(theirs.tag_by_marginals, test.sequences))
    by_path = (lambda: ours.predict(test.sequences, decoding="viterbi")), lambda: theirs.predict(test.sequences)
    yield "Decoding", "Q3", "CRFsuite's", "Training", "Tagging"
    for name, runs in ("Posterior", by_marginals), ("Best path", by_path):
        scores = [percent(token_scores(test.labels, run())["accuracy"]) for run in runs]
        yield name, *scores, f"{speedup(our_training, their_training)} ({our_training:.1f} s)", speedup(*race(*runs))
