"""Hugging Face data sets, in memory, in folders and on a mock Hub; and NLTK's corpora."""

import io
import json

import datasets
import pytest
from mock_hub import MockHub
from support import ROOT, python

import seqlab

CLEAN = seqlab.read(ROOT / "corpora" / "sample.jsonl")
NAMES = ["B-PER", "O", "I-PER", "B-LOC", "I-LOC"]
IDS = [[NAMES.index(label) for label in labels] for labels in CLEAN.labels]
CONVERTED = "refs/convert/parquet"


def same(corpus):
    return (corpus.sequences, corpus.labels) == (CLEAN.sequences, CLEAN.labels)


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


def one_word(word, tag="X"):
    return datasets.Dataset.from_dict({"tokens": [[word]], "tags": [[tag]]})


def test_splits_are_found_by_their_words():
    splits = datasets.DatasetDict({name: one_word(name) for name in ("train_en", "train_de", "val_en", "testing")})
    found = [seqlab.read(splits, split=split).sequences[0][0] for split in ("dev", "validation", "test", "train_de")]
    assert found == ["val_en", "val_en", "testing", "train_de"]
    with pytest.raises(ValueError, match="several train splits: train_en, train_de"):
        seqlab.read(splits)


def test_multiword_tokens_are_as_from_conllu(tmp_path):
    rows = [("1", "Voy"), ("2-3", "al"), ("2", "a"), ("3", "el"), ("4", "mar")]
    lines = "".join(f"{id_}\t{form}\t_\tX" + "\t_" * 6 + "\n" for id_, form in rows)
    (tmp_path / "a.conllu").write_text(f"# text = Voy al mar\n{lines}\n")
    expected = seqlab.read(tmp_path / "a.conllu").spellings
    assert expected[0].contractions == [(1, 3, "al")]

    def treebank(mwt):
        row = {"text": "Voy al mar", "tokens": ["Voy", "a", "el", "mar"], "upos": ["X"] * 4, "mwt": mwt}
        return datasets.Dataset.from_list([row])

    dataset = treebank([{"id": "2-3", "form": "al", "feats": None, "misc": None}])
    dataset.to_parquet(tmp_path / "a.parquet")
    dataset.to_json(tmp_path / "a.jsonl")
    for source in (dataset, tmp_path / "a.parquet", tmp_path / "a.jsonl", treebank({"id": ["2-3"], "form": ["al"]})):
        assert seqlab.read(source).spellings == expected
    for odd in (7, None, [{"id": "4-9", "form": "x"}], [{"id": "2-3", "form": None}]):
        assert seqlab.read(treebank(odd)).spellings[0].contractions == []


def parquet(word, tag="X"):
    one_word(word, tag).to_parquet(file := io.BytesIO())
    return file.getvalue()


def conllu(word):
    return (f"# text = {word}\n1\t{word}\t_\tX" + "\t_" * 6 + "\n\n").encode()


def outcomes(sources, setup, **environment):
    """For each (source, options), the words and labels or else the error, from one child process."""
    code = f"""
import seqlab
{setup}
for source, options in {sources!r}:
    try:
        corpus = seqlab.read(source, **options)
        pairs = zip(sum(corpus.sequences, []), sum(corpus.labels, []))
        print(" ".join(f"{{word}}/{{label}}" for word, label in pairs))
    except seqlab.errors.SeqlabError as error:
        print(error)
"""
    return python(code, **environment).splitlines()


def from_hub(hub, home, sources, **environment):
    # The library would also ask two other hosts, for a summary of the data set and to count the download.
    setup = "import datasets, time; datasets.config.USE_PARQUET_EXPORT = False; time.sleep = lambda seconds: None"
    local = {"HF_ENDPOINT": hub.url, "HF_HOME": str(home), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    local |= {"HF_HUB_ETAG_TIMEOUT": "10"}  # The library's default, whatever the machine sets.
    quiet = {"HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1"}
    return outcomes([(f"hf:o/{name}", options) for name, options in sources], setup, **local, **quiet, **environment)


@pytest.fixture
def hub():
    card = {"README.md": b"A data set.\n"}
    names = {"dataset/label.json": b'{"O": 1, "B-PER": 0}'}
    repositories = {
        "o/many": {
            "main": card | {"many.py": b""},
            CONVERTED: {f"{language}/train/0000.parquet": parquet(language) for language in ("es", "nl")},
        },
        "o/one": {
            "main": card | names | {"one.py": b""},
            CONVERTED: {f"default/{name}/0000.parquet": parquet(name, 0) for name in ("train", "val_en", "val_de")},
        },
        "o/script": {"main": card | {"script.py": b""}},
        "o/plain": {name: card | {"train.parquet": parquet(name)} for name in ("main", "v1")},
        "o/tner": {"main": card | names | {"tner.py": b"", "dataset/train.json": b'{"tokens": ["Al"], "tags": [0]}'}},
        "o/ud": {
            "main": {"model.bin": b"?"}
            | {f"{x}-ud-{split}.conllu": conllu(x + split) for x in ("es", "nl") for split in ("train", "test")}
        },
    }
    with MockHub(repositories) as server:
        yield server


def check(cases, results):
    for (*source, expected), result in zip(cases, results, strict=True):
        assert result == expected if "/" in expected else expected in result, (source, result)


def test_the_hubs_layouts_online_and_then_offline(hub, tmp_path):
    cached = [
        ("many", {"config": "es"}, "es/X"),
        ("many", {"config": "nl"}, "nl/X"),
        ("plain", {"revision": "v1"}, "v1/X"),
        ("one", {"split": "val_en"}, "val_en/B-PER"),
        ("tner", {}, "Al/B-PER"),
        ("ud", {"config": "es"}, "estrain/X"),
        ("ud", {"config": "nl", "split": "test"}, "nltest/X"),
        ("ud", {}, "It has es, nl. Choose one with --config"),
    ]
    online = [
        *cached,
        ("many", {}, "It has es, nl. Choose one with --config"),
        ("many", {"config": "fr"}, "no configuration 'fr'. It has es, nl"),
        ("many", {"config": "es", "revision": CONVERTED, "streaming": True}, "es/X"),
        ("script", {}, "loaded by a script"),
        ("plain", {"revision": "v9"}, "v9"),
        ("absent", {}, "doesn't exist"),
    ]
    check(online, from_hub(hub, tmp_path, [case[:2] for case in online]))
    assert not any("model.bin" in request for request in hub.requests)
    hub.requests.clear()
    offline = [*cached, ("absent", {}, "Offline mode is on"), ("plain", {"revision": "v9"}, "Cannot get revision v9")]
    for variable in ("HF_DATASETS_OFFLINE", "HF_HUB_OFFLINE"):
        check(offline, from_hub(hub, tmp_path, [case[:2] for case in offline], **{variable: "1"}))
    assert hub.requests == []


def test_a_hub_that_does_not_answer_gives_no_other_revision(hub, tmp_path):
    assert from_hub(hub, tmp_path, [("plain", {})]) == ["main/X"]
    hub.shutdown()
    hub.server_close()
    cases = [
        ("plain", {"revision": "v1"}, "Cannot get revision v1"),
        ("plain", {}, "main/X"),
        ("many", {}, "Cannot reach the Hugging Face Hub"),
    ]
    check(cases, from_hub(hub, tmp_path, [case[:2] for case in cases]))


def test_nltk_corpora(tmp_path):
    post = '<Post class="Greet" user="a">hi<terminals><t pos="UH" word="hi"/></terminals></Post>'
    files = {
        "corpora/brown/ca01": "\tThe/at dog/nn\n",
        "corpora/brown/cats.txt": "ca01 news\n",
        "corpora/conll2000/train.txt": "train NN B-NP\n",
        "corpora/conll2000/test.txt": "test NN B-NP\n",
        "corpora/conll2002/esp.train": "mar NC O\n",
        "corpora/conll2002/esp.testa": "sol NC O\n",
        "corpora/cess_esp/a.tbf": "(S (ncms000 mar))\n",
        "corpora/indian/hindi.pos": "<Sentence id=1>\nghar_NN\n</Sentence>\n",
        "corpora/nps_chat/a.xml": f"<Session><Posts>{post}</Posts></Session>",
        "corpora/masc_tagged/written/a.txt": "Go_VB !\n",
        "corpora/masc_tagged/categories.txt": "written/a.txt blog\n",
        "corpora/floresta/a.ptb": "(S (H+n mar))\n",
        "taggers/universal_tagset/en-brown.map": "AT\tDET\nNN\tNOUN\n",
        "taggers/universal_tagset/es-cast3lb.map": "nc\tNOUN\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for path in tmp_path.rglob("*"):
        path.chmod(0o700)
    cases = [
        ("brown", {}, "The/AT dog/NN"),
        ("brown", {"tagset": "universal"}, "The/DET dog/NOUN"),
        ("brown", {"tagset": "penn"}, "no table from the tags of nltk:brown to penn"),
        ("conll2000", {"split": "test"}, "('test', 'NN')/B-NP"),
        ("conll2000", {"tagset": "penn", "label": "pos"}, "train/NN"),
        ("conll2002", {"tagset": "universal", "label": "pos", "split": "dev"}, "sol/NOUN"),
        ("cess_esp", {"tagset": "universal"}, "mar/NOUN"),
        ("indian", {"tagset": "universal"}, "Leave --tagset out"),
        ("masc_tagged", {}, "Go/VB !/."),
        ("nps_chat", {}, "hi/UH"),
        ("treebank", {}, "NLTK's treebank is not downloaded. Run: python -m nltk.downloader treebank"),
        ("nothing", {}, "no tagged corpus named 'nothing'"),
    ]
    (tmp_path / "corpora/floresta/a.ptb").chmod(0o666)
    sources = [(f"nltk:{name}", options) for name, options, _ in cases] + [("nltk:floresta", {})]
    setup = f"import nltk; nltk.data.path[:] = [{str(tmp_path)!r}]"
    *results, writable = outcomes(sources, setup, NLTK_DATA=str(tmp_path))
    check(cases, results)
    assert "chmod" in writable or writable == "mar/H+n"  # Older versions of NLTK do not refuse it.
