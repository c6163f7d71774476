"""Genes from a chain model that labels each base: non-coding, or its place in a codon on either strand.

A stop codon counts as non-coding, so that none ever occurs in frame. One label a base cannot show an overlap, so a
run of coding labels is then matched to its open reading frame and the nearest start codon.
"""

from typing import Any, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import dna
from seqlab.bio.annotated import Annotated
from seqlab.bio.codes import GeneticCode, genetic_code
from seqlab.bio.orfs import Candidates
from seqlab.bio.strands import Strands, forward_spans
from seqlab.errors import DataError
from seqlab.genomes import Gene
from seqlab.models.base import Model
from seqlab.models.crf import CRF
from seqlab.models.emissions import Categorical
from seqlab.models.hmm import HMM
from seqlab.models.memm import MEMM
from seqlab.state import State, require

CHAINS: dict[str, Any] = {"hmm": HMM, "memm": MEMM, "crf": CRF}
LABELS = "-123abc"  # The reverse strand's codons read cba from left to right.
MOVES = ["--", "-1", "12", "23", "31", "3-", "-c", "cb", "ba", "ac", "a-"]
_MIRRORED = str.maketrans("123abc", "abc123")
PIECE = 10_000  # Bases in a training sequence.


class BaseLabeller:
    def __init__(self, model: Model, code: GeneticCode) -> None:
        self.model, self.code = model, code

    @classmethod
    def learn(cls, genomes: list[Annotated], method: str, **options: Any) -> Self:
        if len(tables := {genome.code.number for genome in genomes}) > 1:
            raise DataError(f"One {method.upper()} learns one genetic code, but the genomes have {sorted(tables)}.")
        sequences, labels = zip(*(pair for genome in genomes for pair in _examples(genome)), strict=True)
        if method == "hmm":  # The highest order that leaves about a hundred sightings for each count.
            order = int(np.clip(np.log(sum(map(len, sequences)) / 700) / np.log(4) - 1, 2, 5))
            options |= {"emissions": Categorical(order=order), "stops": False}
        else:
            options |= {"templates": "dna"}
        forbidden = [(a, b) for a in LABELS for b in LABELS if a + b not in MOVES]
        return cls(
            CHAINS[method](scheme="none", forbidden=forbidden, **options).fit(sequences, labels), genomes[0].code
        )

    def find(self, strands: Strands, code: GeneticCode | None) -> list[Gene]:
        code, labels = code or self.code, np.zeros(strands.size, np.int8)
        pieces = _stretches(np.frombuffer(strands.bases, np.uint8) != dna.NO_BASE)
        paths = self.model.paths([dna.decode(strands.bases[start:end]) for start, end in pieces])
        for (start, end), path in zip(pieces, paths, strict=True):
            labels[start:end] = path
        firsts, middles = _runs(labels, strands.size)
        candidates = Candidates.find(strands.triplets, code)
        if not len(candidates.firsts):
            return []
        # Sorted by phase and then position, the candidate before a run's middle is of its reading frame, if any is.
        keys = candidates.firsts % 3 * 2 * strands.size + candidates.firsts
        order = np.argsort(keys)
        before = order[np.searchsorted(keys[order], middles % 3 * 2 * strands.size + middles, "right") - 1]
        inside = (candidates.firsts[before] <= middles) & (middles < candidates.lasts[before])
        inside &= (candidates.firsts[before] - middles) % 3 == 0
        wanted = np.full(len(candidates.bounds) - 1, 2 * strands.size)
        np.minimum.at(wanted, candidates.frames[before[inside]], firsts[inside])
        nearest = candidates.best_of_frames(-np.abs(candidates.firsts - wanted[candidates.frames]))
        return candidates.only(nearest[wanted < 2 * strands.size]).genes(strands, code)

    def state(self) -> State:
        return {"chain": self.model.state(), "table": self.code.number}

    @classmethod
    def restore(cls, state: State) -> Self:
        model = CHAINS[state["chain"]["method"]].restore(state["chain"])
        require(model.classes_ == list(LABELS) and model.takes_strings, "labels")
        return cls(model, genetic_code(state["table"]))


def _stretches(marks: Array) -> list[list[int]]:
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2).tolist()


def _runs(labels: Array, size: int) -> tuple[Array, Array]:
    """Where in the triplets each run of coding labels starts, and a codon in its middle."""
    starts, ends = np.array(_stretches(labels > 0), np.int64).reshape(-1, 2).T
    middles = (starts + ends) // 2
    reverse, phases = np.divmod(labels[middles] - 1, 3)
    return np.where(reverse, 2 * size - ends, starts), np.where(reverse, 2 * size - 1 - middles, middles) - phases


def _examples(genome: Annotated) -> list[tuple[str, str]]:
    """Labelled pieces of both strands, without the parts that are in doubt."""
    strands, labels = genome.strands, bytearray(b"-" * genome.strands.size)
    firsts, lasts = genome.places
    reached = 0
    for start, end, reverse in sorted(
        zip(*(each.tolist() for each in forward_spans(firsts, lasts - 3, strands.size)), strict=True)
    ):
        start += max(0, -(-(reached + 1 - start) // 3) * 3)  # It gives way to the gene before, by whole codons.
        if start < end:
            labels[start:end], reached = (b"cba" if reverse else b"123") * ((end - start) // 3), end
    usable = (np.frombuffer(strands.bases, np.uint8) != dna.NO_BASE) & ~genome.doubtful
    examples = []
    for first, last in _stretches(usable & strands.is_original(np.arange(strands.size))):
        for start in range(first, last, PIECE):
            piece = slice(start, min(last, start + PIECE))
            bases, path = strands.bases[piece], labels[piece].decode()
            examples += [
                (dna.decode(bases), path),
                (dna.decode(dna.reverse_complement(bases)), path[::-1].translate(_MIRRORED)),
            ]
    return examples
