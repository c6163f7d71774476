"""Damaged input, and input past the stated limits, under a cap on memory and time."""

import gzip
import io
import resource
import subprocess
import zipfile

import numpy as np
import pytest
from support import CLI, ROOT, python

SPLICED = ROOT / "corpora/sample.spliced.fna"


def test_damaged_input_gives_a_result_or_a_clear_error():
    assert python("import fuzzing; fuzzing.main(100)", NUMBA_BOUNDSCHECK="1") == ""


def repeated(head, chunk, times):
    """A small gzip file that unpacks to a great deal."""
    return gzip.compress(head) + gzip.compress(chunk) * times


def model_with(array_header, claimed_size=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        with archive.open("version.npy", "w") as member:
            np.save(member, [1])
        with archive.open("model.npy", "w") as member:
            np.lib.format.write_array_header_1_0(member, {"descr": "<u1", "fortran_order": False} | array_header)
        archive.filelist[-1].file_size = claimed_size or archive.filelist[-1].file_size
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (repeated(b"", b"a/B " * 2**20, 2000), ["train", "-o", "model"], "line of over 100,000,000"),
        (repeated(b"", b"a\tB\n" * 2**20, 2000), ["train", "-o", "model"], "sentence of over 100,000,000"),
        (repeated(b"sentence,word,tag\n", b"1,a,B\n" * 2**20, 1000), ["train", "-o", "model"], "over 1,000,000 rows"),
        (repeated(b">a\n", b"ACGT" * 2**20, 2000), ["genes", "find"], "limit"),
        (" ".join(f"a/L{k}" for k in range(5001)).encode(), ["train", "-o", "model"], "the limit is 5,000"),
        (repeated(b"", b"1.5\n" * 2**20, 2000), ["segment"], "which is the limit"),
        (b"chr1\t0\t1\t5\nchr1\t1\t900000000000\t7\n", ["segment", "--bin", "1"], "Give a wider --bin"),
        (
            repeated(b"", b"chr1" * 2**20, 2000),
            ["genes", "find", SPLICED, "--species", "fly", "--hints"],
            "line of over",
        ),
        (repeated(b"", b"chr1" * 2**20, 2000), ["genes", "train", "-o", "model", SPLICED], "which is the limit"),
        (model_with({"shape": (1,)}, 9 * 2**30), ["inspect"], "more than the limit of 8 GB"),
        (model_with({"shape": (2**40,)}), ["inspect"], "more than it holds"),
    ],
    ids=["line", "sentence", "rows", "genome", "labels", "signals", "bins", "hints", "annotation", "model", "array"],
)
def test_limits_are_refused_quickly_in_little_memory(tmp_path, content, arguments, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    (tmp_path / "input").write_bytes(content)
    command = [*CLI, *arguments, "input"]
    done = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True, timeout=60)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
