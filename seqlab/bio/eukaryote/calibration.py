"""Makes the probabilities of exons and genes as high as they are right (Platt, 1999)."""

from typing import NamedTuple, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.data.genes import Gene

UNCHANGED = np.array([1.0, 0.0])
SUREST = 1e-4


class Calibration(NamedTuple):
    """Each is a slope and an offset for log odds."""

    exons: Array = UNCHANGED
    genes: Array = UNCHANGED

    @classmethod
    def fit(cls, predicted: list[Gene], annotated: set[tuple[object, ...]]) -> Self:
        """`annotated` holds each transcript's contig with its parts, and with each part alone."""
        exons = [
            (chance, (gene.contig, part) in annotated)
            for gene in predicted
            for part, chance in zip(gene.parts, gene.exon_confidences, strict=True)
        ]
        return cls(_line(exons), _line([(g.confidence or 0, (g.contig, g.parts) in annotated) for g in predicted]))

    def applied(self, gene: Gene) -> Gene:
        """A gene is no likelier than its least likely exon."""
        exons = _mapped(self.exons, np.array(gene.exon_confidences)).round(6).tolist()
        whole = round(float(_mapped(self.genes, np.array(gene.confidence))), 6)
        return gene._replace(confidence=min(whole, *exons), exon_confidences=tuple(exons))


def _log_odds(chances: Array) -> Array:
    bounded = chances.clip(SUREST, 1 - SUREST)
    return np.log(bounded / (1 - bounded))


def _mapped(line: Array, chances: Array) -> Array:
    return 0.5 + 0.5 * np.tanh((line[0] * _log_odds(chances) + line[1]) / 2)


def _line(pairs: list[tuple[float, bool]]) -> Array:
    """Logistic regression with a weak pull towards no change, by steps that can never overshoot."""
    chances, right = np.array(pairs, float).reshape(-1, 2).T
    inputs, line = np.column_stack([_log_odds(chances), np.ones(len(right))]), UNCHANGED.copy()
    inverse = np.linalg.inv(inputs.T @ inputs / 4 + np.eye(2))
    for _ in range(200):
        line -= inverse @ (inputs.T @ (_mapped(line, chances) - right) + line - UNCHANGED)
    return line
