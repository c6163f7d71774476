"""Segmenting tracks and DNA, from files as people have them."""

from itertools import groupby

import numpy as np
import pytest

import seqlab
from seqlab.io.bio.signals import read_signals

RANDOM = np.random.default_rng(0)
DEPTHS = RANDOM.poisson(np.repeat([30, 90, 30, 1], 100)).tolist()


def bed(name, step):
    return "".join(f"{name}\t{100 * k * step}\t{100 * (k + 1) * step}\t{state}\n" for k, state in enumerate("1210"))


def table(header, row):
    return header + "".join(
        row.format(k=k, x=x, start=50 * k, end=50 * k + 50, pos=k + 1) for k, x in enumerate(DEPTHS)
    )


FILES = {
    "one column": (table("", "{x}\n"), bed("in", 1)),
    "pandas": (table(",depth\n", "{k},{x}\n"), bed("in", 1)),
    "spreadsheet": (table("\ufeffTime;Note;Depth\r\n", "{k};a b; {x}\r\n") + ";;\r\n", bed("in", 1)),
    "samtools depth": (table("", "chr1\t{pos}\t{x}\n"), bed("chr1", 1)),
    "bedGraph": (table("track type=bedGraph\n", "chr1 {start} {end} {x}\n"), bed("chr1", 50)),
    "numbered chromosome": (table("", "1\t{start}\t{end}\t{x}\n"), bed("1", 50)),
    "named intervals": (table("#chrom,start,end,depth\n", "chr1,{start},{end},{x}\n"), bed("chr1", 50)),
}


@pytest.mark.parametrize("name", FILES)
def test_files_give_the_same_runs(command, tmp_path, name):
    (tmp_path / "in.txt").write_bytes(FILES[name][0].encode())
    status, output, messages = command("segment", tmp_path / "in.txt")
    assert (status, output, "negative-binomial" in messages) == (0, FILES[name][1], True)


def test_bedgraphs_share_a_grid_and_gaps_are_zero_or_missing(tmp_path):
    (tmp_path / "depth.bg").write_text("c\t0\t20\t3\nc\t30\t40\t5\n")
    (tmp_path / "ratio.bg").write_text("c\t10\t20\t0.5\nc\t20\t40\t-1\n")
    [part], columns, _ = read_signals([tmp_path / "depth.bg", tmp_path / "ratio.bg"], None, None)
    np.testing.assert_array_equal(part.values, [[3, np.nan], [3, 0.5], [0, -1], [5, -1]])
    assert (columns, part.ends.tolist()) == (["depth", "ratio"], [10, 20, 30, 40])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("depth\n1\n2\nlots\n4\n", "row 3 of the column depth has 'lots'"),
        ("a,b\n1,2\n3\n4,5\n", "not one table"),
        ("name\nAl\nBo\n", "no column of numbers"),
        ("c\t0\t20\t3\nc\t10\t40\t5\n", "overlap at position 11"),
        ("c\t0\t100\t3\nc\t101\t90000000000\t5\n", "which is the limit"),
        ("a;b\n1,200;1\n2,500;0\n900;1\n", "thousands or decimals"),
        (">p\nMKLLEEFFIIPPQQLLEE\n", "looks like protein"),
    ],
)
def test_mistakes_are_named(command, tmp_path, text, message):
    (tmp_path / "in").write_text(text)
    status, _, messages = command("segment", tmp_path / "in")
    assert (status, message in messages) == (1, True), messages


def test_dna_with_a_saved_model_and_a_report(command, tmp_path):
    shares = {0: [0.3, 0.2, 0.2, 0.3], 1: [0.15, 0.35, 0.35, 0.15]}
    letters = "".join("".join(RANDOM.choice(list("ACGT"), 900 if k % 2 else 5000, p=shares[k % 2])) for k in range(7))
    (dna := tmp_path / "in.fa").write_text(f"><b>\n{letters[:3000].lower()}NNNN{letters[3004:]}\n")
    _, output, _ = command("segment", dna, "--save-model", tmp_path / "model", "--report", tmp_path / "page")
    rows = [line.split() for line in output.splitlines()]
    assert [row[3] for row in rows] == list("0101010")
    assert abs(int(rows[1][1]) - 5000) < 60
    assert command("segment", dna, "-m", tmp_path / "model")[1] == output
    assert "<b>" not in (tmp_path / "page").read_text()


def test_arrays_and_a_least_length():
    signal = RANDOM.normal(np.repeat([0, 2, 0, 2], 100)) + 6 * (RANDOM.random(400) < 0.03)
    found = seqlab.segment({"a": signal, "b": signal[:150]}, 2, durations=20)
    assert min(run.end - run.start for run in found.runs) >= 20
    assert [name for name, _ in groupby(run.contig for run in found.runs)] == ["a", "b"]
    assert found._repr_html_().count("<img") == 2
