"""A comparison as one HTML page."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from seqlab.comparison import charts
from seqlab.comparison.curves import Curves, percent
from seqlab.comparison.task import AnyOutcome, AnyTask
from seqlab.comparison.tracks import tracks
from seqlab.evaluation.confusions import Confusions
from seqlab.evaluation.genes import GeneOutcome
from seqlab.evaluation.outcome import Outcome

MATRIX_LABELS = 20
FEWEST_IN_BIN = 10  # Tokens. The share of fewer is mostly noise.


def render(
    title: str,
    task: AnyTask,
    results: list[dict[str, Any]],
    outcomes: Mapping[str, AnyOutcome],
    curves: Curves,
    verdict: str,
    rows: list[list[str]],
) -> str:
    """`results` and `rows` have the best method first."""
    methods, best = list(outcomes), results[0]["method"]
    bins = {
        each["method"]: [
            (b["confidence"], b["accuracy"]) for b in each["calibration"]["bins"] if b["tokens"] >= FEWEST_IN_BIN
        ]
        for each in results
        if "calibration" in each
    }
    curve_charts = []
    if len(curves.get(best, ())) > 1:
        curve_charts.append(charts.learning_curves(curves, methods, task.unit, task.metric))
        if len(methods) > 1:
            curve_charts.append(charts.shortfall_curves(curves, methods, task.unit, task.metric))
    ranked = {each["method"]: outcomes[each["method"]] for each in results}
    of_genes = {name: outcome for name, outcome in ranked.items() if isinstance(outcome, GeneOutcome)}
    of_tokens = {name: outcome for name, outcome in ranked.items() if isinstance(outcome, Outcome)}
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    environment.filters |= {"percent": percent, "grouped": "{:,}".format}
    return environment.get_template("report.html").render(
        title=title,
        best=best,
        verdict=verdict,
        rows=rows,
        curves=curves,
        task=task,
        results=results,
        sizes=[sum(task.size(split[k]) for split in task.splits) for k in (0, 1)],
        curve_charts=curve_charts,
        calibration_chart=any(bins.values()) and charts.calibration(bins, methods),
        matrices={name: _matrix(outcome.confusions) for name, outcome in of_tokens.items()},
        tracks=tracks(of_genes) if of_genes else [],
        by_exon=any(outcome.by == "exon" for outcome in of_genes.values()),
    )


def _matrix(confusions: Confusions) -> dict[str, Any]:
    """Of the commonest labels. A mistake's shade is the root of its share of the greatest."""
    counts = {(str(label), str(guess)): count for (label, guess), count in confusions.counts.items()}
    every = list(confusions.by_label())
    labels = every[:MATRIX_LABELS]
    most = max([1, *(counts.get((a, b), 0) for a in labels for b in labels if a != b)])
    cells = [[(count := counts.get((a, b), 0), min(1, count / most) ** 0.5) for b in labels] for a in labels]
    return {"labels": labels, "cells": cells, "left_out": len(every) - len(labels)}
