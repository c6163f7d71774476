"""The result of a comparison, as data and as the rows of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

from seqlab.comparison.curves import Curves, percent
from seqlab.comparison.task import AnyOutcome, AnyTask

SIGNIFICANT = 0.05


@dataclass(repr=False)
class Comparison:
    """What `compare` and `compare_genes` return. A notebook shows it as a report.

    Parameters
    ----------
    task : Task
        The data and their splits. `task.metric` names the score.
    results : list of dict
        For each method, in the order given: its name as `method`, `score`, the 95% `interval`, the `p_value`
        against the best method, its costs in time and space, and all that `evaluate` reports.
    best : str
        The method with the highest score.
    curves : dict of str to list of (int, float)
        For each method, pairs of training size and score. It is empty unless curves were asked for.
    outcomes : dict
        For each method, its predictions beside the right answers.

    Attributes
    ----------
    ranked : list of dict
        The results, with the best first.
    verdict : str
        Which method wins, and whether its lead is significant, in words.

    Examples
    --------
    >>> import seqlab
    >>> corpus = seqlab.read("corpora/sample.conllu")
    >>> comparison = seqlab.compare([seqlab.HMM(), seqlab.CRF()], corpus, folds=2)
    >>> comparison.best == comparison.ranked[0]["method"]
    True
    >>> comparison.rows()[0][:3]
    ['Method', 'Accuracy', '95% interval']
    >>> "<title>Two taggers</title>" in comparison.html("Two taggers")
    True
    """

    task: AnyTask
    results: list[dict[str, Any]]
    best: str
    curves: Curves
    outcomes: Mapping[str, AnyOutcome]

    @property
    def ranked(self) -> list[dict[str, Any]]:
        return sorted(self.results, key=lambda result: -result["score"])

    @property
    def verdict(self) -> str:
        alike = [result["method"] for result in self.ranked[1:] if result["p_value"] >= SIGNIFICANT]
        rest = f"These data cannot tell it from {', '.join(alike)}." if alike else "Its lead is significant."
        return f"{self.best} scores highest. {rest}" if len(self.results) > 1 else ""

    def as_json(self) -> dict[str, Any]:
        """Give the figures as plain data, for `json.dump`.

        Returns
        -------
        dict
            With `metric`, `best` and `results`, and `curves` if there are any.
        """
        about = {"metric": self.task.metric, "best": self.best, "results": self.results}
        return about | ({"curves": self.curves} if self.curves else {})

    def rows(self) -> list[list[str]]:
        """Give the main figures as a table.

        Returns
        -------
        list of list of str
            A header, and then a row for each method, with the best first.
        """
        unit = self.task.unit
        columns = {
            "Method": lambda result: result["method"],
            self.task.metric: lambda result: percent(result["score"]),
            "95% interval": lambda result: "–".join(map(percent, result["interval"])),
            "p against best": lambda result: _p_value(result["p_value"]),
        }
        if "exact" in self.results[0]:
            whole = "gene" if self.task.metric == "Exon F1" else "exact"
            columns[f"{whole.capitalize()} F1"] = lambda result: percent(result[whole]["f1"])
            columns["Nucleotide F1"] = lambda result: percent(result["nucleotide"]["f1"])
        elif all(result.get("unseen_accuracy") is not None for result in self.results):
            columns["Unseen accuracy"] = lambda result: percent(result["unseen_accuracy"])
        columns["Training, s"] = lambda result: f"{result['training_seconds']:.2f}"
        columns[f"M {unit}/s"] = lambda result: f"{result[f'{unit}_per_second'] / 1e6:.3g}"
        columns["Size, MB"] = lambda result: f"{result['bytes'] / 1e6:.2f}"
        return [list(columns), *([cell(result) for cell in columns.values()] for result in self.ranked)]

    def html(self, title: str = "Comparison of methods") -> str:
        """Write the report, with its tables and charts.

        Parameters
        ----------
        title : str, optional
            The heading of the page.

        Returns
        -------
        str
            One HTML page that needs no other file.
        """
        from seqlab.comparison.report import render  # Matplotlib is slow to import.

        return render(title, self.task, self.ranked, self.outcomes, self.curves, self.verdict, self.rows())

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{escape(self.html())}" style="width:100%;height:50em;border:0"></iframe>'

    def __repr__(self) -> str:
        return "<Comparison: " + ", ".join(f"{each['method']} {percent(each['score'])}" for each in self.ranked) + ">"


def _p_value(chance: float | None) -> str:
    return "best" if chance is None else "<0.001" if chance < 0.001 else f"{chance:.3f}"
