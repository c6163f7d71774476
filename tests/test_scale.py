"""Streams, shards and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import threading
import time
import tracemalloc
from copy import copy

import numpy as np
import pyarrow
import pytest
from distributed import Client, LocalCluster
from pyarrow import parquet
from support import CLI, ROOT, SAMPLE, as_dicts, made_up_corpus

import seqlab
from seqlab.io import files
from seqlab.native.threads import ordered_each
from seqlab.text import windows
from seqlab.training import examples

SEQUENCES, LABELS = made_up_corpus(900)
TEST = made_up_corpus(100, seed=1)[0]
CUTS = [slice(0, 5), slice(5, 400), slice(400, 400), slice(400, 900)]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shards").mkdir()
    for k, cut in enumerate(CUTS):
        rows = [json.dumps({"tokens": a, "tags": b}) + "\n" for a, b in zip(SEQUENCES[cut], LABELS[cut], strict=True)]
        (tmp_path / "shards" / f"part{k}.jsonl").write_text("".join(rows))
    return tmp_path / "shards"


def marginals(model, sequences=TEST):
    return np.array([list(token.values()) for each in model.predict_marginals(sequences) for token in each])


@pytest.mark.parametrize("name", ["conll", "conllu", "csv", "iob2", "jsonl", "tagged.txt", "tsv"])
def test_reading_in_parts_changes_nothing(name, monkeypatch, command):
    path = ROOT / f"corpora/sample.{name}"
    expected = seqlab.read(path), command("tag", "-i", path, "--format", "conll")
    monkeypatch.setattr(files, "_BLOCK", 7)
    monkeypatch.setattr(files, "PART", 150)
    assert (seqlab.read(path), command("tag", "-i", path, "--format", "conll")) == expected


@pytest.mark.parametrize("options", [[], ["--tokenized"]])
@pytest.mark.parametrize("format", ["slash", "conllu"])
def test_threads_keep_order_and_numbers(command, monkeypatch, options, format):
    monkeypatch.setattr(windows, "WINDOW", 300)
    text = " ".join(f"Dog {k} barked ." + "\n" * (k % 90 == 0) for k in range(500))
    one, many = (command("tag", text, "--format", format, "--threads", n, *options)[1] for n in (1, 4))
    assert one == many
    if format == "slash":
        assert [word.split("/")[0] for word in one.split()] == text.split()
        assert not options or one.count("\n") == text.count("\n") + 1


def test_a_failed_job_ends_the_stream():
    def work(job):
        return 1 // (job != 5)

    finished = []
    with pytest.raises(ZeroDivisionError):
        ordered_each(work, iter(range(10**9)), finished.append, 3)
    assert len(finished) == 5


@pytest.mark.parametrize("tokenized", [False, True])
def test_one_enormous_line_of_new_words_takes_flat_memory(english, tmp_path, tokenized):
    model, peaks = copy(english).set_params(threads=1), []
    for count in (50_000, 50_000, 500_000):
        (tmp_path / "line").write_text(" ".join(f"w{k:x}q" for k in range(count)))
        tracemalloc.start()
        seqlab.tag_file(model, tmp_path / "line", os.devnull, tokenized=tokenized)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.15 * peaks[1]


@pytest.mark.parametrize("model", [seqlab.CRF(dropout=0), seqlab.Perceptron(), seqlab.CRF(c2=1, max_iter=15)], ids=repr)
def test_attributes_made_on_demand_give_the_same_model(model, monkeypatch):
    sequences, labels = [*SEQUENCES, sum(SEQUENCES[:80], [])], [*LABELS, sum(LABELS[:80], [])]  # noqa: RUF017
    monkeypatch.setattr(examples, "PORTION", 1000)
    kept = model.fit(sequences, labels).decoder_.scorer.parameters.flat
    monkeypatch.setattr(examples, "MOST_KEPT", 0)
    np.testing.assert_allclose(model.fit(sequences, labels).decoder_.scorer.parameters.flat, kept, atol=1e-4)


SHARDABLE = [
    (seqlab.HMM(), True),
    (seqlab.NaiveBayes(), True),
    (seqlab.RefinedHMM(), True),
    (seqlab.HMM(n_states=4, max_iter=10, restarts=2), False),
    (seqlab.CRF(c2=1, max_iter=15), True),
    (seqlab.MEMM(c2=1, max_iter=15, templates=["words", "run2[0]"]), True),
]


@pytest.mark.parametrize(("model", "labelled"), SHARDABLE, ids=repr)
def test_a_cluster_trains_what_one_machine_does(client, folder, model, labelled):
    here = marginals(model.fit(SEQUENCES, LABELS if labelled else None))
    in_shards = marginals(model.fit(seqlab.read_shards(folder, labelled=labelled)))
    np.testing.assert_allclose(in_shards, here, atol=2e-3 if hasattr(model, "c2") else 1e-5)
    assert np.array_equal(marginals(model.fit(seqlab.read_shards(folder, labelled=labelled, client=client))), in_shards)


def test_shards_of_dicts_vectors_and_pairs_seen_once_in_each(monkeypatch):
    def fitted(model, sequences, labels):
        shards = seqlab.Shards([seqlab.Corpus(sequences[cut], labels[cut]) for cut in CUTS])
        return [marginals(model.fit(*data), sequences[:50]) for data in ((sequences, labels), (shards,))]

    monkeypatch.setattr("seqlab.features.template_learning._LARGE", 10)
    vectors = [np.array([[int(word[-1]) + len(word) / 7] for word in words]) for words in SEQUENCES]
    np.testing.assert_allclose(*fitted(seqlab.CRF(c2=1, max_iter=10), SEQUENCES, LABELS), atol=2e-3)
    np.testing.assert_allclose(*fitted(seqlab.CRF(c2=1, max_iter=10), as_dicts(SEQUENCES), LABELS), atol=2e-3)
    np.testing.assert_allclose(*fitted(seqlab.HMM(n_states=2, max_iter=5), vectors, [None] * 900), atol=1e-6)
    with pytest.raises(seqlab.SeqlabError, match="cannot work on shards"):
        fitted(seqlab.CRF(), SEQUENCES, LABELS)


def kill_a_worker(client):
    os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)


@pytest.mark.parametrize(("model", "labelled"), SHARDABLE[3:5], ids=repr)
def test_a_killed_worker_changes_nothing(client, folder, model, labelled, monkeypatch):
    client.wait_for_workers(2)
    expected, gather, calls = (
        marginals(model.fit(seqlab.read_shards(folder, labelled=labelled))),
        seqlab.Shards.gather,
        [],
    )

    def gather_and_kill(shards, work, *arguments, **options):
        calls.append(getattr(work, "__name__", ""))
        if calls[-1] in ("at", "expected") and calls.count(calls[-1]) == 4:
            kill_a_worker(client)
        return gather(shards, work, *arguments, **options)

    monkeypatch.setattr(seqlab.Shards, "gather", gather_and_kill)
    assert np.array_equal(marginals(model.fit(seqlab.read_shards(folder, labelled=labelled, client=client))), expected)
    assert calls.count("at") + calls.count("expected") > 4


def test_train_with_a_scheduler(client, command, tmp_path):
    (folder := tmp_path / "shards").mkdir()
    for k, sentence in enumerate(SAMPLE.read_text().split("\n\n")):
        (folder / f"train-{k}.conllu").write_text(sentence)
    (folder / "test.conllu").write_text("1\tsecret\t_\tX\t_\t_\t_\t_\t_\t_\n")
    assert command("train", folder, "-o", tmp_path / "far", "--scheduler", client.scheduler.address)[0] == 0
    assert command("train", folder, "-o", tmp_path / "near", "--algorithm", "lbfgs")[0] == 0
    far, near = seqlab.load(tmp_path / "far"), seqlab.load(tmp_path / "near")
    assert (far.decoder_.scorer.vocabulary, far.origin_.sizes["tokens"], far.column) == (
        near.decoder_.scorer.vocabulary,
        50,
        "upos",
    )
    assert far.tag_text("The man didn't see Oslo.") == near.tag_text("The man didn't see Oslo.")


def test_a_folder_is_tagged_on_a_cluster_and_resumed(client, command, english, tmp_path):
    (source := tmp_path / "in").mkdir()
    for k in range(20):
        (source / f"{k}.txt").write_text(f"Dog {k} barked. " * 3000)
    parquet.write_table(
        pyarrow.table({"id": [7, 8, 9], "text": ["We left. Dogs bark.", None, "Hi"]}), source / "a.parquet"
    )
    parquet.write_table(pyarrow.table({"tokens": [["Dogs"], []], "labels": [[1], []]}), source / "b.parquet")

    def contents(name):
        return {path.name: path.read_bytes() for path in (tmp_path / name).glob("[!.]*")}

    def kill_midway():
        while not contents("far"):
            time.sleep(0.01)
        kill_a_worker(client)

    client.wait_for_workers(2)
    (killer := threading.Thread(target=kill_midway, daemon=True)).start()
    arguments = "tag", "-i", source, "-o", tmp_path / "far", "--scheduler", client.scheduler.address
    assert command(*arguments) == (0, "", "Tagged 22 files.\n")
    killer.join()
    assert seqlab.tag_folder(english, source, tmp_path / "near") == (22, 0)
    assert contents("far") == contents("near")
    rows = parquet.read_table(tmp_path / "far/a.parquet").to_pydict()
    assert (rows["id"], rows["sentences"], rows["labels"][0][3:]) == (
        [7, 8, 9],
        [[0, 3], [], [0]],
        ["NOUN", "VERB", "PUNCT"],
    )
    assert parquet.read_table(tmp_path / "far/b.parquet").to_pydict()["predicted_labels"] == [["NOUN"], []]

    (tmp_path / "far/3.txt").rename(tmp_path / "far/.0123abcd.3.txt")
    (source / "4.txt").write_text("Hello")
    assert command(*arguments)[2] == "Tagged 2 files; 20 were done before.\n"
    assert contents("far") == contents("near") | {"4.txt": b"Hello/INTJ\n"}
    assert [path.name for path in (tmp_path / "far").glob(".*")] == [".seqlab.json"]
    assert "another model" in command(*arguments, "--tagset", "penn")[2]
    assert "apart from the input" in command("tag", "-i", source, "-o", source)[2]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("name", ["tag", "train"])
def test_a_killed_command_leaves_the_earlier_output(tmp_path, name, how):
    (output := tmp_path / "output").write_text("earlier")
    arguments = ["tag"] if name == "tag" else ["train", SAMPLE, "--max-iter", "1000000"]
    with subprocess.Popen([*CLI, *arguments, "-o", output], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        if name == "train":
            next(line for line in child.stderr if line.startswith(b"Pass 20:"))
        while name == "tag" and sum(path.stat().st_size for path in tmp_path.iterdir()) < 1000:
            child.stdin.write(b"Dogs bark.\n" * 1000)
        child.send_signal(how)
        child.communicate()
    assert (child.returncode != 0, output.read_text()) == (True, "earlier")
    assert how == signal.SIGKILL or list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize(
    "arguments",
    [
        ["segment", SAMPLE.parent / "sample.bedgraph"],
        ["genes", "find", SAMPLE.parent / "sample.spliced.fna", "--species", "fly"],
        [
            "genes",
            "train",
            SAMPLE.parent / "sample.spliced.fna",
            SAMPLE.parent / "sample.spliced.gtf",
            "--method",
            "hmm",
        ],
    ],
    ids=["segment", "find", "train"],
)
def test_a_command_killed_as_it_finishes_leaves_the_earlier_output(tmp_path, arguments, how):
    (output := tmp_path / "output").write_text("earlier")
    code = f"import os, seqlab.cli; os.replace = lambda *_: os.kill(os.getpid(), {int(how)}); seqlab.cli.main()"
    done = subprocess.run([CLI[0], "-c", code, *arguments, "-o", output], cwd=SAMPLE.parents[1], capture_output=True)
    assert (done.returncode in (-how, 128 + how), output.read_text()) == (True, "earlier"), done.stderr
    assert how == signal.SIGKILL or list(tmp_path.iterdir()) == [output]


def test_a_folder_into_one_file_leaves_nothing_out_and_spares_its_files(command, tmp_path):
    for name in ("a.md", "drug-test.txt", "licensed.txt", "README.md"):
        (tmp_path / name).write_text("Hello")
    assert command("tag", "-i", tmp_path)[1] == "Hello/INTJ\n" * 3
    assert "also an input" in command("tag", "-i", tmp_path, "-o", tmp_path / "a.md")[2]


@pytest.mark.parametrize("rows", [("a N O\n", "a N\n"), ("a N O\nb V O\n", "a O\n")])
def test_shards_must_have_the_same_columns(tmp_path, rows):
    for k, row in enumerate(rows):
        (tmp_path / f"{k}.conll").write_text((row + "\n") * 3)
    for read in seqlab.read, seqlab.read_shards:
        with pytest.raises(seqlab.SeqlabError, match=r"1\.conll"):
            read(tmp_path)


def test_an_error_in_a_pipe_shows_before_more_input_comes():
    with subprocess.Popen([*CLI, "tag"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        for _ in range(3):
            child.stdin.write(b"1\tHi" + b"\t_" * 8 + b"\n\n")
            assert child.stdout.readline() + child.stdout.readline()
        child.stdin.write(b"1\tbad\n\n")
        assert child.wait(timeout=60) == 1


def test_a_line_longer_than_the_window_stays_one_where_it_must(command, tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW", 40)
    command("train", SAMPLE, "-o", tmp_path / "model", "--method", "hmm")
    text = "the dog " * 15 + "\nnext"
    for arguments in ["score"], ["tag", "--nbest", 1, "--format", "jsonl"], ["tag"]:
        assert command(*arguments, "-m", tmp_path / "model", "--tokenized", text)[1].count("\n") == 2
