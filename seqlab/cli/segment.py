"""The `segment` command."""

from pathlib import Path
from typing import Any

import click

from seqlab.cli import options
from seqlab.io.files import STANDARD_STREAM, check_outputs, writing_text
from seqlab.io.streams import say
from seqlab.models.loading import load_tagger
from seqlab.workflows import segmenting

EMISSIONS = ["gaussian", "poisson", "negative-binomial", "bernoulli", "kernel-density", "regression"]


@click.command()
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", default=STANDARD_STREAM, help="Write the runs here, as BED.")
@click.option("--states", type=int, metavar="N", help="Default: 2 for DNA, and otherwise the best by BIC, up to 6.")
@click.option("--emissions", type=click.Choice(EMISSIONS), help="Default: those that suit the numbers.")
@click.option("--shortest", "durations", type=int, metavar="N", help="The fewest rows, bins or bases in a run.")
@click.option("--columns", metavar="NAMES", help="With commas between. Default: all numbers but positions and times.")
@click.option("--bin", type=int, metavar="N", help="Average intervals in bins of this width. Default: their own grid.")
@click.option("--restarts", type=int, metavar="N", help="Keep the best of N starts. Default: 3.")
@click.option("-m", "--model", "model_file", metavar="MODEL", help="Use this model as it is.")
@click.option("--save-model", metavar="MODEL", help="Write the model that was learned.")
@click.option("--report", metavar="FILE", help="Write an HTML page that draws the signal with its states.")
@options.threads
@options.seed
@options.quiet
def segment(
    sources: tuple[str, ...],
    output: str,
    states: int | None,
    columns: str | None,
    model_file: str | None,
    save_model: str | None,
    report: str | None,
    quiet: bool,
    **settings: Any,
) -> None:
    """Cut numeric tracks or DNA into runs of hidden states.

    FILE is CSV, TSV, bedGraph, FASTA or GenBank. Several bedGraph files are tracks along the same sequences.
    """
    check_outputs([output, save_model, report], *sources, model_file)
    if save_model:
        options.check_model_output(save_model)
    model = load_tagger(model_file, "segment").set_params(threads=settings["threads"]) if model_file else None
    given = {name: value for name, value in settings.items() if value is not None} | {
        "verbose": False if quiet else None
    }
    names = [name.strip() for name in columns.split(",")] if columns else None
    found = segmenting.segment(sources, states, model=model, columns=names, **given)
    with writing_text(output) as file:
        file.writelines(found.bed_lines())
    if save_model:
        found.model.save(save_model)
    if report:
        with writing_text(report) as file:
            file.write(found.html(f"States in {', '.join(Path(each).name for each in sources)}"))
    if not quiet:
        kind = getattr(getattr(found.model, "emissions_", None), "kind", None)
        how = f", with {kind} emissions" if kind else ""
        say(f"Segmented {', '.join(found.signals.columns)}{how}. {found.signals.notes}".strip())
        header, *rows = found.rows()
        widths = [max(map(len, column)) + 2 for column in zip(header, *rows, strict=True)]
        for row in header, *rows:
            say("".join(map(str.rjust, row, widths)))
