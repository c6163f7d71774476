"""The same programs, run on CRFsuite and on seqlab."""

import pickle

import pycrfsuite
import pytest
import sklearn_crfsuite
import usaddress
from sklearn.model_selection import GridSearchCV
from support import as_dicts, made_up_corpus

import seqlab
from seqlab.integrations import crfsuite

WORDS, LABELS = made_up_corpus(150)
TOKENS = [[token | {"odd\nname": {"ends": [token["end"], "é"]}} for token in tokens] for tokens in as_dicts(WORDS)]


def assert_alike(path, sequences):
    ours, theirs = crfsuite.Tagger().open(path), pycrfsuite.Tagger()
    theirs.open(str(path))
    assert ours.labels() == theirs.labels()
    for tokens in sequences:
        labels = theirs.tag(tokens)
        assert ours.tag(tokens) == labels
        assert ours.probability(labels) == pytest.approx(theirs.probability(labels), abs=1e-5)
        places = [(label, t) for label in ours.labels() for t in range(len(tokens))]
        assert [ours.marginal(*place) for place in places] == pytest.approx(
            [theirs.marginal(*place) for place in places], abs=1e-5
        )


def train(library, path, params):
    trainer = library.Trainer(verbose=False, params={"delta": 1e-7})
    for tokens, labels in zip(TOKENS, LABELS, strict=True):
        trainer.append(tokens, labels)
    trainer.set_params(params)
    trainer.train(str(path))
    return trainer.logparser.last_iteration["loss"]


def test_usaddress_model():
    addresses = ["123 Main St. Suite 100 Chicago, IL 60601", "PO Box 17, Nome AK", "1600 W 5th Ave & Elm"]
    assert_alike(usaddress.MODEL_PATH, [usaddress.tokens2features(usaddress.tokenize(each)) for each in addresses])


def test_a_model_trained_by_crfsuite_loads_and_a_damaged_one_does_not(tmp_path):
    train(pycrfsuite, path := tmp_path / "model", {"c1": 0.1})
    assert_alike(path, TOKENS[:20])
    seqlab.load(path).save(tmp_path / "converted")
    assert seqlab.load(tmp_path / "converted").predict(TOKENS) == seqlab.load(path).predict(TOKENS)
    with pytest.raises(ValueError, match="cut short"):
        crfsuite.Tagger().open_inmemory(path.read_bytes()[:-50])


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"c1": 0.3, "c2": 0.01},
        {"feature.possible_transitions": True},
        {"feature.possible_states": True},
        {"feature.minfreq": 3},
    ],
)
def test_trainer_reaches_the_same_optimum(params, tmp_path):
    assert train(crfsuite, tmp_path / "ours", params) == pytest.approx(
        train(pycrfsuite, tmp_path / "theirs", params), rel=1e-4
    )
    with crfsuite.Tagger().open(tmp_path / "ours") as tagger:
        assert tagger.tag(TOKENS[0]) == LABELS[0]


def test_the_estimator(tmp_path):
    sequences, options = (
        as_dicts(WORDS),
        {"algorithm": "lbfgs", "c1": 0.1, "c2": 0.1, "all_possible_transitions": True, "delta": 1e-8},
    )
    theirs = sklearn_crfsuite.CRF(**options).fit(sequences, LABELS)
    ours = crfsuite.CRF(**options, model_filename=tmp_path / "model").fit(iter(sequences), iter(LABELS))
    assert set(ours.classes_) == set(theirs.classes_)
    assert len(set(ours.attributes_) ^ set(theirs.attributes_)) <= 3  # L1 leaves a few on the edge of zero.
    assert ours.transition_features_ == pytest.approx(theirs.transition_features_, abs=0.03)
    assert ours.state_features_["end:e1", "L1"] == pytest.approx(theirs.state_features_["end:e1", "L1"], abs=0.03)
    assert ours.predict_marginals_single(sequences[0])[0] == pytest.approx(
        theirs.predict_marginals_single(sequences[0])[0], abs=0.01
    )
    for twin in (pickle.loads(pickle.dumps(ours)), crfsuite.CRF(model_filename=tmp_path / "model")):
        assert twin.predict(sequences) == list(map(list, theirs.predict(sequences)))
    assert GridSearchCV(crfsuite.CRF(), {"c2": [1e4, 1]}, cv=2).fit(sequences, LABELS).best_params_ == {"c2": 1}


def test_labels_are_not_repaired():
    assert crfsuite.CRF().fit([[["a"], ["b"], ["c"]]] * 9, [["B-X", "O", "I-X"]] * 9).predict_single(
        [["b"], ["c"]]
    ) == ["O", "I-X"]


@pytest.mark.parametrize("options", [{"algorithm": "ap"}, {"linesearch": "Backtracking"}, {"epsilon": 0.1}])
def test_an_option_that_cannot_be_honoured_raises(options):
    with pytest.raises(ValueError, match=r"lbfgs|cannot be honoured"):
        crfsuite.CRF(**options).fit(TOKENS, LABELS)
