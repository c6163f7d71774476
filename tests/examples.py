"""Runs the examples of a page of the manual, in order, in one folder."""

import os
import re
import shutil
import subprocess
import sys
import types

from support import CLI, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NEEDS_ENCODER = ROOT / "docs/walkthroughs/entities.md"


def shell(code):
    commands = 'seqlab() { "$PYTHON" "$CLI" "$@"; }\n' + code
    variables = os.environ | {"PYTHON": CLI[0], "CLI": CLI[1]}
    command = ["bash", "-eo", "pipefail", "-c", commands]
    return subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_examples(text, folder, monkeypatch):
    """In a `console` block, each command after $ must print what follows it."""
    shutil.copytree(ROOT / "corpora", folder / "corpora")
    monkeypatch.chdir(folder)
    monkeypatch.setitem(sys.modules, "example", script := types.ModuleType("example"))
    for language, code in re.findall(r"```(python|sh|console)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, vars(script))
        elif language == "console":
            for command, output in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", code):
                assert shell(command).split() == output.split()
        elif "pip install" not in code:
            shell(code)
