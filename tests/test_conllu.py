import pytest
from support import SAMPLE
from xopen import xopen

import seqlab

TRICKY = """\
# text = vámonos 10 000 _
# note = kept
1-2\tvámonos\t_\t_\t_\t_\t_\t_\t_\t_
1\tvamos\tir\tVERB\tv\tMood=Imp\t0\troot\t_\t_
2\tnos\tnosotros\tPRON\tp\t_\t1\tobj\t_\t_
2.1\tgap\t_\tVERB\t_\t_\t_\t_\t1:conj\t_
3\t10 000\t_\tNUM\tn\t_\t1\tobl\t_\tNote=a b
4\t_\t_\tSYM\t_\t_\t1\tpunct\t_\t_

"""


def test_only_whole_number_ids_are_words(tmp_path):
    (tmp_path / "a.conllu").write_text(TRICKY, encoding="utf-8")
    corpus = seqlab.read(tmp_path / "a.conllu")
    assert (corpus.sequences, corpus.labels) == ([["vamos", "nos", "10 000", "_"]], [["VERB", "PRON", "NUM", "SYM"]])
    assert seqlab.read(tmp_path / "a.conllu", label="xpos").labels == [["v", "p", "n", None]]
    assert seqlab.read(tmp_path / "a.conllu", label="feats").labels == [["Mood=Imp", "_", "_", "_"]]


@pytest.mark.parametrize(("options", "column"), [([], 3), (["--tagset", "penn"], 4)])
def test_tagging_changes_only_the_label_column(tmp_path, command, options, column):
    (tmp_path / "a.txt").write_text(TRICKY, encoding="utf-8")
    assert command("tag", "-i", tmp_path / "a.txt", "-o", tmp_path / "b.conllu.gz", *options) == (0, "", "")
    with xopen(tmp_path / "b.conllu.gz", encoding="utf-8") as written:
        rows = [line.split("\t") for line in written.read().split("\n")]
    [labels] = seqlab.load(tagset=options[1] if options else None).predict([["vamos", "nos", "10 000", "_"]])
    expected = [line.split("\t") for line in TRICKY.split("\n")]
    for row, label in zip([row for row in expected if row[0].isdigit()], labels, strict=True):
        row[column] = label
    assert rows == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip("\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \t\n\n"),
        lambda text: text.replace("_\n", "_\t\n"),
    ],
)
@pytest.mark.parametrize("suffix", ["", ".gz", ".xz"])
def test_files_as_people_save_them(sample, tmp_path, change, suffix):
    with xopen(tmp_path / f"a.conllu{suffix}", "wb") as file:
        file.write(change(SAMPLE.read_text()).encode())
    assert seqlab.read(tmp_path / f"a.conllu{suffix}") == sample


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("2\told\t_\t", "2\told\t"), r"a.conllu, line 4: 9 tab-separated columns"),
        (lambda text: text.replace("\n\n", "\n", 1), "line 15: .* blank line missing"),
        (lambda text: text.replace("2\told", "two\told"), "line 4: 'two' is not"),
        (lambda text: text.replace("old", "öld"), "line 2: this is not utf-8.*--encoding"),
        (lambda text: "", "no sentences"),
    ],
)
def test_bad_files_name_the_line(tmp_path, change, message):
    (tmp_path / "a.conllu").write_text(change(SAMPLE.read_text()), encoding="cp1252")
    with pytest.raises(ValueError, match=message):
        seqlab.read(tmp_path / "a.conllu")


def test_other_encodings_and_damaged_archives(sample, tmp_path):
    with xopen(tmp_path / "a.gz", "wb") as file:
        file.write(SAMPLE.read_text().encode("utf-16"))
    assert seqlab.read(tmp_path / "a.gz", encoding="utf-16") == sample
    (tmp_path / "a.gz").write_bytes((tmp_path / "a.gz").read_bytes()[:-30])
    with pytest.raises(ValueError, match="cut short"):
        seqlab.read(tmp_path / "a.gz", encoding="utf-16")
