"""Forward walks over a trellis: best paths, the n best, random paths, marginals and spans."""

import math

import numpy as np

from seqlab.arrays import Array
from seqlab.lattice.trellis import Trellis, n_candidates, step
from seqlab.native.kernel import helper, kernel


@helper
def _best_choice(trellis: Trellis, node: int, t: int) -> int:
    choice, top = 0, -np.inf
    for k in range(n_candidates(trellis, t)):
        score = step(trellis, node, t, k)
        choice, top = (k, score) if score > top else (choice, top)
    return choice


@kernel(microseconds=15)
def walk_best(path: Array, trellis: Trellis) -> None:
    for s in range(len(trellis.bounds) - 1):
        node = s
        for t in range(trellis.bounds[s], trellis.bounds[s + 1]):
            k = _best_choice(trellis, node, t)
            path[t], node = trellis.labels[trellis.offsets[t] + k], trellis.onward[node] + k


@kernel()
def walk_at_random(paths: Array, uniforms: Array, trellis: Trellis) -> None:
    for draw in range(len(paths)):
        for s in range(len(trellis.bounds) - 1):
            node = s
            for t in range(trellis.bounds[s], trellis.bounds[s + 1]):
                left, choice = uniforms[draw, t], 0
                for k in range(n_candidates(trellis, t)):
                    chance = math.exp(step(trellis, node, t, k) - trellis.ahead[node])
                    choice = k if chance > 0 and left >= 0 else choice  # Rounding never picks the impossible.
                    left -= chance
                paths[draw, t], node = trellis.labels[trellis.offsets[t] + choice], trellis.onward[node] + choice


@kernel()
def walk_n_best(paths: Array, scores: Array, choices: Array, turns: Array, trellis: Trellis) -> None:
    """Each path follows a better one, turns off it once, and takes the best way from there.

    `scores` (sequences, n) starts at -inf. `turns` has a row (earlier path, position, candidate) for each of the n.
    """
    for s in range(len(scores)):
        first, ranked = trellis.bounds[s], scores[s]
        ranked[0], turns[0, 1] = trellis.ahead[s], first - 1
        for rank in range(len(ranked)):
            if ranked[rank] == -np.inf:
                break
            node, earlier, turn = s, turns[rank, 0], turns[rank, 1]
            for t in range(first, trellis.bounds[s + 1]):
                k = choices[earlier, t] if t < turn else turns[rank, 2] if t == turn else _best_choice(trellis, node, t)
                for other in range(n_candidates(trellis, t) if t > turn else 0):
                    score = ranked[rank] + (step(trellis, node, t, other) - trellis.ahead[node])
                    if other != k and rank + 1 < len(ranked) and score > ranked[-1]:
                        place = len(ranked) - 1
                        while place > rank + 1 and ranked[place - 1] < score:
                            ranked[place] = ranked[place - 1]
                            for column in range(3):
                                turns[place, column] = turns[place - 1, column]
                            place -= 1
                        ranked[place], turns[place, 0], turns[place, 1], turns[place, 2] = score, rank, t, other
                choices[rank, t], paths[rank, t] = k, trellis.labels[trellis.offsets[t] + k]
                node = trellis.onward[node] + k


@kernel()
def spread_mass(masses: Array, marginals: Array, counts: Array, trellis: Trellis) -> None:
    """The probability of each node and label, and expected moves by row; a row's last column counts stops."""
    for s in range(len(trellis.bounds) - 1):
        first, last = trellis.bounds[s], trellis.bounds[s + 1]
        masses[s], low, high = 1.0 if trellis.ahead[s] > -np.inf and last > first else 0.0, s, s + 1
        for t in range(first, last):
            for node in range(low, high):
                for k in range(n_candidates(trellis, t) if masses[node] > 0 else 0):
                    flow = masses[node] * math.exp(step(trellis, node, t, k) - trellis.ahead[node])
                    label = trellis.labels[trellis.offsets[t] + k]
                    masses[trellis.onward[node] + k] += flow
                    marginals[t, label] += flow
                    if len(counts):
                        counts[trellis.rows[node], label] += flow
            low, high = trellis.nodes[t], trellis.nodes[t + 1]
        for node in range(low, high if len(counts) else low):
            counts[trellis.rows[node], -1] += masses[node]


@kernel()
def walk_spans(chances: Array, starts: Array, offsets: Array, labels: Array, masses: Array, trellis: Trellis) -> None:
    """The probability that the labels from starts[i] on are labels[offsets[i] : offsets[i + 1]]."""
    for i in range(len(starts)):
        start, wanted = starts[i], labels[offsets[i] : offsets[i + 1]]
        for origin in range(trellis.nodes[start], trellis.nodes[start + 1]):
            candidate = (origin - trellis.nodes[start]) % n_candidates(trellis, start)
            node, mass = origin, masses[origin] * (trellis.labels[trellis.offsets[start] + candidate] == wanted[0])
            for t in range(start + 1, start + len(wanted)):
                k = 0
                while k < n_candidates(trellis, t) and trellis.labels[trellis.offsets[t] + k] != wanted[t - start]:
                    k += 1
                if mass == 0 or k == n_candidates(trellis, t):
                    mass = 0.0
                    break
                mass *= math.exp(step(trellis, node, t, k) - trellis.ahead[node])
                node = trellis.onward[node] + k
            chances[i] += mass
