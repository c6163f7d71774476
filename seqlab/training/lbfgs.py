"""Batch training by L-BFGS, and by OWL-QN where there is an L1 penalty (Andrew and Gao, 2007).

It minimises CRFsuite's objective: loss + c1 * sum(|w|) + c2 * sum(w^2), over the attribute-label pairs seen in
training and all moves.
"""

from collections.abc import Callable, Iterator

import numpy as np

from seqlab.arrays import Array
from seqlab.native.kernel import kernel
from seqlab.native.rows import row_product
from seqlab.training.problem import Step

MEMORY = 8
PERIOD = 10  # Iterations over which the relative gain is compared with `tol`.
SUFFICIENT_DECREASE = 1e-4
MOST_BACKTRACKS = 30


def lbfgs(
    objective: Callable[[], tuple[float, Array]],
    weights: Array,
    curvatures: Array,
    c1: float,
    c2: float,
    max_iter: int,
    tol: float,
) -> Iterator[Step]:
    """`curvatures` guesses at the Hessian's diagonal, to save iterations. Where it is zero, a weight stays put."""
    free = np.flatnonzero(curvatures)

    def evaluate(point: Array) -> tuple[float, Array]:
        weights[free] = point
        loss, gradient = objective()
        gradient = gradient.take(free)
        add_scaled(gradient, point, 2 * c2)
        return loss + c2 * dot(point, point) + (c1 * float(np.abs(point).sum(dtype=float)) if c1 else 0), gradient

    history = _History(1 / (2 * c2 + c1 + curvatures[free]))
    point = weights[free]
    value, gradient = evaluate(point)
    values = [value]
    for iteration in range(1, max_iter + 1):
        slope = _pseudo_gradient(gradient, point, c1) if c1 else gradient
        step = history.direction(slope)
        if c1:  # A weight leaves zero only downhill.
            step *= (step * slope < 0) | (point != 0)
        found = False
        try:
            for _ in range(MOST_BACKTRACKS):
                trial = point + step
                if c1:  # No weight crosses zero in one step.
                    trial *= trial * point >= 0
                taken = trial - point
                value, trial_gradient = evaluate(trial)
                if found := value < values[-1] + SUFFICIENT_DECREASE * min(0, dot(slope, taken)):
                    break
                step /= 2
        finally:
            if not found:  # After Ctrl-C, or when float32 can find nothing lower.
                weights[free] = point
        if found:
            history.add(taken, trial_gradient - gradient)
            point, gradient = trial, trial_gradient
            values.append(value)
        converged = not found or (iteration >= PERIOD and values[-1 - PERIOD] - value <= tol * abs(value))
        yield Step(iteration / max_iter, values[-1], converged)
        if converged:
            return


def _pseudo_gradient(gradient: Array, point: Array, c1: float) -> Array:
    """The steepest slope with the L1 term. At zero that term holds a weight until the gradient exceeds c1."""
    bound = np.float32(c1)
    return gradient + bound * np.sign(point) - (point == 0) * np.clip(gradient, -bound, bound)


class _History:
    """The latest steps and their changes of gradient, which stand in for the inverse Hessian."""

    def __init__(self, diagonal: Array) -> None:
        self.diagonal, self.scale = diagonal.astype(np.float32), 1.0
        self.pairs: list[tuple[Array, Array, float]] = []

    def add(self, step: Array, change: Array) -> None:
        if (product := dot(step, change)) > 0:
            self.pairs = [*self.pairs[1 - MEMORY :], (step, change, product)]
            self.scale = product / dot(change, change * self.diagonal)

    def direction(self, gradient: Array) -> Array:
        """The two-loop recursion."""
        direction, shares = -gradient, []
        for step, change, product in reversed(self.pairs):
            shares.append(dot(step, direction) / product)
            add_scaled(direction, change, -shares[-1])
        direction *= self.diagonal
        direction *= np.float32(self.scale if self.pairs else 1 / max(1.0, dot(direction, direction) ** 0.5))
        for step, change, product in self.pairs:
            add_scaled(direction, step, shares.pop() - dot(change, direction) / product)
        return direction


@kernel()
def dot(left: Array, right: Array) -> float:
    """Unlike BLAS, it adds in one order on any number of cores, and in float64 from block to block."""
    result = 0.0
    whole = len(left) - len(left) % 256
    rows, other = left[:whole].reshape(whole // 256, 256), right[:whole].reshape(whole // 256, 256)
    for row in range(len(rows)):
        result += row_product(rows, row, other, row)
    for k in range(whole, len(left)):
        result += left[k] * right[k]
    return result


@kernel()
def add_scaled(target: Array, source: Array, scale: float) -> None:
    for k in range(len(target)):
        target[k] += np.float32(scale) * source[k]
