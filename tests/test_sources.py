import json
import socket
import tomllib

import datasets
import pytest
from support import ROOT, python

import seqlab

CORPORA = ROOT / "corpora"
CLEAN = seqlab.read(CORPORA / "sample.jsonl")
NAMES = ["B-PER", "O", "I-PER", "B-LOC", "I-LOC"]
IDS = [[NAMES.index(label) for label in labels] for labels in CLEAN.labels]


def same(corpus):
    return (corpus.sequences, corpus.labels) == (CLEAN.sequences, CLEAN.labels)


@pytest.mark.parametrize("name", ["sample.conll", "sample.iob2", "sample.csv", "sample.tsv", "sample.jsonl"])
@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\n\n", "\n \t\n\n") + "\n\n",
        lambda text: text.replace("\n", " \n"),
    ],
)
def test_every_format_gives_the_same_corpus(name, change, tmp_path):
    text = (CORPORA / name).read_text()
    for path in (tmp_path / name, tmp_path / "no-extension"):
        path.write_text(change(text), newline="")
        assert same(seqlab.read(path, features=[]))


def test_further_columns_are_features_or_labels():
    corpus = seqlab.read(CORPORA / "sample.conll")
    assert (corpus.sequences[0][0], corpus.features, corpus.column) == (("Anna", "NNP"), ["2"], "3")
    tags, slashed = seqlab.read(CORPORA / "sample.conll", label=2), seqlab.read(CORPORA / "sample.tagged.txt")
    assert (tags.sequences, tags.labels) == (slashed.sequences, slashed.labels)


def test_the_token_hash_is_no_comment(tmp_path):
    (tmp_path / "a").write_text("# # B-NP\n200 CD I-NP\n\n# a free comment here\n#tag NN B-NP\nis VBZ B-VP\n")
    assert seqlab.read(tmp_path / "a", features=[]).sequences == [["#", "200"], ["#tag", "is"]]


def test_spreadsheets_with_a_title_and_ids_on_first_rows(tmp_path):
    (tmp_path / "a.csv").write_text(
        "My data\n\nSentence #;Word;POS;Tag\nSentence: 1;NA;NN;O\n;Oslo;NNP;B-geo\n;;;\nSentence: 2;Hi;UH;\n"
    )
    corpus = seqlab.read(tmp_path / "a.csv")
    assert (corpus.sequences, corpus.labels) == (
        [[("NA", "NN"), ("Oslo", "NNP")], [("Hi", "UH")]],
        [["O", "B-geo"], [None]],
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a", "a\tO\nb\tO\n\nc\nd\tO\n", "a, line 4: 1 column"),
        ("a", "a/X b/Y c/Z\nd/X e\n", "line 2: 'e' is not"),
        ("a.csv", "sentence,word,tag\n1,a,O\n1,,,O\n", "line 3: 4 columns"),
        ("a.csv", 'sentence,word,tag\n1,",O\n1,",O\n', "line 2: a quote"),
        ("a.csv", "sentence,word,tag\n1,a,O\n2,b,O\n1,c,O\n", "line 4: sentence 1 comes back"),
        ("a.tsv", "sentence_id\ttag\n1\tO\n", "name the column of tokens"),
        ("a.csv", "sentence,labels\nAnna sold boats,B-PER O O\n", "whole sentence in a row"),
        ("a", "The_DT dog_NN ran_VBD\nA_DT cat_NN sat_VBD\n", "shows no labels"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["X"]}\n{"tokens": ["a"], "tags": [["X"]]}', "holds lists"),
        ("a.csv", "1,a,O\n", "needs a header"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a"]\n', "line 2: this is not JSON"),
        ("a.jsonl", '{"tokens": ["a", "b"], "tags": ["O"]}\n', "sentence 1: 2 tokens but 1"),
    ],
)
def test_bad_rows_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        seqlab.read(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("sentence_id,word,tag,confidence\n1,a,X,0.9\n1,b,Y,0.8\n", [["X", "Y"]]),
        ("sentence_id,word,label,remark\n1,a,X,fine\n2,b,Y,odd\n", [["X"], ["Y"]]),
        ("id,word,tag\n1,a,X\n1,b,Y\n2,c,X\n", [["X", "Y"], ["X"]]),
        ("id,word,tag\n1,a,X\n2,b,Y\n1,c,X\n", [["X", "Y"], ["X"]]),
        ("doc_id,sentence_id,word,tag\nd,1,a,X\n,1,b,Y\ne,1,c,X\n", [["X", "Y"], ["X"]]),
        ("sentence_id,word,tag\n1,a,0\n1,b,-100\n", [["0", None]]),
        ("Anna\tX\nNew York\t\nc\tY\n", [["X", None, "Y"]]),
        ("the\tO\nword\tentity\n-DOCSTART-\tO\nis\tO\n", [["O", "entity"], ["O"]]),
        ('{"tokens": ["a", "b", "c"], "tags": [1.0, -100.0, null]}', [["1", None, None]]),
    ],
)
def test_labels_and_sentences_are_found(tmp_path, text, labels):
    (tmp_path / "a").write_text(text)
    assert seqlab.read(tmp_path / "a").labels == labels


def test_regular_prose_is_not_taken_for_columns(tmp_path, command):
    (tmp_path / "a.txt").write_text("The dogs barked .\n\n" * 9)
    assert command("tag", "-i", tmp_path / "a.txt")[1] == "The/DET dogs/NOUN barked/VERB ./PUNCT\n" * 9


def class_labelled(**more):
    labels = datasets.List(datasets.ClassLabel(names=NAMES))
    return datasets.Dataset.from_dict(
        {"id": list("abc"), "tokens": CLEAN.sequences, "ner_tags": IDS} | more
    ).cast_column("ner_tags", labels)


def test_data_sets_in_memory_on_disk_and_as_parquet(tmp_path):
    dataset = class_labelled(langs=CLEAN.sequences, spans=[["PER: Anna"]] * 3)
    dataset.save_to_disk(tmp_path / "saved")
    dataset.to_parquet(tmp_path / "hub" / "train.parquet")
    sources = dataset, dataset.to_iterable_dataset(), tmp_path / "saved", tmp_path / "hub" / "train.parquet"
    assert all(same(seqlab.read(source)) for source in [*sources, f"hf:{tmp_path}/hub"])
    assert same(seqlab.read(f"hf:{tmp_path}/hub", streaming=True))
    assert seqlab.read(dataset.select([2, 0])).labels == [CLEAN.labels[2], CLEAN.labels[0]]


def test_label_columns_are_found_or_listed():
    assert same(seqlab.read(datasets.Dataset.from_dict({"words": CLEAN.sequences, "labels": CLEAN.labels})))
    treebank = {
        "tokens": CLEAN.sequences,
        "upos": CLEAN.labels,
        "xpos": IDS,
        "text": list("abc"),
        "mwt": [[{"id": 1}]] * 3,
    }
    assert same(seqlab.read(datasets.Dataset.from_dict(treebank)))
    with pytest.raises(ValueError, match="could be the labels: ner_tags, pos_tags"):
        seqlab.read(class_labelled(pos_tags=IDS))
    assert seqlab.read(class_labelled(pos_tags=IDS), "ner_tags", features=["pos_tags"]).sequences[0][0] == ("Anna", "0")


def test_negative_ids_are_unlabelled():
    ids = [[-1, *IDS[0][1:]], *IDS[1:]]
    assert seqlab.read(class_labelled(ner_tags=ids)).labels[0][:2] == [None, "I-PER"]
    ids[0][0] = -100
    bare = datasets.Dataset.from_dict({"tokens": CLEAN.sequences, "tags": ids})
    assert (seqlab.read(bare).labels[0][:2], seqlab.read(bare, label_names=NAMES).labels[0][:2]) == (
        [None, "2"],
        [None, "I-PER"],
    )


def test_training_finds_label_names_and_the_dev_split(tmp_path, command):
    (folder := tmp_path / "tner" / "dataset").mkdir(parents=True)
    (folder / "label.json").write_text(json.dumps({name: k for k, name in enumerate(NAMES)}))
    rows = "".join(
        json.dumps({"tokens": tokens, "tags": ids}) + "\n" for tokens, ids in zip(CLEAN.sequences, IDS, strict=True)
    )
    for split in ("train", "valid", "test"):
        (folder / f"{split}.json").write_text(rows)
    assert same(seqlab.read(folder / "train.json"))
    assert "dev 100.00%" in command("train", f"hf:{folder.parent}", "-o", tmp_path / "model")[2]
    assert json.loads(command("eval", folder.parent, "-m", tmp_path / "model", "--json")[1])["f1"] == 1
    assert command("tag", "-i", folder.parent, "-m", tmp_path / "model")[1].startswith("Anna\tB-PER\n")


def test_configurations_and_missing_splits(tmp_path):
    for config, rows in (("en", [0]), ("sv", [1])):
        class_labelled().select(rows).to_parquet(tmp_path / config / "dev.parquet")
    configs = "".join(
        f"- config_name: {c}\n  data_files:\n  - split: dev\n    path: {c}/dev.parquet\n" for c in ("en", "sv")
    )
    (tmp_path / "README.md").write_text(f"---\nconfigs:\n{configs}---\n")
    assert seqlab.read(f"hf:{tmp_path}", config="sv", split="validation").labels == CLEAN.labels[1:2]
    with pytest.raises(ValueError, match="'en', 'sv'"):
        seqlab.read(f"hf:{tmp_path}")
    with pytest.raises(ValueError, match=r"no test split\. It has dev"):
        seqlab.read(f"hf:{tmp_path}", config="en", split="test")


def test_a_script_only_data_set(tmp_path):
    (tmp_path / f"{tmp_path.name}.py").write_text("raise SystemExit")
    with pytest.raises(ValueError, match="refs/convert/parquet"):
        seqlab.read(f"hf:{tmp_path}")


def test_an_unreachable_hub_is_reported_without_retries(tmp_path):
    code = """
import time, seqlab
time.sleep = exit
try: seqlab.read("hf:owner/name")
except ValueError as error: print(error)
"""
    with socket.socket() as refusing:  # Bound but not listening.
        refusing.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "HF_HOME": str(tmp_path),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        assert "Cannot reach the Hugging Face Hub" in python(code, **hub)


def test_nltk_corpora(tmp_path):
    for folder in ("corpora/brown", "corpora/conll2000", "taggers/universal_tagset"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "corpora/brown/ca01").write_text("\tThe/at dog/nn ran/vbd\n")
    (tmp_path / "corpora/brown/cats.txt").write_text("ca01 news\n")
    for name in ("train", "test"):
        (tmp_path / f"corpora/conll2000/{name}.txt").write_text(f"{name} NN B-NP\n")
    (tmp_path / "taggers/universal_tagset/en-brown.map").write_text("AT\tDET\nNN\tNOUN\nVBD\tVERB\n")
    code = f"""
import nltk, seqlab
nltk.data.path[:] = [{str(tmp_path)!r}]
print(seqlab.read("nltk:brown").labels, seqlab.read("nltk:brown", tagset="universal").labels)
print(seqlab.read("nltk:conll2000", split="test").sequences)
try: seqlab.read("nltk:treebank")
except ValueError as error: print(error)
"""
    assert python(code, NLTK_DATA=str(tmp_path)).splitlines() == [
        "[['AT', 'NN', 'VBD']] [['DET', 'NOUN', 'VERB']]",
        "[[('test', 'NN')]]",
        "NLTK's treebank is not downloaded. Run: python -m nltk.downloader treebank",
    ]


def test_a_model_that_needs_a_column_says_so(command, tmp_path):
    model = tmp_path / "model"
    assert "with features from column 2" in command("train", CORPORA / "sample.conll", "-o", model)[2]
    assert command("tag", "-i", CORPORA / "sample.conll", "-m", model)[1].startswith("Anna\tNNP\tB-PER\n")
    assert json.loads(command("eval", CORPORA / "sample.conll", "-m", model, "--json")[1])["f1"] == 1
    for arguments in (["tag", "Anna Berg"], ["tag", "-i", CORPORA / "sample.jsonl"], ["eval", CORPORA / "sample.csv"]):
        assert "also needs column 2" in command(*arguments, "-m", model)[2]
    (tmp_path / "cities").write_text("Oslo\nNew York\n")
    (tmp_path / "vectors").write_text("2 2\nOslo 1 0\nboats 0 1\n")
    knowledge = "--word-list", tmp_path / "cities", "--word-vectors", tmp_path / "vectors"
    assert command("train", CORPORA / "sample.conll", "-o", model, "--features", "none", *knowledge)[0] == 0
    record = json.loads(command("tag", "Anna Berg sold boats.", "-m", model, "--format", "jsonl")[1])
    assert record["spans"] == [{"label": "PER", "first": 0, "last": 2, "start": 0, "end": 9}]
    assert json.loads(command("eval", CORPORA / "sample.conll", "-m", model, "--json")[1])["f1"] == 1


CATALOGUE = tomllib.loads((CORPORA / "catalogue.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("entry", [entry for entry in CATALOGUE.values() if "labels" in entry])
def test_every_catalogued_corpus_reads_without_options(corpora, entry):
    corpus = seqlab.read(corpora / entry["test"])
    assert (corpus.column, corpus.features, len(corpus) >= 500) == (entry["labels"][0], entry.get("features", []), True)
