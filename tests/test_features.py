from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqlab
from seqlab.features import learning
from seqlab.features.dicts import DictFeatures
from seqlab.features.flat_dicts import hash_flat
from seqlab.features.table import find_all, make_table
from seqlab.features.templated import TemplateFeatures
from seqlab.features.views import spell


def named(features, attributes, labels=()):
    """For each token, {attribute name: value}."""
    values = attributes.values if len(attributes.values) else np.ones(len(attributes.ids))
    tokens = []
    for first, last in pairwise(attributes.offsets):
        known = first + np.flatnonzero(attributes.ids[first:last])
        tokens.append({})
        for name, value in zip(features.names(attributes.ids[known].tolist(), labels), values[known], strict=True):
            tokens[-1][name] = tokens[-1].get(name, 0) + value
    return tokens


def learn(features, sequences, labels=None):
    labels = np.zeros(sum(map(len, sequences)), np.int32) if labels is None else labels
    features, shards, moved = learning.learn(features, seqlab.Shards([sequences]), seqlab.Shards([labels]))
    return features, shards.parts[0].whole(), moved


@pytest.mark.parametrize(
    ("word", "view", "value"),
    [
        ("McDonald’s", "lower", "mcdonald's"),
        ("McDonald’s", "shape", "XxXx'x"),
        ("Ünï-42", "pattern5", "Xxx-d"),
        ("ΣΟΦΊΑ", "suffix2", "ία"),
        ("ab", "prefix4", "ab"),
        ("walked", "stem2", "walk"),
        ("mother-in-law", "head", "mother"),
        ("chủ tịch", "tail", "tịch"),
        ("한국", "coda", "\u11a8"),
        ("東京タワー", "shape", "字ア"),
        ("x" * 99, "length", "12"),
    ],
)
def test_views(word, view, value):
    assert spell(word, view) == value


sentences = st.lists(st.lists(st.text("abAB-", max_size=4), max_size=5), min_size=1, max_size=4).filter(any)


@given(sentences, sentences)
def test_templates_equal_plain_string_building(training, new):
    templates = ["word[0]", "suffix2[-1]", "lower[0] + prefix1[2]", "suffix1[1] + prefix1[1]"]
    views = {"word": str, "lower": str.lower, "prefix1": lambda w: w[:1].lower()}
    views |= {"suffix1": lambda w: w[-1:].lower(), "suffix2": lambda w: w[-2:].lower()}

    def plain(words, t):
        def part(text):
            view, offset = text[:-1].split("[")
            k = t + int(offset)
            return f"{text}=" + ("<start>" if k < 0 else "<end>" if k >= len(words) else views[view](words[k]))

        return {" + ".join(map(part, template.split(" + "))) for template in templates}

    features, attributes, _ = learn(TemplateFeatures.empty(templates), training)
    expected = [plain(words, t) for words in training for t in range(len(words))]
    assert list(map(set, named(features, attributes))) == expected
    seen = set().union(*expected)
    found = [set(token) & seen for token in named(features, features.extract(new))]
    assert found == [plain(words, t) & seen for words in new for t in range(len(words))]


def test_a_token_never_sees_its_own_label():
    words = [["often", f"once{n}"] for n in range(20)]
    features, attributes, _ = learn(TemplateFeatures.empty(["usual[0]"]), words, np.tile(np.int32([0, 1]), 20))
    assert named(features, attributes, "AB")[:2] == [{"usual[0]=A": 1}, {"usual[0]=<unseen>": 1}]
    assert named(features, features.extract([["once3"]]), "AB") == [{"usual[0]=B": 1}]


def test_columns_and_equivalent_spellings():
    features, _, _ = learn(TemplateFeatures.empty(["word[0] + word[0, 1]"]), [[("caf\u00e9", "N")]])
    assert named(features, features.extract([[("cafe\u0301", "N")]])) == [{"word[0]=caf\u00e9 + word[0, 1]=N": 1}]
    with pytest.raises(TypeError, match="tuples of 2 strings"):
        features.extract([["café"]])


@pytest.mark.parametrize(
    ("template", "message"),
    [("sufix3[0]", "no view 'sufix3'"), ("lower[x]", "Cannot read"), ("lower[999]", "limits"), ("# only", "1 to")],
)
def test_bad_templates(template, message):
    with pytest.raises(ValueError, match=message):
        seqlab.CRF(templates=[template]).fit([["a"]], [["A"]])


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ({"k": "v", "n": 2.5, "t": True, "f": False}, {"k:v": 1, "n": 2.5, "t": 1, "f": 0}),
        ({"a": {"b": {"c": "d"}, "e": -3}}, {"a:b:c:d": 1, "a:e": -3}),
        ({"k": ["a", "b"], "s": {"x"}, "none": None}, {"k:a": 1, "k:b": 1, "s:x": 1}),
        ({"v": [0.5, -1], "w": np.float32([2])}, {"v[0]": 0.5, "v[1]": -1, "w[0]": 2}),
        (["a", "b:2", "a"], {"a": 2, "b:2": 1}),
        ({"k": "a\0b", "k\n": "a\0c"}, {"k:a\0b": 1, "k\n:a\0c": 1}),
    ],
)
def test_feature_dicts(token, expected):
    features, attributes, _ = learn(DictFeatures(), [[token]])
    for _ in range(2):  # The second time, from what the first one remembered.
        assert named(features, attributes) == named(features, features.extract([[token]])) == [expected]


@pytest.mark.parametrize("value", [float("nan"), [1.0, float("inf")], np.array([np.nan])])
def test_a_value_that_is_no_number_names_its_key(value):
    with pytest.raises(ValueError, match="embedding"):
        learn(DictFeatures(), [[{"embedding": value}]])


def test_new_features_leave_nothing_behind():
    features, _, _ = learn(DictFeatures(), [[{"k": "v"}]])
    features.extract([[{"k": str(n), f"key{n}": [n]} for n in range(100)] + [{"k": "v"}]])
    assert {key: list(values) for key, values in features._encoder.items()} == {"k": ["v"]}


names = st.text("ab:é\ud800", max_size=2)
leaves = names | st.booleans() | st.integers(-(2**33), 2**33) | st.floats(-1e15, 1e15) | st.none()
tokens = st.dictionaries(names, leaves | st.lists(names, max_size=2), max_size=3) | st.lists(names, max_size=3)


@given(st.lists(tokens, max_size=5))
def test_the_fast_way_to_read_dicts_equals_the_general_one(engine, sequence):
    features, attributes, _ = learn(DictFeatures(), [sequence])
    assert named(features, features.extract([sequence])) == named(features, attributes)


def test_the_fast_way_is_taken_for_flat_tokens_only():
    assert hash_flat([{"a": "b", "c": -2.5, "d": True, "e": -70_000}, {}, ["x"]] * 700).values[:5].tolist() == [
        1,
        -2.5,
        1,
        -70_000,
        1,
    ]
    assert [hash_flat([token]) for token in ({"a": {"b": 1}}, {"a": float("nan")}, {1: "a"}, "word", [["a"]])] == [
        None
    ] * 5


def test_table_finds_what_it_holds_and_nothing_else():
    keys = np.random.default_rng(0).integers(2**64, size=20_000, dtype=np.uint64)
    found = find_all(keys, make_table(keys[:10_000], np.arange(1, 10_001)))
    assert found.tolist() == [*range(1, 10_001), *[0] * 10_000]
