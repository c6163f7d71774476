"""From scored exons to whole genes, with their probabilities."""

from bisect import bisect
from itertools import pairwise

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote import grammar
from seqlab.bio.eukaryote.stretches import Place
from seqlab.data.genes import Gene, Part, trimmed
from seqlab.lattice.segments import Joins, SegmentPosterior, Segments, best_segments, segment_posterior


def call_genes(segments: Segments, joins: Joins, contigs: list[Place], table: int) -> list[Gene]:
    """The genes of the best path. Their confidences are not yet calibrated."""
    posterior, path = segment_posterior(segments, joins), best_segments(segments, joins)
    is_exon = grammar.are_exons(segments)
    reverse, fives, threes = grammar.ends_of(segments.only(path))
    opens = np.flatnonzero(np.where(reverse, threes < grammar.AT_DONOR, fives < grammar.AT_ACCEPTOR))
    chances, origins = _exon_chances(segments, posterior, path), [place.origin for place in contigs]
    hinted = {each[:4]: each[4] for each in zip(*(c.tolist() for c in segments.only(~is_exon)), strict=True)}
    genes = []
    for first, last in pairwise([*opens.tolist(), len(path)]):
        members = first + np.flatnonzero(is_exon[path[first:last]])
        if not len(members):
            continue
        exons, (strand, way) = segments.only(path[members]), ("-", -1) if reverse[first] else ("+", 1)
        contig = contigs[bisect(origins, exons.starts[0]) - 1]
        spans = zip((exons.starts - contig.origin).tolist(), (exons.ends - contig.origin).tolist(), strict=True)
        parts = [Part(start, end, strand) for start, end in spans][::way]
        five, three = fives[members[::way][0]], threes[members[::way][-1]]
        # A cut gene keeps only its whole codons.
        length, phase = sum(end - start for start, end, _ in parts), int(grammar.PHASES[five])
        if kept := trimmed(parts, phase, (length - phase) % 3):
            gene = Gene(
                contig.contig, 0, 0, strand, bool(five != grammar.AT_START), bool(three != grammar.AT_STOP), table
            )
            chance = _gene_chance(exons, path[members], joins, posterior, hinted)
            own = tuple(chances[members][::way].tolist())
            genes.append(gene.with_parts(kept)._replace(confidence=chance, exon_confidences=own))
    return genes


def _exon_chances(segments: Segments, posterior: SegmentPosterior, path: Array) -> Array:
    """The probability of an exon with these ends on this strand, in any frame."""
    keys = (segments.starts * 65536 + segments.ends - segments.starts) * 2 + (segments.entries >= grammar.N_KINDS)
    _, alike = np.unique(keys, return_inverse=True)
    return np.bincount(alike, posterior.marginals * grammar.are_exons(segments))[alike[path]]


def _gene_chance(
    exons: Segments, indices: Array, joins: Joins, posterior: SegmentPosterior, hinted: dict[tuple[int, ...], float]
) -> float:
    """The probability of all these exons in a row. An intron is a join, or a hint's segment, or may be either."""
    gaps = exons.starts[1:] - exons.ends[:-1]
    introns = joins.scores(np.full(len(gaps), grammar.INTRON), gaps)
    for k in range(len(gaps)):
        key = exons.ends[k], exons.starts[k + 1], *grammar.hint_kinds(exons.entries[k] >= grammar.N_KINDS)
        introns[k] = np.logaddexp(introns[k], hinted.get(key, -np.inf))
    inner = exons.scores[:-1].sum() + introns.sum() + posterior.onward[indices[-1]] - posterior.onward[indices[0]]
    return float(posterior.marginals[indices[0]] * np.exp(inner))
