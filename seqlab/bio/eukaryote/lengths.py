"""The generalised HMM's moves and lengths: of exons, introns and the space between genes."""

from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote.grammar import DECAYS, HEAD_TO_HEAD, IN_LINE, INTRON, REACH, TAIL_TO_TAIL
from seqlab.data.genes import SHORTEST_INTRON, Gene
from seqlab.state import State, stored_array

SINGLE, INITIAL, TERMINAL, INTERNAL, CUT = range(5)  # 2 * (it begins at an acceptor) + (it ends at a donor)
SHORTEST_EXON, LONGEST_EXON = 3, 40_000
_KNOTS = np.geomspace(1, LONGEST_EXON, 80)
_SPACES = {"++": IN_LINE, "--": IN_LINE, "+-": TAIL_TO_TAIL, "-+": HEAD_TO_HEAD}


class Lengths:
    """All are logs, and relative to DNA that has no genes."""

    def __init__(self, exons: Array, phases: Array, near: Array, tails: Array) -> None:
        self.exons = exons  # [type, knot]: of an exon's type and length
        self.phases = phases  # [type, bases before its first whole codon, bases after its last]
        self.near, self.tails = near, tails  # as in `Joins`

    @classmethod
    def counted(cls, genes: list[Gene], n_bases: int) -> Self:
        """From whole genes that do not overlap, in the order of the genome."""
        sizes, phases = [list[int]() for _ in range(CUT)], np.ones((CUT + 1, 3, 3))
        gaps = [list[int]() for _ in range(4)]
        for gene in genes:
            done = 0
            for k, (start, end, _) in enumerate(gene.parts):
                kind = 2 * (k > 0) + (k < len(gene.parts) - 1)
                sizes[kind].append(end - start)
                phases[kind, -done % 3, (done := done + end - start) % 3] += 1
            gaps[INTRON] += gene.intron_lengths
        for one, other in pairwise(genes):
            if one.contig == other.contig:
                gaps[_SPACES[one.strand + other.strand]].append(other.start - one.end)
        between = max(n_bases - sum(gene.end - gene.start for gene in genes), 500 * len(genes))
        chances = np.array([2 * between] * 2 + [len(gaps[INTRON]) + 2] * 2)  # For a gene to begin, or to go on.
        shares = (np.array(list(map(len, sizes))) + 1) / chances
        exons = np.array([_density(each, _KNOTS, 0.25) for each in sizes]) * shares[:, None]
        # An exon may be cut anywhere, so a cut one needs only to be that long or longer.
        every = np.sort(np.concatenate(sizes))
        exons = np.vstack([exons, (len(every) + 1 - every.searchsorted(_KNOTS)) / (6 * between)])
        near, tails = np.zeros((4, REACH)), np.zeros((4, len(DECAYS)))
        near[INTRON], tails[INTRON] = _introns(np.array(gaps[INTRON]))
        for row in IN_LINE, TAIL_TO_TAIL, HEAD_TO_HEAD:
            expected = len(gaps[row]) * len(genes) / between + 1e-9
            seen = (len(gaps[row]) + 1) * _density(gaps[row], np.arange(1, REACH + 1), 0.4)
            near[row], tails[row] = np.clip(seen / expected, 0.02, 3), [0.1, 0.1, 0.1, 1]
        with np.errstate(divide="ignore"):
            return cls(*map(np.log, (exons, 3 * phases / phases.sum(axis=2, keepdims=True), near, tails)))

    @cached_property
    def by_length(self) -> Array:
        """[type, length]"""
        lengths = np.log(np.arange(LONGEST_EXON + 1).clip(1))
        return np.array([np.interp(lengths, np.log(_KNOTS), row) for row in self.exons], np.float32)

    def state(self) -> State:
        return {"exons": self.exons, "phases": self.phases, "near": self.near, "tails": self.tails}

    @classmethod
    def restore(cls, state: State) -> Self:
        shapes = {"exons": (CUT + 1, len(_KNOTS)), "phases": (CUT + 1, 3, 3), "near": (4, REACH)}
        shapes["tails"] = 4, len(DECAYS)
        return cls(*(stored_array(state, name, np.float64, *shape) for name, shape in shapes.items()))


def _density(lengths: list[int] | Array, at: Array, width: float) -> Array:
    """A kernel estimate on a log scale, with two sightings' worth of a broad one for what was never seen."""
    logs, counts = np.unique(np.log(np.maximum(lengths, 1)).round(2), return_counts=True)
    width *= (1000 / (len(lengths) + 10)) ** 0.2
    near = np.exp(-0.5 * ((np.log(at)[:, None] - logs) / width) ** 2) @ counts / width
    broad = np.exp(-0.5 * ((np.log(at) - 5.5) / 1.5) ** 2) / 1.5
    return (near + 2 * broad) / (len(lengths) + 2) / np.sqrt(2 * np.pi) / at


def _introns(lengths: Array) -> tuple[Array, Array]:
    """The probability of each short length; and a mixture of geometric tails for the rest, fitted by EM."""
    short = np.arange(REACH).clip(1)
    near = (0.7 * _density(lengths, short, 0.03) + 0.3 * _density(lengths, short, 0.12)) * (short >= SHORTEST_INTRON)
    rates, beyond = DECAYS[:-1], lengths[lengths >= REACH] - REACH
    likelihoods, counts = rates * np.exp(-np.outer(beyond.clip(max=1_000_000), rates)), np.ones(len(rates))
    for _ in range(30):
        weighted = likelihoods * counts
        counts = (weighted / weighted.sum(axis=1, keepdims=True)).sum(axis=0) + np.array([0.5, 0.05, 0.005])
    return near, np.append(rates * counts / (len(lengths) + 1), 0)
