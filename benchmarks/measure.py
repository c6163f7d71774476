"""Data and clocks for the suites."""

import gc
import os
import statistics
import time
import tomllib
from pathlib import Path

import seqlab

ROOT = Path(__file__).parent.parent


CATALOGUE = tomllib.loads((ROOT / "corpora" / "catalogue.toml").read_text(encoding="utf-8"))


def catalogued(name, split):
    files = CATALOGUE[name][split]
    return Path(os.environ["SEQLAB_CORPORA"], files if isinstance(files, str) else files[0])


def genome(name):
    return seqlab.bio.read_genome(*(Path(os.environ["SEQLAB_CORPORA"], file) for file in CATALOGUE[name]["genome"]))


def treebank_path(language, split):
    return catalogued(next(name for name in CATALOGUE if name.startswith(language)), split)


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
