"""Works out the features of candidates, from the models of their organism."""

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.prokaryote import starts
from seqlab.bio.prokaryote.candidate_features import CandidateFeatures, FrameFeatures, StartFeatures
from seqlab.bio.prokaryote.coding import BY_CODON, FLANK, IN_FRAME, SHADOWS, flank_odds, stop_rate, sum_along
from seqlab.bio.prokaryote.organism import Organism
from seqlab.bio.prokaryote.prepared import Prepared


def features_of(prepared: Prepared, organism: Organism) -> CandidateFeatures:
    candidates, prior = prepared.candidates, prepared.prior
    sums = sum_along(prepared.strands.triplets, candidates, organism.coding).T
    signals = starts.signal_scores(prepared.contexts, organism.signals) * ~candidates.lacks_start
    signal, trust = organism.shares @ signals, organism.n_codons / (organism.n_codons + 20_000)
    coding, lengths = sums[IN_FRAME].copy(), ((candidates.lasts - candidates.firsts) // 3).astype(np.float32)
    shortfall, longest = candidates.over_frames(np.maximum, coding) - coding, lengths[candidates.longest]
    of_starts = StartFeatures(
        all_signals=signal,
        downstream_signal=signals[-1],
        log_coding_shortfall=np.log(1 + shortfall / 3),
        capped_coding_shortfall=np.minimum(shortfall, 40) / 5,
        prior_shortfall=prior.codon_shortfall / 5,
        log_length=4 * np.log(lengths),
        lacks_start=candidates.lacks_start,
    )
    k = candidates.best_of_frames(signal + 0.35 * coding + 1.3 * of_starts.log_length)  # The likeliest starts.
    by_start = np.stack(of_starts, dtype=np.float32)
    by_start -= by_start[:, k].take(candidates.frames, axis=1)

    sums, lengths, prior = sums[:, k], lengths[k], prior.only(k)
    over_shadow, by_codon = coding[k] - sums[SHADOWS].max(axis=0), sums[BY_CODON]
    binding_site, start_codon, far_upstream, near_upstream, downstream = signals[:, k] / 2
    places = candidates.firsts[k] - 3 * FLANK - 6, candidates.lasts[k]
    before, after = (_signed_log(2 * flank_odds(prepared.strands.triplets, at, organism.coding)) for at in places)
    of_frames = FrameFeatures(
        log_coding=_signed_log(coding[k]),
        log_over_shadow=_signed_log(over_shadow),
        log_codon=_signed_log(by_codon),
        log_prior=_signed_log(prior.by_codons),
        capped_coding=_capped(coding[k]),
        capped_over_shadow=_capped(over_shadow),
        capped_codon=_capped(by_codon),
        capped_prior=_capped(prior.by_codons),
        mean_coding=_per_codon(coding[k], lengths),
        mean_over_shadow=_per_codon(over_shadow, lengths),
        mean_codon=_per_codon(by_codon, lengths),
        mean_prior=_per_codon(prior.by_codons, lengths),
        binding_site_signal=binding_site,
        start_codon_signal=start_codon,
        far_upstream_signal=far_upstream,
        near_upstream_signal=near_upstream,
        downstream_signal=downstream,
        all_signals=signal[k] / 2,
        log_length=np.log(lengths / 100),
        log_expected_stops=np.log(lengths * np.float32(stop_rate(organism.gc, organism.code) / 4)),
        log_coding_shortfall=of_starts.log_coding_shortfall[k],
        log_longest_ratio=np.log(longest[k] / lengths),
        gc_excess=np.clip((prior.gc - organism.gc) * 10, -2, 2),
        lacks_start=candidates.lacks_start[k],
        lacks_stop=candidates.lacks_stop[k],
        trust=np.full(len(k), trust, np.float32),
        bias=np.ones(len(k), np.float32),
        log_network=_signed_log(3 * prior.by_network),
        capped_network=np.clip(prior.by_network / 4, -2, 4),
        mean_network=_per_codon(2 * prior.by_network, lengths),
        log_additive=_signed_log(2 * prior.additive),
        log_network_shortfall=np.log(1 + prior.additive_shortfall / 2),
        coding_before=before[0],
        shifted_before=before[1:].max(axis=0),
        coding_after=after[0],
        shifted_after=after[1:].max(axis=0),
    )
    return CandidateFeatures(np.stack(of_frames, dtype=np.float32), by_start, candidates.frames)


def _signed_log(odds: Array) -> Array:
    return np.copysign(np.log(np.abs(odds) / 8 + 1), odds)


def _capped(odds: Array) -> Array:
    return np.clip(odds / 150, -5, 5)


def _per_codon(odds: Array, lengths: Array) -> Array:
    return odds / (lengths + 10) * 4
