"""A genome's candidate genes, and what self-trained models say of each."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.codes import STOP, GeneticCode
from seqlab.bio.finder import starts
from seqlab.bio.finder.coding import (
    BY_CODON,
    IN_FRAME,
    SHADOWS,
    CodingModels,
    CodonPrior,
    count_pairs,
    random_triplets,
    sum_along,
)
from seqlab.bio.finder.starts import Background, StartUsage
from seqlab.bio.orfs import Candidates
from seqlab.bio.strands import Strands, forward_spans
from seqlab.lattice.segments import Segments

N_FRAME_FEATURES, N_START_FEATURES = 27, 7
SURE = 0.9  # Less likely genes are not trained on, or the models would come to confirm them.
MOST_STARTS = 30  # Of one reading frame.


class Priors(NamedTuple):
    """What is known before a genome is seen."""

    codons: CodonPrior
    starts: StartUsage


class Belief(NamedTuple):
    """Which candidates are taken for genes."""

    chosen: Array  # indices, from left to right
    marginals: Array


class Features(NamedTuple):
    by_frame: Array  # (feature, reading frame)
    by_start: Array  # (feature, candidate)
    frames: Array  # of each candidate

    def only(self, picks: Array) -> "Features":
        kept, frames = np.unique(self.frames[picks], return_inverse=True)
        return Features(self.by_frame[:, kept], self.by_start[:, picks], frames)


class Survey:
    def __init__(self, strands: Strands, code: GeneticCode, priors: Priors) -> None:
        self.strands, self.code, self.priors = strands, code, priors
        found = Candidates.find(strands.triplets, code)
        scores, gc = priors.codons.scores(strands.triplets, found, code)
        upstream = found.longest - np.arange(len(scores))  # How many starts lie before it.
        best = found.over_frames(np.maximum, scores)
        kept = np.flatnonzero((best > -10) & ((upstream < 3) | (scores > best - 20)) & (upstream < MOST_STARTS))
        self.candidates = candidates = found.only(kept)
        self.prior_scores, self._gc, self._prior_shortfall = scores[kept], gc[kept], (best - scores)[kept] / 5
        self.contexts = starts.contexts_of(strands.triplets, candidates.firsts)
        self.background = Background.of(self.contexts)
        self.lefts, self.rights, reverse = forward_spans(candidates.firsts, candidates.lasts, strands.size)
        self.order = np.argsort(self.rights, kind="stable")
        self._segments = Segments(self.lefts, self.rights, reverse.astype(np.int64), self.lefts).only(self.order)
        self.is_original = strands.is_original((self.lefts + self.rights) // 2)

    def segments(self, scores: Array) -> Segments:
        """In the order `self.order`."""
        return self._segments._replace(scores=scores[self.order].astype(np.float64))

    def features(self, belief: Belief | None) -> Features:
        """From models trained on the belief; without one, from the priors alone."""
        candidates, strands = self.candidates, self.strands
        belief = belief or Belief(np.zeros(0, np.int64), np.zeros(len(self.lefts)))
        sure = (candidates.over_frames(np.add, belief.marginals) > SURE) & self.is_original
        models, n_codons = self._coding_models(belief.chosen[sure[belief.chosen]])
        sums = sum_along(strands.triplets, candidates, models.odds).T
        signals, signal = self._signals(belief, models)
        coding, lengths = sums[IN_FRAME].copy(), ((candidates.lasts - candidates.firsts) // 3).astype(np.float32)
        shortfall = candidates.over_frames(np.maximum, coding) - coding
        by_start = np.stack([
            signal,
            signals[-1],
            np.log(1 + shortfall / 3),
            np.minimum(shortfall, 40) / 5,
            self._prior_shortfall,
            4 * np.log(lengths),
            candidates.lacks_start,
        ], dtype=np.float32)  # fmt: skip

        # A reading frame is judged at its likeliest start, and its other starts by how they differ from that one.
        k = candidates.best_of_frames(signal + 0.35 * coding + 1.3 * by_start[-2])
        by_start -= by_start[:, k].take(candidates.frames, axis=1)
        sums, lengths = sums[:, k], lengths[k]
        odds = np.stack([coding[k], coding[k] - sums[SHADOWS].max(axis=0), sums[BY_CODON], self.prior_scores[k]])
        stop_rate = float(random_triplets(np.array([strands.gc]))[0] @ (self.code.roles[:64] == STOP))
        by_frame = [
            np.copysign(np.log(np.abs(odds) / 8 + 1), odds),
            np.clip(odds / 150, -5, 5),
            odds / (lengths + 10) * 4,
            signals[:, k] / 2,
            signal[k] / 2,
            np.log(lengths / 100),
            np.log(lengths * np.float32(stop_rate / 4)),
            np.log(1 + shortfall[k] / 3),
            np.log((candidates.lasts - candidates.firsts)[candidates.longest[k]] / 3 / lengths),
            np.clip((self._gc[k] - strands.gc) * 10, -2, 2),
            candidates.lacks_start[k],
            candidates.lacks_stop[k],
            np.full(len(k), n_codons / (n_codons + 20_000)),  # How far to trust the genome's own models.
            np.ones(len(k)),
        ]
        return Features(np.vstack(by_frame, dtype=np.float32), by_start, candidates.frames)

    def _signals(self, belief: Belief, models: CodingModels) -> tuple[Array, Array]:
        """The log odds of each signal of a start, and of all together."""
        candidates, usable = self.candidates, self.is_original & ~self.candidates.lacks_start
        likely = np.flatnonzero((belief.marginals > 0.05) & usable)
        seen = self.contexts[likely], belief.marginals[likely], self.background
        table = starts.signal_table(self.priors.starts.adapted(*seen), *seen, models)
        signals = starts.signal_scores(self.contexts, table) * ~candidates.lacks_start
        in_genes = np.flatnonzero((candidates.over_frames(np.add, belief.marginals * usable) > SURE) & usable)
        shares = starts.signal_shares(signals[:, in_genes], candidates.only(in_genes), belief.marginals[in_genes])
        return signals, shares @ signals

    def _coding_models(self, chosen: Array) -> tuple[CodingModels, int]:
        strands, counts = self.strands, np.zeros((4, 64, 64))
        if len(chosen):
            genes = self.candidates.only(chosen)
            counts[:3] = count_pairs(strands.triplets, genes.firsts + 3, genes.lasts - 3, 3)
            between = np.append(0, self.rights[chosen]), np.append(self.lefts[chosen], strands.size)
            counts[3:] = count_pairs(strands.triplets, *between, 1)
        usage = self.priors.codons.usage(np.array([strands.gc]), self.code)[0]
        return CodingModels.estimate(counts, usage, strands.gc), int(counts[0].sum())
