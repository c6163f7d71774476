"""Encoders as scorers: tiny ones that are made here, and one small real one."""

import json
import math
import pickle
import shutil
import string
import subprocess
import sys
import zipfile
from copy import copy

import numpy as np
import pytest
from examples import NEEDS_ENCODER, run_examples
from support import SAMPLE

import seqlab
from seqlab.errors import UnavailableError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from seqlab.scorers.encoder.encoder import Encoder, Source  # noqa: E402

WINDOW = 34
REAL = "facebook/esm2_t6_8M_UR50D"


def make_encoder(folder, seed=0):
    letters = string.ascii_lowercase + string.digits + ".,'"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", *letters, *("##" + letter for letter in letters)]
    transformers.BertTokenizer(vocab={piece: k for k, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(seed)
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=WINDOW, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("tiny"))


def train(encoder, corpus, **options):
    return seqlab.CRF(encoder=encoder, **{"max_iter": 30, "threads": 1} | options).fit(corpus.sequences, corpus.labels)


@pytest.fixture(scope="module", params=[False, True], ids=["frozen", "fine-tuned"])
def model(request, tiny, sample):
    return train(tiny, sample, fine_tune=request.param)


@pytest.fixture(scope="module")
def entities():
    return seqlab.read(SAMPLE.with_suffix(".iob2"))


@pytest.mark.parametrize("fine_tune", [False, True])
def test_the_encoder_alone_can_learn(tiny, sample, fine_tune):
    model = train(tiny, sample, templates=["bias"], fine_tune=fine_tune, max_iter=150)
    assert model.score(sample.sequences, sample.labels) > 0.9


def test_only_fine_tuning_changes_the_encoder(model, tiny):
    original = Encoder.to_tune(Source(str(tiny))).network.state_dict()
    changed = [
        not torch.equal(each, original[name]) for name, each in model.decoder_.scorer.encoder.network.named_parameters()
    ]
    assert (sum(changed) > 20) == model.fine_tune == any(changed)


def test_a_saved_model_gives_the_same_answers(model, sample, tmp_path):
    model.save(path := tmp_path / "model.seqlab")
    for other in seqlab.load(path), pickle.loads(pickle.dumps(model)):
        assert other.predict_marginals(sample.sequences) == model.predict_marginals(sample.sequences)
    assert all(name.endswith(".npy") for name in zipfile.ZipFile(path).namelist())


def test_it_answers_every_question(model):
    words = ["The", "dogs", "ran"]
    [paths] = model.predict_nbest([words], len(model.classes_) ** 3)
    assert math.fsum(path.probability for path in paths) == pytest.approx(1, abs=1e-4)
    assert paths[0].labels == model.predict([words])[0]
    summed = math.fsum(path.probability for path in paths if path.labels[1] == "NOUN")
    assert model.predict_marginals([words])[0][1]["NOUN"] == pytest.approx(summed, abs=1e-4)
    assert model.predict([words], pins=[{1: "VERB"}])[0][1] == "VERB"
    assert "encoder" in dict(model.explain(words, top=100)[1]["reasons"])
    assert [token.text for token in model.tag_text("The dogs ran.")[0]] == [*words, "."]


def test_every_word_gets_a_score(model):
    odd = ["", " ", "\u200b", "\x00", "\ud800", "[SEP]", "😀", "x" * 5000, "漢字"]
    sequences = [odd, [], ["dogs"] * 700, odd * 40]
    rows = model.predict_marginals(sequences)
    assert list(map(len, rows)) == list(map(len, sequences))
    assert all(math.fsum(row.values()) == pytest.approx(1) for own in rows for row in own)
    assert model.predict([]) == []


def test_passages_fit_the_window_and_hold_each_token_once(tiny):
    piecer, random = Encoder.to_tune(Source(str(tiny))).piecer, np.random.default_rng(0)
    sequences = [["a" * n for n in random.integers(0, 20, length)] for length in random.integers(0, 60, 50)]
    passages = piecer.passages(sequences)
    picks = np.arange(len(passages.contexts))
    given = piecer.input(passages, picks)
    assert given.ids.shape[1] <= WINDOW
    assert passages.positions(picks).tolist() == list(range(sum(map(len, sequences))))
    assert given.ids.ravel()[given.places].tolist() == passages.pieces.tolist()
    sequence = np.repeat(np.arange(50), list(map(len, sequences)))
    assert (sequence[passages.contexts[:, 0]] == sequence[passages.contexts[:, 1] - 1]).all()


def test_a_sentence_scores_alike_in_any_batch(model, sample):
    together = model.decoder_.lattice(sample.sequences).scores[: len(sample.sequences[0]), : len(model.classes_)]
    alone = model.decoder_.lattice(sample.sequences[:1]).scores[:, : len(model.classes_)]
    np.testing.assert_allclose(alone, together, atol=0.1)


def test_spans_with_partial_labels_weights_and_dev_data(tiny, entities):
    labels = [
        [None if t % 5 == 4 else {label, "O"} if t % 5 == 3 else label for t, label in enumerate(path)]
        for path in entities.labels
    ]
    model = seqlab.CRF(encoder=tiny, max_iter=40, patience=40, threads=1)
    model.fit(entities.sequences, labels, np.arange(1, len(labels) + 1), dev=entities)
    assert seqlab.evaluate(model, entities)["f1"] > 0.6
    assert max(record["dev_score"] for record in model.history_) > 0.6
    assert all(0 < span.confidence <= 1 for spans in model.spans(entities.sequences) for span in spans)


def test_labels_that_are_forbidden_teach_nothing(tiny, sample):
    model = train(tiny, sample, forbidden=[("DET", "NOUN")], max_iter=2)
    assert ["DET", "NOUN"] not in model.predict([["the", "dog"]])


def test_characters_and_further_columns(tiny):
    model = seqlab.CRF(encoder=tiny, max_iter=60).fit(["ab cd"] * 5, ["BESBE"] * 5)
    assert model.predict(["ab cd"]) == [list("BESBE")]
    rows = [[("a", "x"), ("a", "y")], [("a", "y"), ("a", "x")]]
    assert seqlab.CRF(encoder=tiny, max_iter=60).fit(rows, ["PQ", "QP"]).predict(rows) == [["P", "Q"], ["Q", "P"]]


def test_the_seed_decides_and_pytorch_is_left_as_it_was(tiny, sample):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    a, b, c = (train(tiny, sample, max_iter=2, seed=seed).predict_marginals([["dogs"]]) for seed in (1, 1, 2))
    assert a == b != c
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_a_warm_start_adds_labels_and_leaves_the_earlier_encoder(tiny, sample):
    frozen = train(tiny, sample)
    before = frozen.predict_marginals(sample.sequences)
    tuned = pickle.loads(pickle.dumps(frozen)).set_params(warm_start=True, fine_tune=True, max_iter=1)
    tuned.fit([["zzz"]], [["NEW"]])
    assert tuned.classes_ == [*frozen.classes_, "NEW"]
    assert tuned.score(sample.sequences, sample.labels) > 0.9
    assert frozen.predict_marginals(sample.sequences) == before
    for other in "other", None:
        with pytest.raises(seqlab.SeqlabError, match="keeps the earlier model's encoder"):
            tuned.set_params(encoder=other, fine_tune=False).fit([["zzz"]], [["NEW"]])


def test_a_frozen_encoder_is_checked_and_a_tuned_one_is_held(sample, tmp_path, monkeypatch):
    folder = make_encoder(tmp_path / "encoder")
    train(folder, sample, max_iter=1).save(frozen := tmp_path / "frozen.seqlab")
    train(folder, sample, max_iter=1, fine_tune=True).save(tuned := tmp_path / "tuned.seqlab")
    moved = shutil.move(folder, tmp_path / "elsewhere" / "encoder")
    assert seqlab.load(tuned).predict([["dogs"]])
    with pytest.raises(UnavailableError, match="There is no folder"):
        seqlab.load(frozen)
    monkeypatch.setenv("SEQLAB_ENCODERS", str(moved.parent))
    assert seqlab.load(frozen).predict([["dogs"]])
    make_encoder(moved, seed=1)
    with pytest.raises(UnavailableError, match="have changed"):
        seqlab.load(frozen)


def test_no_pickle_is_loaded_and_no_code_is_run(tiny, sample, tmp_path):
    pickled, coded, bare = (shutil.copytree(tiny, tmp_path / name) for name in ("pickled", "coded", "bare"))
    (pickled / "model.safetensors").unlink()
    torch.save({}, pickled / "pytorch_model.bin")
    (coded / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (coded / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    for file in bare.glob("tokenizer*"):
        file.unlink()
    for folder, cause in (pickled, "no model.safetensors"), (coded, "code of its own"), (bare, "tokenizer"):
        with pytest.raises(UnavailableError, match=cause):
            train(folder, sample)
    assert not (tmp_path / "ran").exists()


def test_no_network_is_named(sample, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UnavailableError, match="cannot be downloaded"):
        train("owner/never-fetched", sample)


@pytest.mark.parametrize(
    ("options", "tokens", "message"),
    [
        ({"encoder": None, "fine_tune": True}, ["a"], "needs an encoder"),
        ({"c2": 1}, ["a"], "trains online"),
        ({}, [{"a": 1}], "tokens that are text"),
    ],
)
def test_mistakes_are_named(tiny, options, tokens, message):
    with pytest.raises(seqlab.SeqlabError, match=message):
        seqlab.CRF(**{"encoder": tiny} | options).fit([tokens], [["X"]])


def test_a_missing_extra_is_named(model, tmp_path):
    model.save(path := tmp_path / "model.seqlab")
    script = "import sys; sys.modules['torch'] = None; from seqlab.cli import main; main()"
    run = subprocess.run([sys.executable, "-c", script, "tag", "-m", path, "Hi"], capture_output=True, text=True)
    assert (run.returncode, 'pip install ".[encoders]"' in run.stderr) == (1, True)


def test_the_commands_take_it(tiny, command, tmp_path):
    teacher, student, text = tmp_path / "teacher.seqlab", tmp_path / "student.seqlab", tmp_path / "text.txt"
    assert command("train", SAMPLE, "--encoder", tiny, "--max-iter", 30, "-o", teacher)[0] == 0
    assert command("tag", "-m", teacher, "The boats stayed.")[1].startswith("The/DET boats/NOUN")
    assert json.loads(command("eval", SAMPLE, "-m", teacher, "--json")[1])["accuracy"] > 0.9
    assert command("inspect", teacher)[0] == 0
    text.write_text("The boats stayed. " * 50)
    assert command("distil", teacher, "--unlabelled", text, "-o", student)[0] == 0
    assert seqlab.load(student).encoder is None
    output = command("compare", SAMPLE, SAMPLE, "--methods", "crf", "--encoder", tiny, "--json")[1]
    assert [result["method"] for result in json.loads(output)["results"]] == ["crf", "crf+encoder"]


def test_a_pipeline_takes_it_and_its_student_does_not(tiny, entities, tmp_path):
    teacher = seqlab.Pipeline(["upos", "xpos"], encoder=tiny, max_iter=30, threads=1).fit(SAMPLE, entities)
    teacher.save(path := tmp_path / "teacher.seqlab")
    student = seqlab.distil(seqlab.load(path), ["The boats stayed."], SAMPLE, entities=entities)
    assert student.encoder is None
    assert [word.xpos for word in student("The boats stayed.").tokens[:2]] == ["DT", "NNS"]


def test_a_real_encoder_beats_the_features_on_proteins(corpora):
    folder = corpora / "proteins" / "secondary_structure_flip"
    corpus = seqlab.read(folder / "sequences.fasta.gz", folder / "sampled.fasta.gz", mask=folder / "mask.fasta.gz")
    known, new = corpus.only(range(100)), corpus.only(range(100, 150))
    plain, encoded = (train(name, known, max_iter=3, threads=None) for name in (None, REAL))
    assert encoded.score(new.sequences, new.labels) > plain.score(new.sequences, new.labels) + 0.04
    assert encoded.predict([new.sequences[0].lower()]) == encoded.predict(new.sequences[:1])


def test_tagging_a_file_says_how_long_is_left(model, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("seqlab.training.passes.REPORT_EVERY", -1)
    (path := tmp_path / "text.txt").write_text("The boats stayed. They left.")
    seqlab.tag_file(copy(model).set_params(verbose=True), path, tmp_path / "tagged.txt")
    assert "Tagging: 100% done, about 0:00:00 left" in capsys.readouterr().err
    assert (tmp_path / "tagged.txt").read_text().count("/") == 7


def test_the_walk_through(tiny, tmp_path, monkeypatch):
    text = NEEDS_ENCODER.read_text(encoding="utf-8").replace("FacebookAI/roberta-base", str(tiny))
    run_examples(text, tmp_path, monkeypatch)
    assert seqlab.load("teacher.seqlab").encoder == str(tiny)
    assert [span.label for span in seqlab.load("ner.seqlab").find_spans("Tom Lund flew to Oslo.")] == ["PER", "LOC"]
