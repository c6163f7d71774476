import csv
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from made_up_genomes import made_up_genome
from seqeval import metrics
from seqeval import scheme as peer_schemes
from sklearn.metrics import precision_recall_fscore_support
from support import ROOT, SAMPLE, made_up_corpus

import seqlab
from seqlab.data.spans import Scheme
from seqlab.evaluation.calibration import calibration
from seqlab.evaluation.resampling import interval, paired_test
from seqlab.evaluation.spans import span_scores

TRAIN, TEST = seqlab.Corpus(*made_up_corpus(300)), seqlab.Corpus(*made_up_corpus(100, seed=1))
HOSTILE = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "=1+1", "{{7*7}}", "$\\x$"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value[:5] for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("name", "letters", "peer"), [("IOB2", "BI", "IOB2"), ("BIOES", "BIES", "IOBES"), ("IOE", "IE", "IOE2")]
)
@pytest.mark.parametrize("seed", range(20))
def test_span_f1_equals_seqevals(name, letters, peer, seed):
    random, labels = np.random.default_rng(seed), ["O", *(f"{place}-{kind}" for place in letters for kind in "XY")]
    gold = [random.choice(labels, size).tolist() for size in random.integers(1, 12, 30)]
    predicted = [
        np.where(random.random(len(path)) < 0.2, random.choice(labels, len(path)), path).tolist() for path in gold
    ]
    scores = span_scores(gold, predicted, Scheme(name))
    assert scores["f1"] == pytest.approx(metrics.f1_score(gold, predicted))
    assert scores["strict_f1"] == pytest.approx(
        metrics.f1_score(gold, predicted, mode="strict", scheme=getattr(peer_schemes, peer))
    )
    assert [scores["span_types"][kind]["f1"] for kind in "XY"] == pytest.approx(
        metrics.f1_score(gold, predicted, average=None)
    )


def test_label_scores_equal_scikit_learns():
    model = seqlab.HMM().fit(TRAIN.sequences, TRAIN.labels)
    scores, flat = (
        seqlab.evaluate(model, TEST),
        (np.concatenate(each) for each in (TEST.labels, model.predict(TEST.sequences))),
    )
    ours = [
        [scores["labels"][label][key] for label in model.classes_] for key in ("precision", "recall", "f1", "reference")
    ]
    np.testing.assert_allclose(ours, precision_recall_fscore_support(*flat, average=None))


def test_scores_by_hand():
    gold = seqlab.Corpus([["a", "b", "c"], ["d", "b"]], [["X", "Y", None], ["X", "Y"]])
    scores = seqlab.score_predictions(gold, seqlab.Corpus(gold.sequences, [["X", "Y", "X"], ["Y", "Y"]]), ["a", "b"])
    assert [scores[key] for key in ("accuracy", "sentence_accuracy", "seen_accuracy", "unseen_accuracy")] == [
        0.75,
        0.5,
        1,
        0,
    ]
    example = {"sentence": 2, "before": "", "token": "d", "after": " b"}
    assert scores["confusions"] == [{"gold": "X", "predicted": "Y", "count": 1, "examples": [example]}]
    assert calibration(np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 1, 1, 1]))["error"] == pytest.approx(0.25)


def test_intervals_and_the_paired_test_agree_with_theory():
    right = np.arange(10_000) * 7919 % 10_000 < 8000
    units = np.column_stack([np.random.default_rng(0).permutation(right), np.ones((10_000, 2))])
    assert interval(units) == pytest.approx([0.8 - 1.96 * 0.004, 0.8 + 1.96 * 0.004], abs=0.001)
    first, second = (np.column_stack([hits, np.ones((10, 2))]) for hits in (np.arange(10) < 8, np.arange(10) >= 8))
    assert paired_test(first, second) == pytest.approx(2 * (1 + 10 + 45) / 1024, abs=0.02)  # The sign test.
    assert paired_test(units, units) == 1


def score_files(command, folder, gold, predicted, *options):
    (folder / "gold").write_text(gold)
    (folder / "predicted").write_text(predicted)
    status, output, messages = command(
        "eval", folder / "gold", "--predictions", folder / "predicted", "--json", *options
    )
    return messages if status else json.loads(output)


def test_another_programs_predictions(command, tmp_path):
    scores = score_files(command, tmp_path, "New/B-X York/I-X\n", "New\tI-X\nYork\tI-X\n")
    assert (scores["f1"], scores["strict_f1"]) == (1, 0)
    assert score_files(command, tmp_path, "New/B-X York/I-X\n", "New/B-X York/E-X\n")["accuracy"] == 1
    raw = score_files(command, tmp_path, "ca/A n't/B ./C\nGo/D\n", "can't/A ./C Go/D\n", "--raw")
    assert raw == pytest.approx({"word_f1": 4 / 7, "label_f1": 4 / 7, "sentence_f1": 0})


@pytest.mark.parametrize(
    ("predicted", "options", "message"),
    [
        ("a/X b/Y\n", [], "Sentence 2 is in only one"),
        ("a/X b/Y\nc/X e/Y\n", [], "Sentence 2, token 2: the predictions have 'e' for 'd'"),
        ("a/X b/Y\nc/X\n", [], "Sentence 2, token 2: the predictions have nothing"),
        ("ab/X\nc/X e/Y\n", ["--raw"], "Sentence 2: the predictions are of another text"),
        ("a/P b/P\nc/P d/P\n", [], "none of the true labels"),
        ("", [], "has no sentences"),
    ],
)
def test_mismatches_name_the_sentence(command, tmp_path, predicted, options, message):
    assert message in score_files(command, tmp_path, "a/X b/Y\nc/X d/Y\n", predicted, *options)


def test_a_comparison_agrees_with_each_model_alone():
    models = [seqlab.NaiveBayes(templates=["suffix1[-1]"]), seqlab.CRF()]
    comparison = seqlab.compare(models, TRAIN, TEST, curves=True)
    alone = [model.fit(TRAIN.sequences, TRAIN.labels).score(TEST.sequences, TEST.labels) for model in models]
    assert [result["accuracy"] for result in comparison.results] == pytest.approx(alone)
    assert (comparison.best, comparison.results[0]["p_value"] < 0.05) == ("crf", True)
    sizes, scores = zip(*comparison.curves["crf"], strict=True)
    assert (sizes == tuple(sorted(sizes)), scores[0] < scores[-1], scores[-1]) == (True, True, pytest.approx(alone[1]))


def test_cross_validation_scores_each_token_once_and_unseen():
    corpus = seqlab.Corpus([[f"w{k}"] for k in range(30)], [["AB"[k % 2]] for k in range(30)])
    [result] = seqlab.compare([seqlab.HMM()], corpus, folds=4).results
    assert (result["tokens"], result["unseen_tokens"]) == (30, 30)


def test_compare_on_the_command_line(command):
    results = json.loads(command("compare", SAMPLE, SAMPLE, "--json", "--label", "xpos")[1])["results"]
    assert (len(results), min(result["accuracy"] for result in results) > 0.9) == (7, True)
    assert "sklearn:tree" in command("compare", SAMPLE.with_suffix(".jsonl"), "--methods", "hmm, sklearn:tree")[1]
    assert "no method 'bert'" in command("compare", SAMPLE, "--methods", "bert")[2]


def test_compare_takes_genomes(command, tmp_path):
    files = ROOT / "corpora/sample.fna", ROOT / "corpora/sample.gff3"
    output = command("compare", *files, *files, "--methods", "hmm,finder", "--json", "--report", tmp_path / "page")[1]
    assert [result["nucleotide"]["f1"] > 0.9 for result in json.loads(output)["results"]] == [True, True]
    assert 'class="exact forward last"' in (tmp_path / "page").read_text()
    genome = made_up_genome(60, contig=HOSTILE[0])
    comparison = seqlab.compare_genes([genome], ["hmm"])
    assert comparison.results[0]["score"] == comparison.results[0]["stop"]["f1"] > 0.8
    assert HOSTILE[0] in Page(comparison.html()).text


def test_a_catalogue_runs_what_is_present(command, tmp_path):
    (tmp_path / "list").write_text('[here]\ntrain = "sample.conllu"\nlabels = ["upos", "xpos"]\n[gone]\ntrain = "x"\n')
    _, output, messages = command(
        "compare", "--catalogue", tmp_path / "list", "--corpora", ROOT / "corpora", "--methods", "hmm"
    )
    assert [line.split("|")[1].strip() for line in output.strip().splitlines()[2:]] == ["here upos", "here xpos"]
    assert "gone: skipped" in messages


def test_a_report_is_self_contained_and_text_stays_text():
    random = np.random.default_rng(0)
    corpus = seqlab.Corpus(*(random.choice(HOSTILE, (200, 5)).tolist() for _ in range(2)))
    page = Page(
        seqlab.compare({HOSTILE[4]: seqlab.HMM(), HOSTILE[0]: seqlab.SVM()}, corpus, curves=True).html(HOSTILE[0])
    )
    assert (page.sources, "script" in page.tags) == (["data:"] * 3, False)
    assert [text for text in HOSTILE if text not in page.text] == []


def test_tagged_text_stays_text(command, english, tmp_path):
    words = [word.replace(" ", "_") for word in HOSTILE]
    pages = [command("tag", "--tokenized", " ".join(words), "--format", "html")[1], english.tag(words)._repr_html_()]
    for page in map(Page, [*pages, english.tag_sents([words])._repr_html_()]):
        assert ({"script", "img"} & page.tags, [word for word in words if word not in page.text]) == (set(), [])
    assert "NOUN" in english.tag_text("The dog.")._repr_html_()
    command("tag", "--tokenized", '=1+1 @a -2 - "x,y"', "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        assert [row["word"] for row in csv.DictReader(file)] == ["'=1+1", "'@a", "-2", "-", '"x,y"']
    assert seqlab.read(tmp_path / "out.csv").sequences == [["=1+1", "@a", "-2", "-", '"x,y"']]
