"""A teacher's labels on plain text make a small, plain CRF."""

import json

import numpy as np
import pytest
from support import SAMPLE

import seqlab
from seqlab.io.model_file import packed_size
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.scorers.linear.shrinking import Budget, shrunk

TEXTS = ["Several astronomers quickly measured bright comets. They cheered!", "Nobody sells purple umbrellas here."]


def sentences_of(model, texts):
    return [[token.text for token in sentence] for text in texts for sentence in model.tag_text(text)]


def test_the_student_learns_words_that_only_the_teacher_knew(english, sample, small_crf):
    student, sentences = seqlab.distil(english, TEXTS, labelled=sample), sentences_of(english, TEXTS)
    assert type(student) is seqlab.CRF
    assert student.predict(sentences) == english.predict(sentences) != small_crf.predict(sentences)
    assert student.score(sample.sequences, sample.labels) > 0.95
    assert (student.column, student.credit, student.tokenizer) == (english.column, english.credit, english.tokenizer)


def test_any_form_of_the_text_gives_the_same_student(english, tmp_path):
    (path := tmp_path / "text.txt").write_text("\n\n".join(TEXTS))
    sentences = sentences_of(english, TEXTS)
    corpus = seqlab.Corpus(sentences, [[None] * len(each) for each in sentences])
    forms = TEXTS, path, sentences, iter(sentences), corpus, [{"text": text} for text in TEXTS]
    answers = [seqlab.distil(english, form).predict_marginals([["New", "comets"]]) for form in forms]
    assert answers == answers[:1] * len(forms)


@pytest.mark.parametrize("kind", [seqlab.HMM, seqlab.SVM, seqlab.CRF])
def test_any_model_teaches_spans_in_its_own_scheme(kind):
    corpus = seqlab.read(SAMPLE.with_suffix(".iob2"))
    teacher = kind().fit(corpus.sequences, corpus.labels)
    student = seqlab.distil(teacher, corpus.sequences * 3)
    assert (student.scheme_, student.predict(corpus.sequences)) == (teacher.scheme_, teacher.predict(corpus.sequences))


def test_residues_and_feature_dicts_are_taught_too():
    random = np.random.default_rng(0)
    proteins = ["".join(random.choice(list("ACDEFGHIKL"), 40)) for _ in range(30)]
    teacher = seqlab.CRF().fit(proteins, [["H" if letter < "G" else "C" for letter in each] for each in proteins])
    assert seqlab.distil(teacher, proteins).residues_ == "protein"
    rows = [[{"a": 1}, {"b": 1}]]
    assert seqlab.distil(seqlab.CRF().fit(rows, [["A", "B"]]), rows).predict(rows) == [["A", "B"]]


def test_mistakes_are_named(english):
    with pytest.raises(seqlab.SeqlabError, match="no unlabelled text"):
        seqlab.distil(english, [[]])
    with pytest.raises(seqlab.SeqlabError, match="other labels than the teacher"):
        seqlab.distil(english, TEXTS, labelled=seqlab.read(SAMPLE, "xpos"))
    with pytest.raises(seqlab.SeqlabError, match="trained model"):
        seqlab.distil("teacher.seqlab", TEXTS)


def test_a_generous_budget_only_rounds(small_crf, sample):
    scorer, n = small_crf.decoder_.scorer, len(small_crf.classes_)
    before, after = (
        each.scores(sample.sequences)[0][:, :n] for each in (scorer, shrunk(scorer, sample.sequences, Budget()))
    )
    assert 0 < np.abs(before - after).mean() < 0.4


def test_forgotten_words_score_as_if_only_their_weights_were_gone(sample):
    """The ids of all that is kept change, so a slip would give some word another's weights."""
    model = seqlab.CRF(templates=["word[0]", "suffix2[0]", "word[-1] + word[0]"]).fit(sample.sequences, sample.labels)
    whole, small = (shrunk(model.decoder_.scorer, sample.sequences, Budget(words=n)) for n in (1000, 6))
    small = LinearScorer.restore(small.state(), len(model.classes_))
    assert 0 < len(small.vocabulary) <= 6
    for tokens in sample.sequences:
        for every, kept in zip(*(each.evidence(tokens, model.classes_) for each in (whole, small)), strict=True):
            assert all(np.array_equal(row, dict(every)[name]) for name, row in kept if "<unseen>" not in name)


def test_a_student_keeps_to_its_budget(corpora):
    train, dev = (
        seqlab.read(corpora / f"text/ud-english-ewt/en_ewt-ud-{split}.conllu.gz") for split in ("train", "dev")
    )
    model = seqlab.CRF().fit(train.sequences, train.labels)
    scorer = model.decoder_.scorer
    small = shrunk(scorer, train.sequences, Budget(10_000, 20_000, 150_000))
    assert len(small.parameters.nonzero_positions()) <= 150_000
    assert packed_size(small.state()) < packed_size(scorer.state()) / 2
    before = model.score(dev.sequences, dev.labels)
    model.decoder_.scorer = small
    assert before - 0.01 < model.score(dev.sequences, dev.labels) != before


@pytest.mark.parametrize("dev", [[], ["--dev", SAMPLE]])
def test_the_command_reports_three_models(command, english, tmp_path, dev):
    english.save(teacher := tmp_path / "teacher.seqlab")
    (text := tmp_path / "text.txt").write_text(" ".join(TEXTS * 30))
    arguments = "distil", teacher, "--unlabelled", text, "--labelled", SAMPLE, *dev, "-o"
    report = json.loads(command(*arguments, tmp_path / "student.seqlab", "--json")[1])
    assert [each["model"] for each in report["results"]] == ["teacher", "student", "plain"]
    assert report["labels"] == ("true" if dev else "model-labelled")
    assert "Model-labelled" in command("inspect", tmp_path / "student.seqlab")[1]
    assert "Tokens/s" in command(*arguments, tmp_path / "again.seqlab")[1]
    assert command(*arguments, teacher)[0] == 1
