"""Whole processes on ten million tokens: the English training split over and over, with ever-new words."""

import gzip
import os
import re
import tempfile
from itertools import count
from pathlib import Path

import seqlab
from benchmarks.commands import peak_megabytes
from benchmarks.measure import catalogued, race, timed, treebank
from seqlab.text.running_text import running_text

COPIES = 5, 50  # Of 204,577 tokens.


def copies(text, n):
    """In each, the words of nine letters or more, about one in fifteen, start with two other letters."""
    parts = re.split(r"(?<![\w=|:])(?=[A-Za-z][a-z]{8,}(?![\w=]))", text)
    return "".join((chr(97 + k // 26) + chr(97 + k % 26)).join(parts) for k in range(n))


def inputs():
    path = catalogued("english-ewt", "train")
    corpus = seqlab.read(path)
    text = running_text(corpus).text
    pairs = [zip(*each, strict=True) for each in zip(corpus.sequences, corpus.labels, strict=True)]
    return sum(map(len, corpus.sequences)), {
        "Raw text": text,
        "One line of it": " ".join(text.split()) + " ",
        "CoNLL-U": gzip.decompress(path.read_bytes()).decode(),
        "Columns": "".join("".join(f"{word}\t{label}\n" for word, label in each) + "\n" for each in pairs),
    }


def run():
    yield "Command", "Input", "Million tokens a second", "Peak MB", "On a tenth of it"
    size, texts = inputs()
    with tempfile.TemporaryDirectory() as folder:
        paths, names = {}, count()
        for name, text in texts.items():
            paths[name] = [Path(folder, str(next(names))) for _ in COPIES]
            for path, n in zip(paths[name], COPIES, strict=True):
                path.write_text(copies(text, n), encoding="utf-8")
        commands = [("tag -i", name) for name in texts] + [
            ("train -q", "CoNLL-U"),
            ("train -q --method hmm", "Columns"),
        ]
        for command, name in commands:
            runs = [timed(lambda p=p, c=command: peak_megabytes(*c.split(), p, "-o", os.devnull)) for p in paths[name]]
            speeds = [f"{size * n / seconds / 1e6:.2f}" for n, (seconds, _) in zip(COPIES, runs, strict=True)]
            yield (
                f"`{command.split(' -q')[0]}{command.partition(' -q')[2]}`",
                name,
                speeds[1],
                str(runs[1][1]),
                f"{speeds[0]}; {runs[0][1]} MB",
            )
    sequences, models = treebank("english", "train")[0] * 5, [seqlab.load().set_params(threads=n) for n in (2, 1)]
    two, one = race(*(lambda model=model: model.predict(sequences) for model in models))
    yield "`predict`, two threads", "Lists", f"{5 * size / two / 1e6:.2f}", "", f"{one / two:.2f}x one thread"
