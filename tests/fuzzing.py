"""Gives each parser damaged input: python fuzzing.py ROUNDS [SEED]. It prints what is neither a result nor our error.

Run it with NUMBA_BOUNDSCHECK=1.
"""

import contextlib
import copy
import io
import json
import os
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np
import pycrfsuite
from Bio import SeqIO
from released_kinds import EXPECTED, answer, opened
from support import ROOT, as_dicts, made_up_corpus

import seqlab
from seqlab import bio
from seqlab.bio.eukaryote.annotation import Annotation
from seqlab.evaluation.genes import gene_scores
from seqlab.io.bio.genome_files import read_comparable
from seqlab.io.catalogue import read_catalogue
from seqlab.io.model_file import write_model
from seqlab.models.inspection import summary
from seqlab.native.kernel import Kernel

SAMPLES, PATH = ROOT / "corpora", Path(tempfile.mkdtemp()) / "input"
WORDS, LABELS = made_up_corpus(20)
SCRAPS = [
    b"\t",
    b"\n",
    b"\n\n",
    b" ",
    b"\r",
    b"\0",
    b'"',
    b"#",
    b"-",
    b"0",
    b"-1",
    b"9" * 12,
    b"9" * 5000,
    b"[",
    b"{",
    b">",
]
SCRAPS += [b"\xff\xff\xff\x7f", b"null", b"1e999", b",", b"/", b"=", b"%", "\ufeff".encode(), "²é\u2028".encode(), b"_"]
VALUES = [None, -1, 0, 1, 2, 70, 10**6, 10**18, 0.5, float("nan"), "", "x", "bias", True, [], [[]], [0], ["x"], {}]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        edges = [match.start() for match in re.finditer(rb"\b", data[:3000])] or [0]
        start = rng.choice([rng.choice(edges), rng.randrange(len(data) + 1)])
        end, other = start + rng.choice([0, 0, 1, 1, 4, 40, 10**6]), rng.randrange(len(data) + 1)
        new = rng.choice([rng.choice(SCRAPS), rng.choice(SCRAPS), b"", data[other : other + 30], rng.randbytes(1)])
        data = data[:start] + new + data[rng.choice([end, start + len(new)]) :]
    return data


def altered(state, rng):
    """One place in the tree is changed, so the file has a right checksum and wrong contents."""
    if isinstance(state, np.ndarray) and state.size and rng.random() < 0.9:
        changed = state.copy()
        changed.flat[rng.randrange(state.size)] = np.array(rng.choice([-3, -1, 0, 1, 9, 2**31 - 1])).astype(state.dtype)
        return rng.choice([changed, changed, changed, state[1:], state[:0], state.T, state.astype(np.int16), state * 0])
    if isinstance(state, dict | list) and state and rng.random() < 0.93:
        changed, key = copy.copy(state), rng.choice(list(state) if isinstance(state, dict) else range(len(state)))
        changed[key] = altered(state[key], rng)
        if rng.random() < 0.05:
            del changed[key]
        return changed
    return rng.choice(VALUES)


def use(model, sequences):
    model.predict(sequences)
    model.tag(sequences[0])
    summary(model)
    if model.probabilistic:
        model.predict_nbest(sequences, 2)
    if model.generative:
        model.sample(2, 3, seed=0)
    if model.tokenizer:
        model.tag_text("The dog didn't bark. Du Prof. X?")


def file_cases(english):
    def corpus():
        with contextlib.suppress(seqlab.SeqlabError):
            seqlab.tag_file(english, PATH, os.devnull, output_format="conllu")
            seqlab.tag_file(english, PATH, os.devnull, output_format="csv")
            seqlab.tag_file(english, PATH, os.devnull, output_format="jsonl")
        read = seqlab.read(PATH)
        seqlab.HMM().fit(read.sequences, read.labels)

    def annotation():
        gene_scores(*read_comparable(SAMPLES / "sample.gff3", PATH))
        bio.GeneModel.train([bio.read_genome(SAMPLES / "sample.fna", PATH)], "hmm")

    def brat():
        PATH.with_name("brat.txt").write_text("Anna Berg sang.")
        seqlab.read(PATH.replace(PATH.with_name("brat.ann")))

    def templates():
        seqlab.Perceptron(templates=PATH.read_text(errors="replace"), max_iter=1).fit(WORDS, LABELS).predict(WORDS)

    for name in (
        "conllu",
        "conll",
        "iob2",
        "csv",
        "tsv",
        "jsonl",
        "export.jsonl",
        "documents.csv",
        "tagged.txt",
        "3line",
    ):
        yield name, (SAMPLES / f"sample.{name}").read_bytes(), corpus
    spans = [{"value": {"start": 0, "end": 4, "text": "Anna", "labels": ["PER"]}}]
    tasks = [{"id": 1, "data": {"text": "Anna sang."}, "annotations": [{"result": spans}]}] * 2
    yield "label studio", json.dumps(tasks).encode(), corpus
    yield (
        "ontonotes",
        b"#begin document\n" + b"a 0 0 Al NNP * - - - - (PER* -\na 0 1 Bo NNP * - - - - *) -\n\n" * 2,
        corpus,
    )
    yield "conllu plus", b"# global.columns = ID FORM NE\n1\tAl\tB-PER\n2\tsang\t*\n\n1\tHi\t*\n", corpus
    yield "brat", b"T1\tPER 0 4;5 9\tAnna Berg\nT2\tX 10 14\tsang\nR1\tIs Arg1:T1 Arg2:T2\n", brat
    yield "gff3", (SAMPLES / "sample.gff3").read_bytes(), annotation
    yield "fasta", (SAMPLES / "sample.fna").read_bytes()[:3000], lambda: bio.find_genes(bio.read_genome(PATH))
    record = SeqIO.read(SAMPLES / "sample.fna", "fasta")[:900]
    record.annotations["molecule_type"] = "DNA"
    genbank = record.format("genbank").replace(
        "ORIGIN", "     CDS             complement(join(10..99,120..200))\nORIGIN"
    )
    yield "genbank", genbank.encode(), lambda: bio.find_genes(bio.read_genome(PATH))
    yield "templates", b"bias\nsuffix2[-1] + word[0, 0]\nrun2[1]\nprefix1_labels[0]\n", templates
    yield "catalogue", (SAMPLES / "catalogue.toml").read_bytes(), lambda: read_catalogue(str(PATH), ".")
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.append(as_dicts(WORDS)[0], LABELS[0])
    trainer.train(str(PATH))
    yield "crfsuite model", PATH.read_bytes(), lambda: use(seqlab.load(PATH), as_dicts(WORDS[:2]))
    seqlab.HMM(emissions="categorical").fit(WORDS[:1], LABELS[:1]).save(PATH)
    yield "model file", PATH.read_bytes(), lambda: use(seqlab.load(PATH), WORDS[:2])


def signal_and_gene_cases():
    spliced, fly = SAMPLES / "sample.spliced.fna", opened("spliced-crf")
    start = bio.read_genome(spliced).stretches((0, 3000))

    def annotation():
        gene_scores(*read_comparable(SAMPLES / "sample.spliced.gtf", PATH))
        genome = bio.read_genome(spliced, PATH)
        bio.proteins(genome, genome.genes)
        if genome.genes:  # Training asks for 20.
            Annotation.of(genome, None)

    def hints():
        bio.find_genes(start, model=fly, hints=bio.read_hints(PATH))

    def signal_file():
        seqlab.segment(PATH, 2, max_iter=2, restarts=1).rows()

    yield "gtf", (SAMPLES / "sample.spliced.gtf").read_bytes(), annotation
    rows = [("mRNA", 10, 300, "ID=t"), ("CDS", 10, 99, "Parent=t"), ("CDS", 202, 300, "Parent=t")]
    yield (
        "spliced gff3",
        "".join(f"chromosome\t.\t{k}\t{a}\t{b}\t.\t+\t0\t{x}\n" for k, a, b, x in rows).encode(),
        annotation,
    )
    yield "junctions", b"".join((SAMPLES / "sample.junctions.tab").read_bytes().splitlines(True)[:2]), hints
    yield "gff hints", b"chromosome\tb2h\tintron\t722\t781\t6\t-\t.\tmult=6;src=E\n" * 2, hints
    yield "bedgraph", (SAMPLES / "sample.bedgraph").read_bytes()[:600], signal_file
    yield (
        "table of signals",
        b"time,depth,ratio\n" + b"".join(b"%d,%d,0.%d\n" % (t, t % 7, t) for t in range(30)),
        signal_file,
    )


def released_cases():
    for name, case in EXPECTED.items():
        yield name, opened(name).state(), lambda name=name, given=case["given"]: answer(opened(name, PATH), given)


def model_cases():
    corpus, residues, names = (seqlab.read(SAMPLES / f"sample.{name}") for name in ("conllu", "3line", "jsonl"))
    vectors, pairs = [np.eye(3)[: len(each[:3])] for each in WORDS], [[(word, word[-1]) for word in s] for s in WORDS]
    knowledge = {"word_lists": {"city": ["Oslo"]}, "word_vectors": {"Oslo": [1, 0], "to": [0, 1]}}
    for model, sequences, labels in [
        (seqlab.CRF(templates=["word[0]", "usual[-1] + suffix1[0]"], c2=1), corpus.sequences, corpus.labels),
        (seqlab.SVM(templates=["word[0]", "run2[0]"], **knowledge), names.sequences, names.labels),
        (seqlab.MEMM(), as_dicts(WORDS), LABELS),
        (seqlab.CRF(), vectors, [each[:3] for each in LABELS]),
        (seqlab.CRF(max_iter=1), residues.sequences, residues.labels),
        (seqlab.HMM(tag_dictionary={"x": ["L0"]}), pairs, LABELS),
        (seqlab.HMM(), names.sequences, names.labels),
        (seqlab.HMM(emissions=seqlab.emissions.Categorical(order=1)), residues.sequences, residues.labels),
        (seqlab.NaiveBayes(), as_dicts(WORDS), LABELS),
        (seqlab.HMM(n_states=2, emissions=seqlab.emissions.Gaussian(covariance="full", components=2)), vectors, None),
    ]:
        model.fit(sequences, labels)
        model.tokenizer = seqlab.Tokenizer.learn(corpus, ["Prof."]) if sequences is corpus.sequences else None
        yield repr(model)[:30], model.state(), lambda batch=sequences[:2]: use(seqlab.load(PATH), batch)
    documents = seqlab.read(SAMPLES / "sample.export.jsonl")
    yield (
        "rules",
        seqlab.CRF().fit(documents.sequences, documents.labels).state(),
        lambda: use(seqlab.load(PATH), WORDS[:2]),
    )
    genome = bio.read_genome(SAMPLES / "sample.fna", SAMPLES / "sample.gff3")
    for model in bio.GeneModel.load(), bio.GeneModel.train([genome], "hmm"):
        yield (
            "genes",
            model.state(),
            lambda: bio.find_genes(genome.stretches((0, 2000)), model=bio.GeneModel.load(PATH)),
        )


def fault_of(work):
    signal.alarm(120)  # Which allows for compiling. It ends the process, as a kernel cannot be interrupted.
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            work()
    except Exception as error:
        if not isinstance(error, seqlab.SeqlabError) or isinstance(error.__cause__, MemoryError):
            frame = [each for each in traceback.extract_tb(error.__traceback__) if "seqlab" in each.filename][-1]
            return f"{error!r:.100} in {Path(frame.filename).name}:{frame.lineno}"
    return None


def main(rounds, seed=0):
    Kernel.allowance, english, faults = 0, seqlab.load().set_params(threads=1), {}
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
    for name, sound, work in [*file_cases(english), *signal_and_gene_cases(), *model_cases(), *released_cases()]:
        for number in range(seed, seed + rounds):
            if isinstance(sound, bytes):
                PATH.write_bytes(damaged(sound, random.Random(number)))
            else:
                write_model(PATH, altered(sound, random.Random(number)))
            if fault := fault_of(work):
                faults.setdefault(fault.split(" in ")[-1], f"{name}, seed {number}: {fault}")
    print(*faults.values(), sep="\n", end="")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
