"""How fast each format is read: the English training split, and CoNLL-2000's for column files."""

import gzip
import json
import tempfile
from pathlib import Path

import datasets

import seqlab
from benchmarks.measure import catalogued, timed


def run():
    datasets.disable_progress_bars()
    corpus = seqlab.read(catalogued("english-ewt", "train"))
    pairs = [list(zip(*each, strict=True)) for each in zip(corpus.sequences, corpus.labels, strict=True)]
    dataset = datasets.Dataset.from_dict({"tokens": corpus.sequences, "tags": corpus.labels})
    files = {
        "CoNLL-U": gzip.decompress(catalogued("english-ewt", "train").read_bytes()).decode(),
        "Three columns": gzip.decompress(catalogued("conll2000", "train").read_bytes()).decode(),
        "word/TAG": "".join(" ".join(map("/".join, each)) + "\n" for each in pairs),
        "TSV": "sentence\tword\ttag\n" + "".join(f"{s}\t{w}\t{y}\n" for s, each in enumerate(pairs) for w, y in each),
        "JSON Lines": "".join(json.dumps(row) + "\n" for row in dataset),
    }
    yield "Source", "Million tokens a second"
    with tempfile.TemporaryDirectory() as folder:
        sources = {name: Path(folder, str(number)) for number, name in enumerate(files)}
        for name, text in files.items():
            sources[name].write_text(text, encoding="utf-8")
        dataset.to_parquet(parquet := Path(folder, "data.parquet"))
        for name, source in (sources | {"Parquet": parquet, "`Dataset`": dataset}).items():
            seconds = sorted(timed(lambda source=source: seqlab.read(source))[0] for _ in range(3))[1]
            yield name, f"{sum(map(len, seqlab.read(source).sequences)) / seconds / 1e6:.1f}"
