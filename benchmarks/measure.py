"""Data and clocks for the suites."""

import gc
import os
import statistics
import time
from pathlib import Path

import seqlab

ROOT = Path(__file__).parent.parent


def corpus_path(pattern):
    [path] = Path(os.environ["SEQLAB_CORPORA"]).glob(pattern)
    return path


def treebank_path(name, split):
    return corpus_path(f"text/ud-{name}*/*-{split}.conllu.gz")


def treebank(name, split, label="upos"):
    corpus = seqlab.read(treebank_path(name, split), label)
    return corpus.sequences, corpus.labels


def timed(work):
    gc.collect()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(ours, theirs, rounds=5):
    """Median seconds of each. They take turns, so each starts with the other's data in the processor's caches."""
    ours()
    times = [(timed(ours)[0], timed(theirs)[0]) for _ in range(rounds)]
    return tuple(map(statistics.median, zip(*times, strict=True)))


def speedup(ours, theirs):
    return f"{theirs / ours:.1f}x"


def percent(share):
    return f"{100 * share:.2f}"
