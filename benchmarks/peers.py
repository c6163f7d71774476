"""CRFsuite, set up as its users would: feature strings are built in Python, and count in its time."""

import re
import tempfile
from pathlib import Path

import pycrfsuite

PARAMETERS = {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
RUNS = re.compile(r"(.)\1+")


def shape(word):
    classes = "".join(["X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word])
    return RUNS.sub(r"\1", classes)


def word_features(words):
    """21 templates: the word, its affixes and shape, and the same of its neighbours."""
    lower = ["<s>", "<s>", *[word.lower() for word in words], "</s>", "</s>"]
    shapes = ["<s>", "<s>", *[shape(word) for word in words], "</s>", "</s>"]
    features = []
    for t, word in enumerate(words, 2):
        before, here, after = lower[t - 1 : t + 2]
        features.append([
            "bias", "w=" + word, "l=" + here, "sh=" + shapes[t],
            "s1=" + here[-1:], "s2=" + here[-2:], "s3=" + here[-3:], "s4=" + here[-4:],
            "p1=" + here[:1], "p2=" + here[:2], "p3=" + here[:3],
            "l-2=" + lower[t - 2], "l-1=" + before, "l+1=" + after, "l+2=" + lower[t + 2],
            "sh-1=" + shapes[t - 1], "sh+1=" + shapes[t + 1], "s3-1=" + before[-3:], "s3+1=" + after[-3:],
            "l-1|l=" + before + "|" + here, "l|l+1=" + here + "|" + after,
        ])  # fmt: skip
    return features


def character_features(text):
    """Characters and their pairs within two places."""
    padded = "^^" + text + "$$"
    return [
        ["bias", *[f"c{k}={padded[t + k]}" for k in range(5)], *[f"p{k}={padded[t + k : t + k + 2]}" for k in range(4)]]
        for t in range(len(text))
    ]


def residue_features(letters):
    """The residues in a window of 15."""
    padded = "^" * 7 + letters + "$" * 7
    return [["bias", *[f"{k}={padded[t + k]}" for k in range(15)]] for t in range(len(letters))]


CHUNK_TEMPLATES = [
    *[[(0, offset)] for offset in range(-2, 3)],
    *[[(0, offset), (0, offset + 1)] for offset in (-1, 0)],
    *[[(1, offset + k) for k in range(size)] for size in (1, 2, 3) for offset in range(-2, 4 - size)],
]


def chunk_features(tokens):
    """The usual 19 templates over (word, POS tag) for CoNLL-2000."""
    features = [
        [
            f"{number}=" + "|".join([tokens[t + offset][column] for column, offset in parts])
            for number, parts in enumerate(CHUNK_TEMPLATES)
            if t + parts[0][1] >= 0 and t + parts[-1][1] < len(tokens)
        ]
        for t in range(len(tokens))
    ]
    features[0].append("__BOS__")
    features[-1].append("__EOS__")
    return features


class CRFsuite:
    def __init__(self, features=word_features, algorithm="lbfgs", **parameters):
        self.features = features
        self.trainer = pycrfsuite.Trainer(algorithm, verbose=False)
        self.trainer.set_params({k: v for k, v in (PARAMETERS | parameters).items() if k in self.trainer.params()})
        self.tagger = pycrfsuite.Tagger()

    def fit(self, sequences, labels):
        for tokens, path in zip(sequences, labels, strict=True):
            self.trainer.append(self.features(tokens), path)
        with tempfile.TemporaryDirectory() as folder:
            self.trainer.train(f"{folder}/model")
            self.model = Path(folder, "model").read_bytes()
        self.tagger.open_inmemory(self.model)
        return self

    def tag(self, tokens):
        return self.tagger.tag(self.features(tokens))

    def predict(self, sequences):
        return [self.tag(tokens) for tokens in sequences]

    def marginals(self, tokens):
        self.tagger.set(self.features(tokens))
        labels = self.tagger.labels()
        return [{label: self.tagger.marginal(label, t) for label in labels} for t in range(len(tokens))]

    def tag_with_chances(self, tokens):
        """The nearest that it has to spans with confidence: the best path, and the marginal of each label."""
        return [(label, self.tagger.marginal(label, t)) for t, label in enumerate(self.tag(tokens))]

    def tag_by_marginals(self, tokens):
        return [max(chances, key=chances.get) for chances in self.marginals(tokens)]
