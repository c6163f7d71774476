"""The result of a comparison, as data and as the rows of a table."""

from dataclasses import dataclass
from html import escape
from typing import Any

from seqlab.comparison.task import Task

RIVALS = [("naive-bayes", "logistic"), ("hmm", "crf")]  # The same model, trained generatively and discriminatively.
SIGNIFICANT = 0.05


class Curves(dict[str, list[tuple[int, float]]]):
    """For each method, (training size, score). The sizes are the same for all."""

    def findings(self, unit: str) -> list[str]:
        found = []
        for generative, rival in RIVALS:
            if len(self.get(generative, ())) > 1 and rival in self:
                pairs = zip(self[generative], self[rival], strict=True)
                sizes = [size for (size, score), (_, other) in pairs if score > other]
                found.append(f"The generative {generative} beats {rival} {self._where(sizes, rival, unit)}.")
        return found

    def _where(self, sizes: list[int], method: str, unit: str) -> str:
        tried = [size for size, _ in self[method]]
        if len(sizes) in (0, len(tried)):
            return "at every size tried" if sizes else "at no size tried"
        listed = (
            f"up to {sizes[-1]:,}" if sizes == tried[: len(sizes)] else "at " + " and ".join(map("{:,}".format, sizes))
        )
        return f"only {listed} training {unit}"

    def rows(self, unit: str) -> list[list[str]]:
        points = zip(*self.values(), strict=True)
        return [[f"Training {unit}", *self], *([f"{row[0][0]:,}", *(percent(y) for _, y in row)] for row in points)]


@dataclass(repr=False)
class Comparison:
    task: Task
    results: list[dict[str, Any]]  # for each method: `score`, `interval`, `p_value`, its costs, and all of `evaluate`
    best: str
    curves: Curves
    outcomes: dict[str, Any]

    @property
    def ranked(self) -> list[dict[str, Any]]:
        return sorted(self.results, key=lambda result: -result["score"])

    @property
    def verdict(self) -> str:
        alike = [result["method"] for result in self.ranked[1:] if result["p_value"] >= SIGNIFICANT]
        rest = f"These data cannot tell it from {', '.join(alike)}." if alike else "Its lead is significant."
        return f"{self.best} scores highest. {rest}" if len(self.results) > 1 else ""

    def as_json(self) -> dict[str, Any]:
        about = {"metric": self.task.metric, "best": self.best, "results": self.results}
        return about | ({"curves": self.curves} if self.curves else {})

    def rows(self) -> list[list[str]]:
        """With a header, the best method first."""
        unit = self.task.unit
        columns = {
            "Method": lambda result: result["method"],
            self.task.metric: lambda result: percent(result["score"]),
            "95% interval": lambda result: "–".join(map(percent, result["interval"])),
            "p against best": lambda result: _p_value(result["p_value"]),
        }
        if "exact" in self.results[0]:
            columns["Exact F1"] = lambda result: percent(result["exact"]["f1"])
            columns["Nucleotide F1"] = lambda result: percent(result["nucleotide"]["f1"])
        elif all(result.get("unseen_accuracy") is not None for result in self.results):
            columns["Unseen accuracy"] = lambda result: percent(result["unseen_accuracy"])
        columns["Training, s"] = lambda result: f"{result['training_seconds']:.2f}"
        columns[f"M {unit}/s"] = lambda result: f"{result[f'{unit}_per_second'] / 1e6:.3g}"
        columns["Size, MB"] = lambda result: f"{result['bytes'] / 1e6:.2f}"
        return [list(columns), *([cell(result) for cell in columns.values()] for result in self.ranked)]

    def html(self, title: str = "Comparison of methods") -> str:
        """One page that needs no other file."""
        from seqlab.comparison.report import render

        return render(self, title)

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{escape(self.html())}" style="width:100%;height:50em;border:0"></iframe>'

    def __repr__(self) -> str:
        return "<Comparison: " + ", ".join(f"{each['method']} {percent(each['score'])}" for each in self.ranked) + ">"


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def _p_value(chance: float | None) -> str:
    return "best" if chance is None else "<0.001" if chance < 0.001 else f"{chance:.3f}"
