"""Learns the gene finder's priors and weights from annotated genomes."""

from collections.abc import Iterator
from functools import partial
from itertools import compress, islice, pairwise
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.annotated import Annotated
from seqlab.bio.prokaryote.candidate_features import CandidateFeatures
from seqlab.bio.prokaryote.organism import Organism
from seqlab.bio.prokaryote.prepared import Prepared
from seqlab.bio.prokaryote.priors import FEWEST_FOR_NETWORK, Priors, Summary, gc_level
from seqlab.bio.prokaryote.self_training import HOPELESS, Round, scored, self_train
from seqlab.bio.prokaryote.weights import SIZE, FinderWeights
from seqlab.bio.strands import Strands
from seqlab.data.genomes import Genome
from seqlab.lattice.segments import Segments, segment_posterior
from seqlab.training.adam import adam
from seqlab.training.problem import Step

# An annotation is evidence, not truth. These log odds say how strong: for its genes, against others, for its starts.
FOR_GENE, AGAINST_OTHERS, FOR_START = 10.0, -10.0, 8.0
FOR_FIRST_START = 5.0  # Less, as an annotation that knows no better takes a frame's first start.
AGAINST_PSEUDOGENES = -1.0  # Less, as annotations differ on which remains of genes still count.
BATCH_SIZE = 2000  # Candidates.
FIRST_ROUND_STRIDE = 5  # The last round matters most, so of the first only one batch in so many is learnt from.
STAGES = 2, 3, 7  # Epochs. The features depend on the weights, so each stage makes them anew.
RATE, DECAY = 0.01, 0.1
FOLDS = 3


class LabelledCandidates(NamedTuple):
    features: CandidateFeatures
    segments: Segments  # whose scores are the annotation's log odds


class _Lesson(NamedTuple):
    genome: Annotated
    prepared: Prepared
    organism: Organism | None  # None: it self-trains.

    @classmethod
    def of(cls, genome: Annotated, priors: Priors, organism: Organism | None = None) -> _Lesson:
        return cls(genome, Prepared.of(genome.strands, genome.code, priors, organism and organism.gc), organism)


def learn_finder(
    genomes: list[Annotated], weights: FinderWeights, random: np.random.Generator
) -> tuple[Priors, Iterator[Step]]:
    """The priors, and the steps that train the weights."""
    summaries, with_network = [Summary.of(genome, random) for genome in genomes], len(genomes) >= FEWEST_FOR_NETWORK
    lessons, n_folds = [], min(len(genomes), FOLDS)
    for fold in range(n_folds):  # Each genome is described as a new one would be, by priors that never saw it.
        others = [summary for k, summary in enumerate(summaries) if k % n_folds != fold]
        priors = Priors.learn(others or summaries, with_network, random)
        lessons += [lesson for genome in genomes[fold::n_folds] for lesson in _lessons(genome, priors, random)]
    return Priors.learn(summaries, with_network, random), _steps(lessons, weights, random)


def _steps(lessons: list[_Lesson], weights: FinderWeights, random: np.random.Generator) -> Iterator[Step]:
    decay = FinderWeights(np.full(SIZE, DECAY, np.float32))
    decay.gaps[:] = decay.starts[:] = 0
    for stage, epochs in enumerate(STAGES):
        batches = [batch for lesson in lessons for batch in _batches(lesson, weights, stage == 0)]
        for step in adam(partial(loss, weights), batches, weights.flat, epochs, RATE, decay.flat, random):
            yield step._replace(done=(sum(STAGES[:stage]) + step.done * epochs) / sum(STAGES))


def _lessons(genome: Annotated, priors: Priors, random: np.random.Generator) -> Iterator[_Lesson]:
    """The whole; stretches as short as plasmids and phages; a draft; and contigs and reads as in a mixture."""

    def annotated(part: Genome) -> Annotated:
        return Annotated.of(part, genome.code, genome.sure_starts)

    yield _Lesson.of(genome, priors)
    for sizes in [[3000], [6000], [12_000], [25_000], [50_000], [100_000], random.integers(300, 3000, 150)]:
        yield _Lesson.of(annotated(_cut(genome, np.array(sizes), random)), priors)
    most = genome.genome.size // 500
    for sizes in random.integers(70, 320, min(most, 2500)), random.integers(300, 4000, min(most, 100)):
        pieces = _cut(genome, sizes, random)
        levels = gc_level(Strands(pieces).gc_of_contigs())
        for level in np.unique(levels).tolist():
            names = list(compress(pieces.sequences, levels == level))
            yield _Lesson.of(annotated(pieces.only(names)), priors, priors.organism(level, genome.code))


def _cut(genome: Annotated, sizes: Array, random: np.random.Generator) -> Genome:
    names, lengths = genome.strands.names, genome.strands.lengths
    contigs = random.choice(len(names), len(sizes), p=lengths / lengths.sum())
    firsts = random.integers(np.maximum(lengths[contigs] - sizes, 1))
    lasts = np.minimum(firsts + sizes, lengths[contigs])
    places = zip([names[k] for k in contigs], firsts.tolist(), lasts.tolist(), strict=True)
    return genome.genome.pieces(dict.fromkeys(places))


def _evidence(prepared: Prepared, genome: Annotated) -> Array:
    """For each candidate. There is none in the repeats around a circle."""
    candidates, (firsts, lasts), (lefts, rights, _) = prepared.candidates, genome.places, prepared.spans
    is_gene, is_start = np.isin(candidates.lasts, lasts), np.isin(candidates.firsts, firsts)
    is_start |= ~candidates.over_frames(np.logical_or, is_start) | (not genome.sure_starts)
    doubtful = np.append(0, genome.doubtful.cumsum())
    doubts = (doubtful[rights] - doubtful[lefts]) / (rights - lefts)
    others = np.where(doubts > 0.3, AGAINST_PSEUDOGENES, AGAINST_OTHERS) * prepared.is_original
    is_first = is_start[candidates.longest]
    return np.where(is_gene, FOR_GENE - np.where(is_first, FOR_FIRST_START, FOR_START) * ~is_start, others)


def _batches(lesson: _Lesson, weights: FinderWeights, untrained: bool) -> Iterator[LabelledCandidates]:
    genome, prepared, organism = lesson
    rounds = [scored(prepared, organism, weights)] if organism else self_train(prepared, weights)
    first, *later = islice(rounds, 1 if untrained else None)
    yield from _in_batches(first, genome, FIRST_ROUND_STRIDE if untrained or later else 1)
    if later:
        yield from _in_batches(later[-1], genome, 1)


def _in_batches(one: Round, genome: Annotated, stride: int) -> Iterator[LabelledCandidates]:
    segments, order = one.prepared.segments(_evidence(one.prepared, genome)), one.prepared.order
    cuts = list(pairwise(np.linspace(0, len(order), 2 + len(order) // BATCH_SIZE, dtype=int)))
    for first, last in cuts[::stride]:
        yield LabelledCandidates(one.features.only(order[first:last]), segments.only(np.arange(first, last)))


def loss(weights: FinderWeights, batch: LabelledCandidates) -> tuple[float, Array]:
    """-log p(the annotation | DNA): log Z, less log Z with the annotation's log odds added, plus their best sum."""
    scores, joins = weights.scores(batch.features), weights.joins
    live = np.flatnonzero(scores + np.maximum(batch.segments.scores, 0) > HOPELESS)
    segments = batch.segments.only(live)
    free = segment_posterior(segments._replace(scores=scores[live].astype(np.float64)), joins, True)
    told = segment_posterior(segments._replace(scores=scores[live] + segments.scores), joins, True)
    by_score = np.zeros_like(scores)
    by_score[live] = free.marginals - told.marginals
    gradient = weights.gradient(batch.features, by_score, free.join_counts.near - told.join_counts.near)
    n_genes = len(np.unique(batch.features.frames[batch.segments.scores > 0]))
    return free.log_total - told.log_total + FOR_GENE * n_genes, gradient
