"""Every public class and function describes its parameters, and has an example that runs."""

import doctest
import inspect
import re
import shutil
from importlib import import_module

import pytest
from support import ROOT

INTEGRATIONS = ["crfsuite", "crfsuite.metrics", "hmmlearn", "nltk", "sklearn", "spacy"]
MODULES = ["seqlab", "seqlab.bio", "seqlab.comparison", "seqlab.emissions"]
MODULES += [f"seqlab.integrations.{name}" for name in INTEGRATIONS]


def public():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                yield pytest.param(value, id=f"{module.__name__}.{name}")


def methods(kind):
    """Those that seqlab defines. A class's example stands for those of its methods that have none."""
    members = (
        inspect.getmembers(kind, lambda each: inspect.isroutine(each) and callable(each))
        if inspect.isclass(kind)
        else []
    )
    return [
        member
        for name, member in members
        if name[0] != "_" and str(getattr(member, "__module__", "")).startswith("seqlab")
    ]


def parameters(value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    return [name for name in inspect.signature(value).parameters if name != "self"]


@pytest.mark.parametrize("value", list(public()))
def test_parameters_are_described(value):
    missing = []
    for each in value, *methods(value):
        text = inspect.getdoc(each) or ""
        section = text.partition("Parameters\n----------\n")[2]
        named = {
            name for line in re.findall(r"(?m)^\**([\w, ]+?)(?: :.*)?\n    \S", section) for name in line.split(", ")
        }
        missing += [f"{each.__name__}({name})" for name in parameters(each) if name not in named]
        missing += [] if text else [each.__name__]
    assert missing == []


@pytest.mark.parametrize("value", list(public()))
def test_examples_run(value, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    monkeypatch.chdir(tmp_path)
    assert ">>>" in value.__doc__
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for each in value, *methods(value):
        example = doctest.DocTestParser().get_doctest(inspect.getdoc(each) or "", {}, each.__name__, None, None)
        assert runner.run(example).failed == 0
