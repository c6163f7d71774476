"""Trains the semi-Markov CRF on whole gene structures."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.bio.eukaryote import sites
from seqlab.bio.eukaryote.examples import Example
from seqlab.bio.eukaryote.exon_features import exon_features
from seqlab.bio.eukaryote.exons import Candidates
from seqlab.bio.eukaryote.generative import OUTSIDE, GeneralisedHMM, with_outsides
from seqlab.bio.eukaryote.site_regression import regression_table
from seqlab.bio.eukaryote.sites import SIGNALS
from seqlab.bio.eukaryote.weights import ExonWeights
from seqlab.bio.strands import forward_spans
from seqlab.lattice.segments import JoinCounts, Joins, Segments, segment_posterior
from seqlab.training.adam import adam
from seqlab.training.problem import Step

FORCING = 60.0  # Added to each annotated exon, so that all paths of any weight hold it.
DECOYS_A_SITE = 6
STEPS, MOST_EPOCHS, RATE, DECAY = 3000, 30, 0.006, 0.05


class LabelledExons(NamedTuple):
    segments: Segments  # the exons with the HMM's scores, and then the outsides
    features: Array  # of the exons
    is_annotated: Array  # for each segment
    is_allowed: Array  # whether the annotation leaves it possible
    is_ignored: Array

    @classmethod
    def of(cls, example: Example, candidates: Candidates, hmm: GeneralisedHMM, site_tables: Array) -> Self:
        chosen, others, stretch = example.chosen, example.others, example.stretch
        found, wanted = _keys(candidates.segments()), _keys(chosen.segments(stretch))
        is_annotated = np.isin(found, wanted)
        # One path cannot hold other isoforms or overlapping genes. They are neither right nor wrong.
        in_chosen, in_others = (_overlap(candidates, stretch.covered(*each[:2])) for each in (chosen, others))
        is_ignored = ~is_annotated & (np.isin(found, _keys(others.segments(stretch))) | (in_others & ~in_chosen))
        # Where a gene has an exon that is no candidate, any may stand in for it.
        lacking = [chosen.genes == gene for gene in np.unique(chosen.genes[~np.isin(wanted, found)])]
        spans = np.array([(chosen.firsts[own].min(), chosen.lasts[own].max()) for own in lacking], int).reshape(-1, 2)
        is_allowed = is_annotated | _overlap(candidates, example.doubtful | stretch.covered(*spans.T))
        segments = with_outsides(candidates.segments(), stretch.places)
        padding = 0, len(segments.starts) - len(found)
        marks = np.pad(is_annotated, padding), np.pad(is_allowed, padding, constant_values=True)
        return cls(segments, exon_features(candidates, hmm, site_tables), *marks, np.pad(is_ignored, padding))

    def only(self, is_kept: Array) -> LabelledExons:
        features, marks = self.features[is_kept[: len(self.features)]], (each[is_kept] for each in self[2:])
        return LabelledExons(self.segments.only(is_kept), features, *marks)

    def scored(self, weights: ExonWeights) -> Segments:
        scores = np.full(len(self.is_allowed), OUTSIDE + float(weights.outside[0]))
        scores[: len(self.features)] = weights.scores(self.features, self.segments.scores[: len(self.features)])
        return self.segments._replace(scores=scores)


def decoy_sites(example: Example, candidates: Candidates, random: np.random.Generator) -> list[Array]:
    """For each signal, the windows of false sites that fooled the HMM."""
    ends = candidates.openers.only(candidates.exons.openers), candidates.closers.only(candidates.exons.closers)
    positions, kinds = np.append(ends[0].positions, ends[1].positions), np.append(ends[0].kinds, ends[1].kinds)
    is_doubtful = np.append(example.doubtful, example.doubtful[::-1])[positions]
    decoys = []
    for kind, true in zip(SIGNALS, example.true_positions, strict=True):
        false = np.setdiff1d(positions[(kinds == kind) & ~is_doubtful], true)
        decoys.append(sites.windows(example.stretch, random.permutation(false)[: DECOYS_A_SITE * (len(true) + 5)]))
    return decoys


def site_tables(examples: list[Example], decoys: list[list[Array]]) -> Array:
    true = (np.concatenate([each.true_sites[kind] for each in examples]) for kind in SIGNALS)
    false = (np.concatenate([each[kind] for each in decoys]) for kind in SIGNALS)
    return np.array(list(map(regression_table, true, false)))


def learn_weights(
    weights: ExonWeights, batches: list[LabelledExons], joins: Joins, random: np.random.Generator
) -> Iterator[Step]:
    decay = ExonWeights(np.zeros_like(weights.flat))
    decay.inner[:] = decay.outer[:] = DECAY
    batches = [batch.only(~batch.is_ignored) for batch in batches]
    epochs = min(MOST_EPOCHS, -(-STEPS // len(batches)))
    return adam(partial(loss, weights, joins), batches, weights.flat, epochs, RATE, decay.flat, random)


def loss(weights: ExonWeights, generative: Joins, batch: LabelledExons) -> tuple[float, Array]:
    """-log p(the annotation | DNA): log Z, less log Z over the paths that agree with the annotation."""
    segments, joins, n_exons = batch.scored(weights), weights.joins(generative), len(batch.features)
    free = segment_posterior(segments, joins, True)
    forced = segments._replace(scores=segments.scores + FORCING * batch.is_annotated).only(batch.is_allowed)
    told = segment_posterior(forced, joins, True)
    by_score = free.marginals.copy()
    by_score[batch.is_allowed] -= told.marginals
    by_join = JoinCounts(*map(np.subtract, free.join_counts, told.join_counts))
    n_forced = told.marginals[batch.is_annotated[batch.is_allowed]].sum().round()
    gradient = weights.gradient(batch.features, by_score[:n_exons], by_score[n_exons:].sum(), by_join)
    return free.log_total - told.log_total + FORCING * n_forced, gradient


def _keys(segments: Segments) -> Array:
    starts, ends, entries, exits, _ = segments
    return ((starts * 65536 + (ends - starts)) * 64 + entries) * 64 + exits


def _overlap(candidates: Candidates, marks: Array) -> Array:
    starts, ends, _ = forward_spans(*candidates.spans, candidates.stretch.size)
    before = bounds_from(marks)
    return before[ends] > before[starts]
