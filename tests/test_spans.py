from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqlab
from seqlab.data.spans import Scheme, Span
from seqlab.evaluation.spans import span_scores

WORDS = ["Anna", "Berg", "Tom", "saw", "new", "york", "today", "and", "so", "on", "it", "went"]
SPANS = [Span("PER", 0, 2), Span("PER", 2, 3), Span("LOC", 4, 6)]
WRITTEN = {
    "IOB2": "B-PER I-PER B-PER O B-LOC I-LOC",
    "IOB1": "I-PER I-PER B-PER O I-LOC I-LOC",
    "BIOES": "B-PER E-PER S-PER O B-LOC E-LOC",
    "BILOU": "B_PER L_PER U_PER O B_LOC L_LOC",
    "IO": "I-PER I-PER I-PER O I-LOC I-LOC",
    "plain": "person person person O place place",
    "bare": "B I B O B I",
}
every_model = pytest.mark.parametrize("model_class", [seqlab.CRF, seqlab.HMM, seqlab.MEMM])


@every_model
@pytest.mark.parametrize("name", WRITTEN)
def test_each_scheme_is_recognised_and_comes_back(model_class, name, tmp_path):
    labels = [*WRITTEN[name].split(), *"OOOOOO"]
    model_class().fit([WORDS] * 3, [labels] * 3).save(tmp_path / "model")
    model = seqlab.load(tmp_path / "model")
    assert model.scheme_.name == {"BILOU": "BIOES", "plain": "IO", "bare": "IOB2"}.get(name, name)
    assert model.predict([WORDS]) == [labels]
    assert model.spans([WORDS])[0][-1][1:3] == (4, 6)


@pytest.mark.parametrize("labels", ["NOUN VERB O DET", "N V O D", "H H E E C", "B E", "O O", "IN NN B-X"])
def test_other_labels_are_no_spans(labels):
    assert Scheme.of([labels.split()]) is None


@pytest.mark.parametrize("name", ["IOB1", "IOB2", "BIOES", "IOE"])
def test_the_grammar_allows_just_the_paths_that_the_scheme_writes(name):
    scheme = Scheme(name)
    classes = {"O", *(scheme.label(kind, *flags) for kind in "XY" for flags in product([False, True], repeat=3))}
    for path in map(list, product(classes, repeat=3)):
        allowed = all(scheme.allows(*move) for move in pairwise([None, *path, None]))
        assert allowed == (scheme.labels(scheme.spans(path), 3) == path)


@given(
    st.lists(st.sampled_from(["O", "B-X", "I-X", "E-X", "S-Y", "I-Y"]), max_size=8),
    st.sampled_from(["IOB1", "IOB2", "BIOES"]),
)
def test_repair_keeps_the_spans(path, name):
    scheme = Scheme(name)
    assert scheme.repaired([path]) == [scheme.labels(scheme.spans(path), len(path))]


@every_model
def test_no_span_starts_inside(model_class):
    model = model_class().fit([["in", "new", "york"]] * 5, [["O", "B-LOC", "I-LOC"]] * 5)
    for words in (["in", "york"], ["york"]):
        paths = [path.labels for path in model.predict_nbest([words], 50)[0]]
        paths += model.predict([words]) + model.predict([words], decoding="posterior")
        assert not any(move in (("O", "I-LOC"), (None, "I-LOC")) for path in paths for move in pairwise([None, *path]))
        assert model.predict_marginals([words])[0][0]["I-LOC"] == 0


@pytest.mark.parametrize("options", [{}, {"c2": 1}])
@pytest.mark.parametrize("model_class", [seqlab.CRF, seqlab.MEMM])
def test_gold_labels_that_break_their_scheme(model_class, options):
    labels = [["B-X", "E-X", "O"]] * 4 + [["O", "I-X", "B-X"], ["B-X", None, "E-Y"], [{"E-X"}, "O", "O"]]
    model = model_class(**options).fit([["a1", "b1", "c1"]] * 7, labels)
    assert np.isfinite([record["objective"] for record in model.history_]).all()
    assert model.predict([["a1", "b1", "c1"]]) == labels[:1]


def test_conlleval_and_strict_rules():
    scores = span_scores([["B-X", "I-X"]], [["I-X", "I-X"]], Scheme("IOB2"))
    assert (scores["f1"], scores["strict_f1"], scores["f1_rule"]) == (1, 0, "conlleval")


def test_spans_of_raw_text_have_offsets_and_confidence():
    crf = seqlab.CRF().fit([WORDS] * 5, [Scheme("IOB2").labels(SPANS, 12)] * 5)
    text = "So.\n\nTom saw  new\nyork today"
    span = crf.find_spans(text)[-1]
    assert (span.label, text[span.start : span.end], span.confidence > 0.5) == ("LOC", "new\nyork", True)


def test_characters_are_segmented():
    crf = seqlab.CRF().fit(["我们喜欢北京", "他喜欢图书馆"] * 5, ["BEBEBE", "SBEBME"] * 5)
    assert [span[4:] for span in crf.find_spans("他喜欢北京")] == [(0, 1), (1, 3), (3, 5)]


@pytest.mark.parametrize("knowledge", ["word_lists", "word_vectors"])
def test_word_lists_and_vectors_reach_unseen_names(knowledge, tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefgh"), 8)) for _ in range(600)]
    cities = {word for word in words if random.random() < 0.3}
    given = {"city": [city.upper() for city in cities]}
    if knowledge == "word_vectors":
        given = {word: random.normal(3 * (word in cities), 1, 5) for word in words}
    sequences = [words[k : k + 3] for k in range(0, 600, 3)]
    labels = [["B-LOC" if word in cities else "O" for word in each] for each in sequences]
    seqlab.CRF(**{knowledge: given}).fit(sequences[:150], labels[:150]).save(tmp_path / "model")
    model = seqlab.load(tmp_path / "model")
    assert model.score(sequences[150:], labels[150:]) > 0.97
    assert seqlab.CRF().fit(sequences[:150], labels[:150]).score(sequences[150:], labels[150:]) < 0.8
    assert (model.predict([[]]), len(model.explain(sequences[0]))) == ([[]], 3)


def test_repair_leaves_spans_with_unknown_labels_whole():
    assert Scheme("IOB2").repaired([["I-X", "O", "B-X", None, "I-X"]]) == [["B-X", "O", "B-X", None, "I-X"]]
    assert Scheme("BIOES").repaired([["I-X", "O", "B-X", None, "O"]]) == [["S-X", "O", "B-X", None, "O"]]


def test_a_stray_label_does_not_hide_the_scheme():
    assert Scheme.of([["B-X", "I-X", "O"]] * 19 + [["B-X", "I-X", "o"]]).name == "IOB2"


def test_partial_fit_learns_the_scheme_as_it_goes():
    hmm = seqlab.HMM().partial_fit([["aa", "bb"]], [["I-X", "O"]]).partial_fit([["cc", "dd"]], [["I-X", "B-X"]])
    assert hmm.predict([["cc", "dd"]]) == [["I-X", "B-X"]]
    with pytest.raises(ValueError, match="These labels are BIOES"):
        hmm.partial_fit([["ee"]], [["S-Y"]])


@pytest.mark.parametrize("odd", [None, "X"])
def test_given_labels_outside_spans_need_not_be_the_models(odd):
    words = [["Anna", "Berg", "left"], []]
    model = seqlab.CRF().fit(words[:1], [["B-PER", "I-PER", "O"]])
    assert model.spans(words, [["B-PER", "I-PER", odd], []]) == model.spans(words)
    assert model.spans([[]], [[]]) == [[]]
