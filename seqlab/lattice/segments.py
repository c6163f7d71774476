"""The semi-Markov recurrence: paths through scored candidate segments, such as genes, or exons between introns.

On a path both the starts and the ends rise strictly. Neighbours may overlap. A path scores the sum of its segments'
scores and its joins. A join depends on how one segment ends, how the next begins, and the gap between them.
"""

import math
from typing import NamedTuple

import numpy as np

from seqlab.arrays import Array
from seqlab.native.kernel import helper, kernel

FORBIDDEN = -1


class Joins(NamedTuple):
    """A short gap is looked up. A longer one takes any of a few geometric tails, so its length costs no time."""

    rows: Array  # [exit, entry]: the row of `near` and `tails` that scores this join, or FORBIDDEN
    near: Array  # [row, overlap + gap]
    tails: Array  # [row, tail]: the score at the first gap that is too long for `near`
    decays: Array  # [tail]: what each further position costs
    overlap: int  # the most that is allowed
    opening: Array  # for the first segment of a path, by its entry. The empty path scores 0.
    closing: Array  # for the last, by its exit

    @property
    def reach(self) -> int:
        """The shortest gap that takes a tail."""
        return self.near.shape[1] - self.overlap

    def scores(self, rows: Array, gaps: Array) -> Array:
        """Of allowed joins, summed over their tails."""
        far = np.logaddexp.reduce(self.tails[rows] - np.outer(gaps - self.reach, self.decays), axis=1)
        return np.where(gaps < self.reach, self.near[rows, np.minimum(gaps, self.reach - 1) + self.overlap], far)


class Segments(NamedTuple):
    """In any order. All but the scores are int64."""

    starts: Array
    ends: Array
    entries: Array  # the kind of its start
    exits: Array  # the kind of its end
    scores: Array  # float64

    def only(self, picks: Array) -> Segments:
        return Segments(*(column[picks] for column in self))

    @classmethod
    def joined(cls, parts: list[Segments]) -> Segments:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class JoinCounts(NamedTuple):
    """Expected uses of each score of `Joins`."""

    near: Array
    tails: Array


class SegmentPosterior(NamedTuple):
    log_total: float
    marginals: Array
    onward: Array  # the log total of all ways to go on from each segment, with its own score
    join_counts: JoinCounts  # zeros unless they were asked for


class _Ports(NamedTuple):
    """Segments that begin alike, or that end alike, share a port. Joins are worked out from port to port."""

    order: Array  # of the segments, by port
    numbers: Array  # each segment's port
    places: Array  # of each port, rising
    kinds: Array

    @classmethod
    def of(cls, places: Array, kinds: Array) -> _Ports:
        keys = places * (kinds.max(initial=0) + 1) + kinds
        order, numbers = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int64)
        is_new = np.diff(keys[order], prepend=keys.min(initial=0) - 1) != 0
        numbers[order], firsts = is_new.cumsum() - 1, order[is_new]
        return cls(order, numbers, places[firsts], kinds[firsts])

    def mirrored(self) -> _Ports:
        numbers = len(self.places) - 1 - self.numbers
        return _Ports(self.order[::-1].copy(), numbers, -self.places[::-1], self.kinds[::-1].copy())


class _Sweep(NamedTuple):
    through: Array  # of the paths that end with each segment
    before: Array  # the segment before each on its best path, or -1
    reached: Array  # of the paths that end at each port, so far
    reached_by: Array
    far: Array  # [exit, tail], over the ports that are now out of reach: reached + decay * place
    far_origins: Array
    terms: Array  # scratch space
    origins: Array


def segment_posterior(segments: Segments, joins: Joins, count_joins: bool = False) -> SegmentPosterior:
    ports = _ports(segments)
    onward = _sweep_back(segments.scores, *ports, joins, False)
    log_total = float(np.logaddexp.reduce(onward + joins.opening[segments.entries], initial=0.0))
    counts = JoinCounts(np.zeros_like(joins.near), np.zeros_like(joins.tails))
    counting = (onward - log_total, counts) if count_joins else None
    through = _sweep(segments.scores, *ports, joins, False, counting).through
    return SegmentPosterior(log_total, np.exp(through + onward - segments.scores - log_total), onward, counts)


def shortfalls(segments: Segments, joins: Joins) -> Array:
    """For each segment, how far the best path through it falls below the best of all."""
    ports, scores = _ports(segments), segments.scores
    best = _sweep(scores, *ports, joins, True).through + _sweep_back(scores, *ports, joins, True) - scores
    return best.max(initial=0) - best


def best_segments(segments: Segments, joins: Joins) -> Array:
    """The indices of the segments on the best path, on which each long gap takes its best tail."""
    sweep = _sweep(segments.scores, *_ports(segments), joins, True)
    totals = np.append(0.0, sweep.through + joins.closing[segments.exits])
    path, before = [int(totals.argmax()) - 1], sweep.before.tolist()
    while path[-1] >= 0:
        path.append(before[path[-1]])
    return np.array(path[-2::-1] if len(path) > 1 else [], np.int64)


def _ports(segments: Segments) -> tuple[_Ports, _Ports]:
    return _Ports.of(segments.starts, segments.entries), _Ports.of(segments.ends, segments.exits)


def _sweep_back(scores: Array, entries: _Ports, exits: _Ports, joins: Joins, best: bool) -> Array:
    """The way back is the way forward through the mirror image."""
    mirrored = joins._replace(rows=joins.rows.T.copy(), opening=joins.closing, closing=joins.opening)
    return _sweep(scores, exits.mirrored(), entries.mirrored(), mirrored, best).through


def _sweep(
    scores: Array,
    entries: _Ports,
    exits: _Ports,
    joins: Joins,
    best: bool,
    counting: tuple[Array, JoinCounts] | None = None,
) -> _Sweep:
    n_ports, far = len(exits.places), (len(joins.rows), len(joins.decays))
    shapes = len(scores), n_ports, far, n_ports + math.prod(far) + 2
    sweep = _Sweep(*(np.full(shape, empty) for shape in shapes for empty in (-np.inf, -1)))
    onward, counts = counting or (np.zeros(0), JoinCounts(joins.near, joins.tails))
    _advance(scores, entries, exits, joins, best, sweep, onward, counts)
    return sweep


@kernel()
def _advance(
    scores: Array,
    entries: _Ports,
    exits: _Ports,
    joins: Joins,
    best: bool,
    sweep: _Sweep,
    onward: Array,
    counts: JoinCounts,
) -> None:
    # through[j] = scores[j] + the maximum or log-sum-exp of opening, and of through[i] + join(i, j) for i before j
    terms, origins, reach = sweep.terms, sweep.origins, joins.near.shape[1] - joins.overlap
    may_share = joins.overlap == 0 and len(onward) == 0  # Then segments at one port have the same ways in.
    nearest, n_arrived, last_port, way_in, origin = 0, 0, -1, 0.0, -1
    for j in entries.order:
        port = entries.numbers[j]
        if port != last_port or not may_share:
            start, entry, end = entries.places[port], entries.kinds[port], exits.places[exits.numbers[j]]
            while entries.places[entries.numbers[entries.order[n_arrived]]] < start:
                _arrive(entries.order[n_arrived], exits, best, sweep)
                n_arrived += 1
            while exits.places[nearest] <= start - reach:
                _retire(nearest, exits, joins.decays, best, sweep)
                nearest += 1
            terms[0], origins[0], count = joins.opening[entry], -1, 1
            for kind in range(len(joins.rows)):
                row = joins.rows[kind, entry]
                if row != FORBIDDEN and sweep.far_origins[kind, 0] >= 0:
                    for tail in range(len(joins.decays)):
                        decayed = sweep.far[kind, tail] - joins.decays[tail] * (start - reach)
                        terms[count], origins[count] = decayed + joins.tails[row, tail], sweep.far_origins[kind, tail]
                        if len(onward):
                            counts.tails[row, tail] += math.exp(terms[count] + onward[j])
                        count += 1
            for i in range(nearest, len(exits.places)):
                row, column = joins.rows[exits.kinds[i], entry], start - exits.places[i] + joins.overlap
                if exits.places[i] >= end or column < 0:
                    break
                if row != FORBIDDEN:
                    terms[count], origins[count] = sweep.reached[i] + joins.near[row, column], sweep.reached_by[i]
                    if len(onward):
                        counts.near[row, column] += math.exp(terms[count] + onward[j])
                    count += 1
            way_in, origin = _combine(terms, origins, count, best)
        sweep.through[j], sweep.before[j], last_port = way_in + scores[j], origin, port


@helper
def _arrive(i: int, exits: _Ports, best: bool, sweep: _Sweep) -> None:
    """Segment i began before the present one, and so may precede it."""
    port = exits.numbers[i]
    sweep.terms[0], sweep.origins[0] = sweep.reached[port], sweep.reached_by[port]
    sweep.terms[1], sweep.origins[1] = sweep.through[i], i
    sweep.reached[port], sweep.reached_by[port] = _combine(sweep.terms, sweep.origins, 2, best)


@helper
def _retire(port: int, exits: _Ports, decays: Array, best: bool, sweep: _Sweep) -> None:
    """From now on this port is joined only through the tails."""
    kind = exits.kinds[port]
    for tail in range(len(decays)):
        sweep.terms[0], sweep.origins[0] = sweep.far[kind, tail], sweep.far_origins[kind, tail]
        sweep.terms[1] = sweep.reached[port] + decays[tail] * exits.places[port]
        sweep.origins[1] = sweep.reached_by[port]
        sweep.far[kind, tail], sweep.far_origins[kind, tail] = _combine(sweep.terms, sweep.origins, 2, best)


@helper
def _combine(terms: Array, origins: Array, count: int, best: bool) -> tuple[float, int]:
    top, place, others = terms[0], 0, 0.0
    for k in range(1, count):
        top, place = (terms[k], k) if terms[k] > top else (top, place)
    if best:
        return top, origins[place]
    for k in range(count):
        if k != place and terms[k] > top - 30:  # Less would be lost in the rounding of the scores.
            others += math.exp(terms[k] - top)
    return top + math.log(1 + others) if others else top, origins[place]
