"""Choosing among candidates, round after round as the organism's own models improve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.prokaryote import starts
from seqlab.bio.prokaryote.candidate_features import CandidateFeatures
from seqlab.bio.prokaryote.coding import CodingModels, count_pairs, lane_table
from seqlab.bio.prokaryote.describing import features_of
from seqlab.bio.prokaryote.organism import Organism
from seqlab.bio.prokaryote.prepared import GeneCalls, Prepared
from seqlab.bio.prokaryote.weights import FinderWeights
from seqlab.lattice.segments import best_segments, segment_posterior

STAYING = -np.inf, -8.0  # For each round of self-training, the score that a reading frame needs to stay in it.
BEHIND, OUTSIDER = 5.0, -4.0  # An early round ignores a start so far behind the best, or with so low a score.
FEWEST_BASES = 10_000  # In less there is nothing to train on.
SURE = 0.9  # Less likely genes are not trained on, or the models would come to confirm them.
HOPELESS = -9.0  # A candidate that scores less is left out of the lattice.
LEAST_CONFIDENCE = 0.5  # Taking genes from about half of the F1 score upwards makes that score greatest.


class Round(NamedTuple):
    prepared: Prepared  # with the candidates that are still in the running
    organism: Organism
    features: CandidateFeatures
    scores: Array


def self_train(prepared: Prepared, weights: FinderWeights) -> Iterator[Round]:
    """The first round has only the priors."""
    organism = prepared.priors.organism(prepared.strands.gc, prepared.code, prepared.background)
    yield (latest := scored(prepared, organism, weights))
    for least in STAYING if prepared.strands.lengths.sum() >= FEWEST_BASES else ():
        scores, candidates = latest.scores, prepared.candidates
        best = candidates.over_frames(np.maximum, scores)
        # Only with the network are the early rounds sure enough to cut corners.
        is_quick = prepared.priors.network is not None
        contenders = np.where((scores > np.maximum(best - BEHIND, OUTSIDER)) | (not is_quick), scores, -np.inf)
        organism = _learn_organism(prepared, call_genes(prepared, weights, contenders))
        if is_quick and least > -np.inf:
            prepared = prepared.only(np.flatnonzero(best > least))
        yield (latest := scored(prepared, organism, weights))


def scored(prepared: Prepared, organism: Organism, weights: FinderWeights) -> Round:
    features = features_of(prepared, organism)
    return Round(prepared, organism, features, weights.scores(features))


def call_genes(prepared: Prepared, weights: FinderWeights, scores: Array, allowed: Array | bool = True) -> GeneCalls:
    """Genes that are not `allowed` still compete, so that no worse one takes their place."""
    segments, joins, marginals = prepared.segments(scores), weights.joins, np.zeros(len(scores))
    live = np.flatnonzero(segments.scores > HOPELESS)
    marginals[prepared.order[live]] = segment_posterior(segments.only(live), joins).marginals
    # The compatible genes with most stops right in expectation, each with its likeliest start.
    gains = prepared.candidates.over_frames(np.add, marginals * allowed) - LEAST_CONFIDENCE + marginals / 100
    segments = prepared.segments(gains * (allowed & (marginals > 0)))
    live = np.flatnonzero(segments.scores > 0)
    path = best_segments(segments.only(live), joins._replace(near=np.zeros_like(joins.near)))
    return GeneCalls(prepared.order[live[path]], marginals)


def _learn_organism(prepared: Prepared, calls: GeneCalls) -> Organism:
    candidates, marginals = prepared.candidates, calls.marginals
    sure = (candidates.over_frames(np.add, marginals) > SURE) & prepared.is_original
    models, n_codons = _coding_models(prepared, calls.chosen[sure[calls.chosen]])

    usable = prepared.is_original & ~candidates.lacks_start
    likely = np.flatnonzero((marginals > 0.05) & usable)
    seen = prepared.contexts[likely], marginals[likely], prepared.background
    table = starts.signal_table(prepared.priors.starts.adapted(*seen), *seen, models)
    in_genes = np.flatnonzero((candidates.over_frames(np.add, marginals * usable) > SURE) & usable)
    signals = starts.signal_scores(prepared.contexts[in_genes], table)
    shares = starts.signal_shares(signals, candidates.only(in_genes), marginals[in_genes])
    return Organism(prepared.code, prepared.strands.gc, n_codons, lane_table(models.odds), table, shares)


def _coding_models(prepared: Prepared, chosen: Array) -> tuple[CodingModels, int]:
    strands, counts, (lefts, rights, _) = prepared.strands, np.zeros((4, 64, 64)), prepared.spans
    if len(chosen):
        genes = prepared.candidates.only(chosen)
        counts[:3] = count_pairs(strands.triplets, genes.firsts + 3, genes.lasts - 3, 3)
        between = np.append(0, rights[chosen]), np.append(lefts[chosen], strands.size)
        counts[3:] = count_pairs(strands.triplets, *between, 1)
    usage = prepared.priors.codons.usage(np.array([strands.gc]), prepared.code)[0]
    return CodingModels.estimate(counts, usage, strands.gc), int(counts[0].sum())
