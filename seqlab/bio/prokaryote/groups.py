"""Groups the contigs that seem to come from one genome, by their words of four bases and their genetic code."""

from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.bio.prokaryote.detection import RARITY
from seqlab.bio.prokaryote.survey import Survey

# The squared distance between two signatures of one genome is seldom over SPREAD + NOISE / bases, for each of them.
SPREAD, NOISE = 0.012, 60.0
FOUNDER = 3000  # Bases that a contig needs to start a group.
SMALLEST = 100_000  # Bases that a group in a mixture needs, for its own models to beat the priors.
MOST_GROUPS = 1000
# A group with the first share of the bases, and the second with its lesser kin, is taken for the genome.
CORE, DOMINANT = 0.35, 0.75
LENIENCE = 6.0  # It reaches so much further.
NONE = -1


class Groups(NamedTuple):
    words: Array  # (group, word)
    code_odds: Array  # (group, lane)
    reaches: Array  # 1 for the usual distance; infinite for a group that takes every contig

    @classmethod
    def of(cls, survey: Survey, n_bases: int, may_be_one: bool) -> Groups:
        """From a sample, with its longest contigs first, of an input that has so many bases."""
        groups = _founded(survey)
        for _ in range(2):
            groups = cls.of_members(survey, groups.assign(survey))
        members = groups.assign(survey)
        sizes = np.bincount(members + 1, survey.lengths, len(groups.words) + 1)[1:]
        order = np.argsort(-sizes, kind="stable")
        words, code_odds, sizes = groups.words[order], groups.code_odds[order], sizes[order]
        reaches, is_kept = np.ones(len(sizes)), sizes >= SMALLEST
        if may_be_one and len(sizes) and sizes[0] >= CORE * n_bases:
            # Plasmids and islands differ from their genome, but less than most other genomes do.
            distances, limits = _distances(words, words[:1])
            is_near = ((distances <= LENIENCE * limits) & ~_disagree(code_odds, groups.lanes[order[:1]]))[:, 0]
            is_near &= (sizes <= sizes[0] / 2) | (distances <= 2 * limits)[:, 0]
            is_near[0] = False
            if sizes[0] + sizes[is_near].sum() >= DOMINANT * n_bases:
                is_kept &= ~is_near
                reaches[0], is_kept[0] = LENIENCE, True
        return cls(words[is_kept], code_odds[is_kept], reaches[is_kept])

    @classmethod
    def of_members(cls, survey: Survey, members: Array) -> Groups:
        own = members[survey.signed]
        numbers, places = np.unique(own[own != NONE], return_inverse=True)
        words, code_odds = np.zeros((len(numbers), 256)), np.zeros((len(numbers), len(RARITY)))
        np.add.at(words, places, survey.words[own != NONE])
        np.add.at(code_odds, places, survey.code_odds[survey.signed][own != NONE])
        return cls(words, code_odds, np.ones(len(numbers)))

    @property
    def lanes(self) -> Array:
        """Of each group's code."""
        return (self.code_odds - RARITY).argmax(axis=1)

    def assign(self, survey: Survey) -> Array:
        """The group of each contig, or NONE. One that is too short to tell goes with a dominant group."""
        members = np.full(len(survey.lengths), NONE)
        if not len(self.words):
            return members
        members[:] = self.reaches.argmax() if self.reaches.max() > 1 else NONE
        distances, limits = _distances(survey.words, self.words)
        is_far = (distances > limits * self.reaches) | _disagree(survey.code_odds[survey.signed], self.lanes)
        is_far &= np.isfinite(self.reaches)
        members[survey.signed] = np.where(is_far.all(axis=1), NONE, np.where(is_far, np.inf, distances).argmin(axis=1))
        return members


def _signatures(words: Array) -> tuple[Array, Array]:
    """Unit vectors, and the noise in each."""
    totals = words.sum(axis=1) + 1
    return np.sqrt(words / totals[:, None]), NOISE * 2 / totals


def _distances(words: Array, of_groups: Array) -> tuple[Array, Array]:
    """(contig, group): squared distances, and the greatest that one genome explains."""
    (own, own_noise), (theirs, their_noise) = _signatures(words), _signatures(of_groups)
    return 2 - 2 * own @ theirs.T, SPREAD + own_noise[:, None] + their_noise


def _disagree(code_odds: Array, lanes: Array) -> Array:
    """(contig, group): whether the contig speaks against the group's code."""
    return (code_odds - RARITY - 6).max(axis=1, keepdims=True) > code_odds[:, lanes]


def _founded(survey: Survey) -> Groups:
    """Each contig in turn joins the nearest group that it fits, or else starts one."""
    signatures, noises = _signatures(survey.words)
    words, code_odds = np.zeros((MOST_GROUPS, 256)), np.zeros((MOST_GROUPS, len(RARITY)))
    centres, centre_noises, lanes, count = np.zeros_like(words), np.zeros(MOST_GROUPS), np.zeros(MOST_GROUPS, int), 0
    for k, contig in enumerate(survey.signed):
        if k and survey.lengths[contig] < FOUNDER:
            break
        distances = 2 - 2 * centres[:count] @ signatures[k]
        is_far = distances > SPREAD + noises[k] + centre_noises[:count]
        is_far |= _disagree(survey.code_odds[contig][None], lanes[:count])[0]
        group = count if is_far.all() else int(np.where(is_far, np.inf, distances).argmin())
        if group < MOST_GROUPS:
            count = max(count, group + 1)
            words[group] += survey.words[k]
            code_odds[group] += survey.code_odds[contig]
            [centres[group]], [centre_noises[group]] = _signatures(words[group][None])
            lanes[group] = (code_odds[group] - RARITY).argmax()
    return Groups(words[:count], code_odds[:count], np.ones(count))
