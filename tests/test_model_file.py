import json
import zipfile

import numpy as np
import pytest
from released_kinds import EXPECTED, RELEASED, answer, opened
from support import ROOT, as_dicts, made_up_corpus

import seqlab
from seqlab.errors import ModelFileError
from seqlab.io import model_file

WORDS, LABELS = made_up_corpus(30)


@pytest.fixture
def saved(small_crf, tmp_path):
    small_crf.save(tmp_path / "model.seqlab")
    return tmp_path / "model.seqlab"


@pytest.mark.parametrize("algorithm", ["adagrad", "lbfgs"])
@pytest.mark.parametrize(
    "sequences",
    [
        WORDS,
        as_dicts(WORDS),
        [[(w, w[-1]) for w in s] for s in WORDS],
        [[[len(w), int(w[-1])] for w in s] for s in WORDS],
    ],
    ids=["words", "dicts", "columns", "vectors"],
)
def test_a_model_comes_back_whole(sequences, algorithm, tmp_path):
    crf = seqlab.CRF(algorithm=algorithm, seed=np.int64(4)).fit(sequences, LABELS)
    crf.save(tmp_path / "model")
    loaded = seqlab.load(tmp_path / "model")
    assert loaded.predict_marginals(sequences) == crf.predict_marginals(sequences)
    assert (loaded.get_params(), loaded.history_, loaded.templates_) == (crf.get_params(), crf.history_, crf.templates_)


def test_odd_names_stay_distinct(tmp_path):
    sequences = [[{"k": value}] for value in ["a\0b", "a\0c", "a\nb", "\ud800"]] * 5
    labels = [["B-人名"], ["a\0"], ["a"], ["\n"]] * 5
    seqlab.CRF().fit(sequences, labels).save(tmp_path / "modèle é.seqlab")
    assert seqlab.load(tmp_path / "modèle é.seqlab").predict(sequences) == labels


def test_users_templates_are_saved(tmp_path):
    seqlab.CRF(templates=[*seqlab.preset("words"), "suffix6[+1]  # mine"]).fit(WORDS, LABELS).save(tmp_path / "model")
    assert set(seqlab.load(tmp_path / "model").templates_) == {*seqlab.preset("words"), "suffix6[1]"}


def test_truncated_and_foreign_files(saved):
    data = saved.read_bytes()
    for content, message in [
        (data[: len(data) // 2], "cut short"),
        (b"", "not a seqlab"),
        (b"\x80\x04.", "not a seqlab"),
    ]:
        saved.write_bytes(content)
        with pytest.raises(ModelFileError, match=message):
            seqlab.load(saved)


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("array0", lambda a: a + 1, "altered"),
        ("version", lambda a: a + 1, "Upgrade"),
        ("model", lambda a: a.astype(object), "damaged"),
    ],
)
def test_edited_files(saved, member, change, message):
    with np.load(saved) as archive:
        arrays = dict(archive)
    with saved.open("wb") as file:
        np.savez(file, **arrays | {member: change(arrays[member])})
    with pytest.raises(ModelFileError, match=message):
        seqlab.load(saved)


def test_indices_are_checked_even_under_a_right_checksum(small_crf, tmp_path):
    state = small_crf.state()
    state["features"]["lexicons"]["0"]["values"][1, 5] = 10**6
    model_file.write_model(tmp_path / "model", state)
    with pytest.raises(ModelFileError, match="values"):
        seqlab.load(tmp_path / "model")


def test_a_file_that_unpacks_past_the_limit(saved, monkeypatch):
    monkeypatch.setattr(model_file, "LARGEST", 1000)
    with pytest.raises(ModelFileError, match="limit"):
        seqlab.load(saved)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_save_leaves_the_old_file(small_crf, saved, failure, monkeypatch):
    def fail(*arguments):
        raise failure

    before = saved.read_bytes()
    monkeypatch.setattr(zipfile._ZipWriteFile, "write", fail)
    with pytest.raises(type(failure)):
        small_crf.save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


@pytest.mark.parametrize("name", ["crf", "hmm", "memm"])
def test_released_formats_still_open_whole(name):
    """Never rewrite these files: add one for each new format, and a migration that keeps the old ones passing."""
    model = seqlab.load(ROOT / "tests" / "released" / f"format1-{name}.seqlab")
    expected = json.loads((ROOT / "tests" / "released" / "expected.json").read_text())[name]
    words = [token.text for token in model.tag_text("The zebra didn't see Oslo.")[0]]
    assert words == expected["words"]
    assert model.confidence([words], [expected["labels"]])[0] == pytest.approx(expected["confidence"], abs=1e-4)


def test_bundled_models(english):
    assert english.tag(["The", "dogs", "barked"]) == [("The", "DET"), ("dogs", "NOUN"), ("barked", "VERB")]
    assert seqlab.load(tagset="penn").predict([["The", "dogs", "ran"]]) == [["DT", "NNS", "VBD"]]
    assert "CC BY-SA 4.0" in english.credit
    assert set(english.templates_) <= set(seqlab.preset("words")), "Rebuild them: see seqlab/bundled/NOTICE.md"


LATER = json.loads((RELEASED / "expected-0.2.json").read_text())


@pytest.mark.parametrize("name", LATER)
def test_released_kinds_of_model_still_give_their_answers(name):
    path, expected = RELEASED / f"format1-{name}.seqlab", LATER[name]
    if name.startswith("genes"):
        genome = seqlab.bio.read_genome(ROOT / "corpora/sample.fna")
        assert [
            list(gene[1:4]) for gene in seqlab.bio.find_genes(genome, model=seqlab.bio.GeneModel.load(path))
        ] == expected
    else:
        model = seqlab.load(path)
        assert model.predict([expected["tokens"]]) == [expected["labels"]]
        scores = model.decoder_.lattice([expected["tokens"]], exact=True).scores[1, : len(model.classes_)]
        assert scores.tolist() == pytest.approx(expected["scores"], abs=1e-3)


def test_files_of_format_2_still_give_their_answers():
    ner, structure = (seqlab.load(RELEASED / f"format2-{name}.seqlab") for name in ("documents", "protein-hmm"))
    assert [(s.label, s.start, s.end) for s in ner.find_spans("Tom Lund's boat is in Oslo.")] == [
        ("PER", 0, 8),
        ("LOC", 22, 26),
    ]
    assert (structure.decoder_.profile.decoding, "".join(structure.predict(["MKAELLAEKLRGPDVIYFTV"])[0])) == (
        "posterior",
        "HHHHHHHHHHHCCCEEEEEE",
    )


@pytest.mark.parametrize("path", sorted(RELEASED.glob("format1-*.seqlab")), ids=lambda path: path.stem)
def test_a_migrated_model_is_saved_and_opened_whole(path, tmp_path):
    load = seqlab.bio.GeneModel.load if "genes" in path.name else seqlab.load
    load(path).save(tmp_path / "model")
    assert model_file.fingerprint(load(tmp_path / "model").state()) == model_file.fingerprint(load(path).state())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kind_of_format_2_gives_its_answers_and_is_saved_whole(name, tmp_path):
    opened(name).save(tmp_path / "model")
    for model in opened(name), opened(name, tmp_path / "model"):
        labels, numbers = answer(model, EXPECTED[name]["given"])
        assert (labels, numbers) == (EXPECTED[name]["labels"], pytest.approx(EXPECTED[name]["numbers"], abs=1e-3))
