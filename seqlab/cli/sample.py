"""The `sample` command."""

import click
import numpy as np

from seqlab.corpus import Sentence
from seqlab.io.writers import FORMATS, OPENINGS, make_writer
from seqlab.taggers import load


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.option("-n", "count", type=click.IntRange(1), default=10, metavar="N", help="Sequences to draw. Default: 10.")
@click.option("--length", type=click.IntRange(1), metavar="N", help="Tokens in each. Default: as the model has it.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="The same seed draws the same sequences.")
@click.option("--format", type=click.Choice(["text", *FORMATS]), default="slash", help="text leaves the labels out.")
def sample(model_file: str, count: int, length: int | None, seed: int | None, format: str) -> None:
    """Draw new sequences from the HMM in MODEL."""
    model = load(model_file)
    write = None if format == "text" else make_writer(format, "upos" if model.column == "upos" else "xpos")
    drawn = model.sample(count, length, seed, labels=True)
    print(OPENINGS.get(format, ""), end="")
    for tokens, labels in zip(*drawn, strict=True):
        words = [token if isinstance(token, str) else ",".join(map(str, np.ravel(token))) for token in tokens]
        if write:
            print(write(Sentence(words, labels)), end="")
        else:
            print(("" if model.takes_strings else " ").join(words))
