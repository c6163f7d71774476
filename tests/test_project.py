"""The docs' examples run, and imports point one way."""

import ast
import re

import pytest
from examples import NEEDS_ENCODER, PAGES, run_examples
from support import ROOT

LAYERS = [
    ["errors", "arrays", "matches", "deferred"],
    ["data", "state", "options"],
    ["io", "native"],
    ["features", "lattice"],
    ["training", "profiles"],
    ["scorers"],
    ["decoding"],
    ["text"],
    ["corpora"],
    ["models"],
    ["bio"],
    ["evaluation", "emissions"],
    ["comparison", "workflows"],
    ["__init__"],
    ["integrations"],
    ["cli"],
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    # PyTorch is optional, so the teacher is a plain CRF here. test_encoders.py runs that page with an encoder.
    run_examples(re.sub(r" --encoder \S+", "", text) if page == NEEDS_ENCODER else text, tmp_path, monkeypatch)
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []


def test_imports_point_down_the_layers():
    height = {name: level for level, names in enumerate(LAYERS) for name in names}
    upward = []
    for path in (ROOT / "seqlab").rglob("*.py"):
        own = path.relative_to(ROOT / "seqlab").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("seqlab."):
                other = node.module.split(".")[1]
                if other != own and height[other] >= height[own]:
                    upward.append((path.name, node.module))
    assert upward == []
