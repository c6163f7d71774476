"""The generalised HMM. Its scores are log odds against DNA with no genes, and all its parts are learned by counting."""

from typing import NamedTuple, Self

import numpy as np

from seqlab.arrays import Array, bounds_from
from seqlab.bio.eukaryote import content, grammar, sites
from seqlab.bio.eukaryote.examples import Example
from seqlab.bio.eukaryote.exons import Candidates, pair_sites
from seqlab.bio.eukaryote.lengths import Lengths
from seqlab.bio.eukaryote.sites import ACCEPTOR, CUT_IN, CUT_OUT, DONOR, MOTIFS, SIGNALS, START, STOP, Sites
from seqlab.bio.eukaryote.stretches import Place, Stretch
from seqlab.lattice.segments import Joins, Segments, shortfalls
from seqlab.state import State, require, stored_array

MISSED_SITES = 0.003  # The share of true sites that are too weak to be candidates.
EXON_FLOOR = -16.0
OUTSIDE = -2.0  # For a contig to end within an intron.
REPEAT_COST = 0.2  # For each soft-masked base of an exon.
MOST_SHORTFALL = 16.0  # An exon is dropped if the best path through it falls so far below the best of all.


class GeneralisedHMM(NamedTuple):
    table: int  # the genetic code
    lengths: Lengths
    coding: Array
    motifs: list[Array]  # for each signal
    rarities: Array  # for each signal, the log odds of its fixed bases
    floors: Array  # for each signal, the lowest score of a candidate

    @classmethod
    def counted(cls, examples: list[Example], lengths: Lengths, table: int) -> Self:
        motifs, floors = [], []
        for kind in SIGNALS:
            true = np.concatenate([each.true_sites[kind] for each in examples])
            motifs.append(sites.motif_table(kind, true, np.concatenate([each.decoys[kind] for each in examples])))
            scores = sites.window_scores(*sites.centres(true), motifs[kind], MOTIFS[kind][0])
            # The motif was fitted to these very sites, and fewer of them flatter it more.
            floors.append(np.quantile(scores, MISSED_SITES) - 400 / (len(true) + 100) if len(true) else 0)
        n_bases, n_signals = sum(2 * each.stretch.size for each in examples), sum(each.n_signals for each in examples)
        coding = content.odds_tables(np.sum([each.words for each in examples], axis=0))
        return cls(table, lengths, coding, motifs, np.log(n_bases / (n_signals + 1)), np.array(floors, float))

    @property
    def joins(self) -> Joins:
        return grammar.joins(self.table, self.lengths.near, self.lengths.tails)

    def candidates(self, stretch: Stretch, bonuses: Sites | None = None) -> Candidates:
        """The exons that are worth a closer look. Sites with a bonus are always tried."""
        found = [
            self._sites(stretch, *each, bonuses) for each in enumerate(sites.signal_positions(stretch, self.table))
        ]
        for kind, positions in zip((CUT_IN, CUT_OUT), sites.cut_positions(stretch), strict=True):
            found.append(Sites(positions, np.full(len(positions), kind), np.zeros(len(positions))))
        openers, closers = (
            Sites(*map(np.concatenate, zip(*(found[kind] for kind in kinds), strict=True)))
            for kinds in ((START, ACCEPTOR, CUT_IN), (DONOR, STOP, CUT_OUT))
        )
        closers = closers.only(np.argsort(closers.positions, kind="stable"))
        coding = content.running_sums(stretch, self.coding[0])
        every = pair_sites(stretch, openers, closers, coding, self.lengths, self.table, EXON_FLOOR)
        every.exons.scores[:] -= REPEAT_COST * stretch.repeats_in(*every.spans)
        behind = shortfalls(with_outsides(every.segments(), stretch.places), self.joins)
        return every.only(np.flatnonzero(behind[: len(every.exons.scores)] < MOST_SHORTFALL))

    def _sites(self, stretch: Stretch, kind: int, positions: Array, bonuses: Sites | None) -> Sites:
        scores = sites.window_scores(stretch.words, positions, self.motifs[kind], MOTIFS[kind][0]).astype(np.float64)
        is_kept = (scores > self.floors[kind]) | (kind == STOP)
        if bonuses is not None:
            own = bonuses.only(bonuses.kinds == kind)
            _, here, there = np.intersect1d(positions, own.positions, assume_unique=True, return_indices=True)
            scores[here] += own.scores[there]
            is_kept[here] = True
        return Sites(positions[is_kept], np.full(is_kept.sum(), kind), scores[is_kept] + self.rarities[kind])

    def state(self) -> State:
        return self._asdict() | {"lengths": self.lengths.state(), "motifs": np.concatenate(self.motifs)}

    @classmethod
    def restore(cls, state: State) -> Self:
        bounds = bounds_from(np.diff(MOTIFS).ravel())
        motifs = stored_array(state, "motifs", np.float32, int(bounds[-1]), 65)
        coding = stored_array(state, "coding", np.float32, *content.SHAPE)
        require(np.abs(coding).max() < 50 and np.abs(motifs).max() < 50 and grammar.stops_of(state["table"]), "odds")
        rest = (stored_array(state, name, np.float64, len(SIGNALS)) for name in ("rarities", "floors"))
        return cls(state["table"], Lengths.restore(state["lengths"]), coding, np.split(motifs, bounds[1:-1]), *rest)


def with_outsides(exons: Segments, places: list[Place], score: float = OUTSIDE) -> Segments:
    firsts, lasts = np.array([(each.origin + each.start, each.origin + each.end) for each in places]).T
    return Segments.joined([exons, grammar.outsides(firsts, lasts, score)])
