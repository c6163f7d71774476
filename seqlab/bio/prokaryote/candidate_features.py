"""The features by which the finder scores a candidate gene. Saved weights follow the order of these fields.

A reading frame is judged at its likeliest start, and its other starts by how they differ from that one. Most features
are scaled to lie near 1.
"""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array


class StartFeatures(NamedTuple):
    """Each has a value for every candidate. A shortfall is the distance to the best start of the same frame."""

    all_signals: Array  # the log odds of the signals of a start, weighted and summed
    downstream_signal: Array
    log_coding_shortfall: Array
    capped_coding_shortfall: Array
    prior_shortfall: Array
    log_length: Array
    lacks_start: Array


class FrameFeatures(NamedTuple):
    """Each has a value for every reading frame."""

    # Four log odds that the frame is a gene, each on three scales. `coding` is by the genome's own pairs of codons,
    # against intergenic DNA; `over_shadow` against the best of the five wrong frames; `codon` by single codons; and
    # `prior` by codon usage in general.
    log_coding: Array
    log_over_shadow: Array
    log_codon: Array
    log_prior: Array
    capped_coding: Array
    capped_over_shadow: Array
    capped_codon: Array
    capped_prior: Array
    mean_coding: Array
    mean_over_shadow: Array
    mean_codon: Array
    mean_prior: Array
    # The log odds of the signals of its start.
    binding_site_signal: Array
    start_codon_signal: Array
    far_upstream_signal: Array
    near_upstream_signal: Array
    downstream_signal: Array
    all_signals: Array
    # The rest.
    log_length: Array
    log_expected_stops: Array  # in random DNA of this length and the genome's GC content
    log_coding_shortfall: Array
    log_longest_ratio: Array  # the length from the frame's first start, over that from this one
    gc_excess: Array  # over the genome's
    lacks_start: Array
    lacks_stop: Array
    trust: Array  # in the genome's own models, which grows with the codons that trained them
    bias: Array
    # By the network of codons, which knows many genomes.
    log_network: Array
    capped_network: Array
    mean_network: Array
    log_additive: Array
    log_network_shortfall: Array
    # Coding DNA on either side, in its own frame and in the better of the other two, suggests a piece of a broken gene.
    coding_before: Array
    shifted_before: Array
    coding_after: Array
    shifted_after: Array


class CandidateFeatures(NamedTuple):
    by_frame: Array  # (field of FrameFeatures, reading frame)
    by_start: Array  # (field of StartFeatures, candidate)
    frames: Array  # of each candidate

    def only(self, picks: Array) -> CandidateFeatures:
        kept, frames = np.unique(self.frames[picks], return_inverse=True)
        return CandidateFeatures(self.by_frame[:, kept], self.by_start[:, picks], frames)
