"""What the semi-Markov CRF knows about a candidate exon."""

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.eukaryote import content
from seqlab.bio.eukaryote.exons import Candidates
from seqlab.bio.eukaryote.generative import GeneralisedHMM
from seqlab.bio.eukaryote.sites import CUT_IN, CUT_OUT, FLANK, SIGNALS, STOP, Sites, window_scores
from seqlab.bio.eukaryote.stretches import NO_WORD

N_FEATURES = 41
BESIDE = 60  # Bases on either side of an exon, or at its beginning, that are scored on their own.
_GC = np.tile(np.append(np.resize([-0.5, 0.5, 0.5, -0.5], NO_WORD), 0), (3, 1))  # By the last base of a word.


def exon_features(candidates: Candidates, hmm: GeneralisedHMM, site_tables: Array) -> Array:
    """A row for each exon. Sums are squashed, so that a long exon does not swamp the rest."""
    stretch, exons, (firsts, lasts) = candidates.stretch, candidates.exons, candidates.spans
    ends = candidates.openers.only(exons.openers), candidates.closers.only(exons.closers)
    columns = []
    for kind in SIGNALS:
        own = ends[kind >= 2]
        is_own = own.kinds == kind
        columns += [is_own, is_own * (own.scores - hmm.rarities[kind]) / 4]
        columns.append(_wide_scores(candidates, own, kind, site_tables[kind]) / 3)
    columns += [ends[0].kinds == CUT_IN, ends[1].kinds == CUT_OUT]

    lengths, coding, mirror = lasts - firsts, candidates.coding, 2 * stretch.size
    inner_first, inner_last = firsts + exons.phases + 3, lasts - 3 * (ends[1].kinds == STOP)
    inner_last = inner_first + np.maximum(inner_last - inner_first, 0) // 3 * 3
    in_frame = content.between(coding, inner_first, inner_last)
    low_order = content.between(content.running_sums(stretch, hmm.coding[1]), inner_first, inner_last)
    shifted = [content.between(coding, inner_first + k, inner_last + k) for k in (1, 2)]
    opposite = [content.between(coding, mirror - inner_last + k, mirror - inner_first + k) for k in range(3)]
    for each in in_frame, low_order:
        columns += [np.arcsinh(each / 4), 8 * each / (lengths + 20)]
    columns += [4 * each / (lengths + 20) for each in shifted + opposite]
    columns.append(np.arcsinh((in_frame - np.max(shifted + opposite, axis=0)) / 4))
    columns += [
        content.between(coding, first, last) / 8
        for first, last in [
            (inner_first - BESIDE - 3, inner_first - 3),
            (inner_last + 3, inner_last + BESIDE + 3),
            (inner_first, np.minimum(inner_first + BESIDE, inner_last)),
            (np.maximum(inner_last - BESIDE, inner_first), inner_last),
        ]
    ]

    left_over = (lengths - exons.phases) % 3
    columns += [np.log(lengths / 150), np.minimum(lengths, 60) / 30 - 2, np.arcsinh(exons.scores / 4)]
    columns += [exons.phases == 1, exons.phases == 2, left_over == 1, left_over == 2]
    masked = stretch.repeats_in(firsts, lasts)
    columns += [masked / lengths, np.log1p(masked) / 4]
    gc = content.running_sums(stretch, _GC)
    columns.append(10 * content.between(gc, firsts, lasts) / (lengths + 20))
    columns += [10 * content.between(gc, first, first + BESIDE) / BESIDE for first in (firsts - BESIDE, lasts)]
    columns.append(np.ones(len(firsts)))
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def _wide_scores(candidates: Candidates, sites: Sites, kind: int, table: Array) -> Array:
    """Zero for sites of other kinds."""
    scores, is_own = np.zeros(len(sites.kinds)), sites.kinds == kind
    positions, which = np.unique(sites.positions[is_own], return_inverse=True)
    scores[is_own] = window_scores(candidates.stretch.words, positions, table, -FLANK)[which]
    return scores
