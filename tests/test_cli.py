import json
import os
import pty
import re
import signal
import subprocess
from subprocess import PIPE

import pytest
from support import CLI, SAMPLE

import seqlab


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("slash", "Dogs/NOUN bark/VERB ./PUNCT\n"),
        ("conll", "Dogs\tNOUN\nbark\tVERB\n.\tPUNCT\n\n"),
        (
            "jsonl",
            '{"tokens": ["Dogs", "bark", "."], "labels": ["NOUN", "VERB", "PUNCT"], '
            '"text": "Dogs bark.", "starts": [0, 5, 9], "ends": [4, 9, 10]}\n',
        ),
        (
            "conllu",
            "# sent_id = 1\n# text = Dogs bark.\n1\tDogs\t_\tNOUN\t_\t_\t_\t_\t_\t_\n"
            "2\tbark\t_\tVERB\t_\t_\t_\t_\t_\tSpaceAfter=No\n3\t.\t_\tPUNCT\t_\t_\t_\t_\t_\t_\n\n",
        ),
    ],
)
def test_formats(command, format, expected):
    assert command("tag", "Dogs bark.", "--format", format) == (0, expected, "")


def test_tokenized_input_keeps_its_tokens_and_lines(command):
    output = command("tag", "--tokenized", "I can't go. Really\n\nno", "--format", "jsonl")[1]
    assert [json.loads(line)["tokens"] for line in output.splitlines()] == [["I", "can't", "go.", "Really"], [], ["no"]]


def test_train_then_eval_and_tag(command, tmp_path):
    model = tmp_path / "model.seqlab"
    status, output, messages = command("train", SAMPLE, "-o", model, "--label", "xpos", "--dev", SAMPLE)
    assert (status, output) == (0, "")
    assert "dev 100.00%" in messages
    scores = json.loads(command("eval", SAMPLE, "-m", model, "--json", "--raw")[1])
    assert (scores["accuracy"], scores["word_f1"], scores["tokens"]) == (1, 1, 50)
    assert command("tag", "Did you see them?", "-m", model)[1] == "Did/VBD you/PRP see/VB them/PRP ?/.\n"
    assert command("train", SAMPLE, "-o", model, "--start-from", model, "-q") == (0, "", "")
    assert seqlab.load(model).column == "xpos"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "notes.txt"], "tag -i notes.txt"),
        (["tag", "-i", "missing.txt"], "missing.txt: No such file"),
        (["tag", "-i", "notes.txt", "-o", "./notes.txt"], "also an input"),
        (["tag", "hi", "-m", "notes.txt"], "not a seqlab model"),
        (["tag", "hi", "--format", "xml"], "slash"),
        (["tag", "hi", "-o", "/dev/full"], "No space left"),
        (["train", "missing.conllu", "-o", "missing/model"], "folder missing does not exist"),
        (["train", "notes.txt", "-o", "notes.txt"], "also an input"),
        (["train", SAMPLE, "-o", "model", "--label", "pos"], "upos, xpos"),
        (["train", SAMPLE, "-o", "model", "--label", "lemma"], "nothing in its lemma column"),
        (["eval", SAMPLE, "--label", "feats"], "none of the model's labels"),
    ],
)
def test_mistakes_get_one_line_and_lose_nothing(command, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("My notes.")
    status, output, messages = command(*arguments)
    assert (status > 0, output, messages.count("\n")) == (True, "", 1)
    assert message in messages
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "My notes.")]


def test_bad_input_late_in_a_file_leaves_the_old_output(command, tmp_path):
    (tmp_path / "in.conllu").write_text(SAMPLE.read_text() * 500 + "1\tbroken\n")
    (tmp_path / "out").write_text("old")
    assert command("tag", "-i", tmp_path / "in.conllu", "-o", tmp_path / "out")[0] == 1
    assert ((tmp_path / "out").read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


def test_a_pipe_is_answered_line_by_line():
    with subprocess.Popen([*CLI, "tag"], stdin=PIPE, stdout=PIPE, text=True) as child:
        for line, answer in [("We left", "We/PRON left/VERB\n"), ("Hello", "Hello/INTJ\n")]:
            print(line, file=child.stdin, flush=True)
            assert child.stdout.readline() == answer
    assert child.returncode == 0


def test_a_redirected_file_is_read_as_a_file(tmp_path):
    (tmp_path / "wrapped.txt").write_text("The dogs\nbarked.\n")
    with (tmp_path / "wrapped.txt").open() as file:
        assert subprocess.check_output([*CLI, "tag"], stdin=file) == b"The/DET dogs/NOUN barked/VERB ./PUNCT\n"


def test_a_closed_pipe_is_a_quiet_exit(tmp_path):
    (tmp_path / "long.txt").write_text("The dogs barked. " * 50_000)
    with subprocess.Popen([*CLI, "tag", "-i", tmp_path / "long.txt"], stdout=PIPE, stderr=PIPE, text=True) as child:
        child.stdout.readline()
        child.stdout.close()
        assert re.sub("Compiling.*\n", "", child.stderr.read()) == ""


def test_a_terminal_gets_labels_under_words():
    screen, terminal = pty.openpty()
    subprocess.run([*CLI, "tag", "A dog barked \x1b"], stdout=terminal, env=os.environ | {"NO_COLOR": "1"}, check=True)
    assert os.read(screen, 1000).decode().startswith("A   dog  barked \\x1b\r\nDET NOUN VERB   ")


@pytest.mark.parametrize("earlier", [None, b"a finished model"])
def test_ctrl_c_during_training_leaves_a_usable_model(tmp_path, earlier):
    model = tmp_path / "model.seqlab"
    if earlier:
        model.write_bytes(earlier)
    with subprocess.Popen(
        [*CLI, "train", SAMPLE, "-o", model, "--max-iter", "1000000"], stderr=PIPE, text=True
    ) as child:
        next(line for line in child.stderr if line.startswith("Pass 20:"))
        child.send_signal(signal.SIGINT)
        messages = child.stderr.read()
    assert (child.returncode, "Traceback" in messages) == (130, False)
    if earlier:
        assert model.read_bytes() == earlier
        model = tmp_path / "model.interrupted.seqlab"
    assert seqlab.load(model).predict([["The", "river"]]) == [["DET", "NOUN"]]
