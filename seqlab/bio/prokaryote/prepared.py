"""Contigs with their plausible candidate genes, and all about those that stays the same from round to round."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import GeneticCode
from seqlab.bio.orfs import Candidates
from seqlab.bio.prokaryote.coding import stop_rate
from seqlab.bio.prokaryote.priors import Priors
from seqlab.bio.prokaryote.starts import Background, contexts_of
from seqlab.bio.prokaryote.weights import FAR
from seqlab.bio.strands import Strands, forward_spans
from seqlab.lattice.segments import Segments

MOST_STARTS = 30  # Of one reading frame.
LEAST_BY_NETWORK, LEAST_BY_CODONS = -5.0, -10.0  # The log odds that a reading frame needs, to be looked at further.
SURPRISING = 7.0  # Random DNA of a frame's length would have so many stops. Such a frame is always looked at.


class GeneCalls(NamedTuple):
    """Which candidates are taken for genes."""

    chosen: Array  # indices, from left to right
    marginals: Array


class PriorScores(NamedTuple):
    """Each has a value for every candidate. A shortfall is the distance to the best start of the same frame."""

    by_codons: Array
    codon_shortfall: Array
    gc: Array
    by_network: Array  # of its frame
    additive: Array
    additive_shortfall: Array

    def only(self, picks: Array) -> PriorScores:
        return PriorScores(*(column[picks] for column in self))


@dataclass(frozen=True)
class Prepared:
    strands: Strands
    code: GeneticCode
    priors: Priors
    background: Background
    candidates: Candidates
    prior: PriorScores
    contexts: Array

    @classmethod
    def of(cls, strands: Strands, code: GeneticCode, priors: Priors, gc: float | None = None) -> Prepared:
        """`gc` is that of their organism, if it is not their own."""
        found, by_network, additive = _promising(strands, code, priors, gc or strands.gc)
        by_codons, frame_gc = priors.codons.scores(strands.triplets, found, code)
        upstream = found.longest - np.arange(len(by_codons))  # How many starts lie before it.
        best, best_additive = (found.over_frames(np.maximum, each) for each in (by_codons, additive))
        if priors.network:
            is_plausible = (upstream < 3) | (additive > best_additive - 12)
        else:
            is_plausible = (best > LEAST_BY_CODONS) & ((upstream < 3) | (by_codons > best - 20))
        kept = np.flatnonzero(is_plausible & (upstream < MOST_STARTS))
        prior = PriorScores(by_codons, best - by_codons, frame_gc, by_network, additive, best_additive - additive)
        contexts = contexts_of(strands.triplets, found.firsts[kept])
        return cls(strands, code, priors, Background.of(contexts), found.only(kept), prior.only(kept), contexts)

    def only(self, picks: Array) -> Prepared:
        return replace(
            self, candidates=self.candidates.only(picks), prior=self.prior.only(picks), contexts=self.contexts[picks]
        )

    @cached_property
    def spans(self) -> tuple[Array, Array, Array]:
        """Each candidate's left and right end, and whether it is reversed."""
        return forward_spans(self.candidates.firsts, self.candidates.lasts, self.strands.size)

    @cached_property
    def order(self) -> Array:
        return np.argsort(self.spans[1], kind="stable")

    @cached_property
    def is_original(self) -> Array:
        return self.strands.is_original((self.spans[0] + self.spans[1]) // 2)

    @cached_property
    def _segments(self) -> Segments:
        lefts, rights, reverse = self.spans
        apart = FAR * self.strands.contigs_at(lefts)  # Genes of different contigs are no neighbours.
        kinds = reverse.astype(np.int64)
        return Segments(lefts + apart, rights + apart, kinds, kinds, lefts).only(self.order)

    def segments(self, scores: Array) -> Segments:
        """In the order `self.order`."""
        return self._segments._replace(scores=scores[self.order].astype(np.float64))


def _promising(strands: Strands, code: GeneticCode, priors: Priors, gc: float) -> tuple[Candidates, Array, Array]:
    """The candidates that the network leaves some hope for, with its two scores."""
    found = Candidates.find(strands.triplets, code)
    if not priors.network:
        nothing = np.zeros(len(found.firsts), np.float32)
        return found, nothing, nothing
    additive, of_frames = priors.network.scores(strands.triplets, found, code)
    stops = (found.lasts - found.firsts)[found.bounds[1:] - 1] / 3 * stop_rate(gc, code)
    kept = np.flatnonzero(((of_frames > LEAST_BY_NETWORK) | (stops > SURPRISING))[found.frames])
    return found.only(kept), of_frames[found.frames[kept]], additive[kept]
