"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from seqlab.io.conllu import UNIVERSAL_TAGS
from seqlab.taggers import BUNDLED, Tagger, load

model = click.option(
    "-m", "--model", "model_file", metavar="MODEL", help="A model file. Default: the bundled English one."
)
tagset = click.option(
    "--tagset", type=click.Choice(list(BUNDLED)), help="The bundled model's tags. Default: universal."
)
label = click.option("--label", metavar="COLUMN", help="The CoNLL-U column to write to. Default: the model's.")
threads = click.option(
    "--threads", type=click.IntRange(1), metavar="N", help="Default: all cores. Results do not depend on it."
)
seed = click.option(
    "--seed", type=click.IntRange(0), metavar="N", default=0, help="The same seed gives the same result."
)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda decorated, decorator: decorator(decorated), reversed(decorators), command)


def open_model(path: str | None, tagset: str | None, label: str | None, threads: int | None) -> tuple[Tagger, str]:
    """The model, and the column that its labels go in."""
    if path is None and tagset is None and (label or "").lower() == "xpos":
        tagset = "penn"
    model = load(path, tagset=tagset).set_params(threads=threads)
    return model, label or model.column or ("upos" if UNIVERSAL_TAGS.issuperset(model.classes_) else "xpos")
