"""The ways to train a linear scorer, behind one interface. Each gives the steps of its optimiser."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from seqlab.arrays import Array
from seqlab.errors import OptionError
from seqlab.training.adagrad import adagrad
from seqlab.training.allocation import curvatures
from seqlab.training.averaging import averaged_perceptron
from seqlab.training.lbfgs import lbfgs
from seqlab.training.objective import Objective
from seqlab.training.problem import Problem, Step


class Defaults(NamedTuple):
    """What suits the data, for online training."""

    epochs: int
    pace: float
    dropout: float | None  # None leaves it to AdaGrad.
    recall_margin: Callable[[], tuple[int, float]]  # the label for outside, and by how much the others must beat it


class Optimiser(Protocol):
    @property
    def online(self) -> bool:
        """Whether it updates after each sequence, and so needs all the data in one place."""

    @property
    def patience(self) -> int:
        """The passes in a row that may be clearly worse on held-out data."""

    def steps(self, problem: Problem, defaults: Defaults, max_iter: int | None) -> Iterator[Step]: ...


@dataclass(frozen=True)
class AdaGrad:
    online: ClassVar[bool] = True
    patience: ClassVar[int] = 3
    dropout: float | None
    seed: int
    stretch: float = 1.0  # It multiplies the default number of passes.
    l1: float = 0.0

    def steps(self, problem: Problem, defaults: Defaults, max_iter: int | None) -> Iterator[Step]:
        dropout = defaults.dropout if self.dropout is None else self.dropout
        epochs = max_iter or round(self.stretch * defaults.epochs)
        return adagrad(problem, epochs, dropout, self.seed, *defaults.recall_margin(), defaults.pace, self.l1)


@dataclass(frozen=True)
class Averaging:
    online: ClassVar[bool] = True
    patience: ClassVar[int] = 3
    seed: int

    def steps(self, problem: Problem, defaults: Defaults, max_iter: int | None) -> Iterator[Step]:
        return averaged_perceptron(problem, max_iter or defaults.epochs, self.seed)


@dataclass(frozen=True)
class LBFGS:
    online: ClassVar[bool] = False
    patience: ClassVar[int] = 20
    c1: float
    c2: float
    tol: float
    threads: int | None
    curvatures: Callable[[Problem], Array] = curvatures  # A guess for each weight. One of 0 keeps it at 0.

    def steps(self, problem: Problem, defaults: Defaults, max_iter: int | None) -> Iterator[Step]:
        objective, guesses = Objective(problem, self.threads), self.curvatures(problem)
        return lbfgs(objective, problem.parameters.flat, guesses, self.c1, self.c2, max_iter or 500, self.tol)


class LikelihoodOptions(Protocol):
    algorithm: str | None
    dropout: float | None
    c1: float | None
    c2: float | None
    tol: float
    seed: int
    threads: int | None


def likelihood_optimiser(options: LikelihoodOptions) -> Optimiser:
    """AdaGrad, unless L-BFGS or one of its penalties is asked for."""
    is_penalised = options.c1 is not None or options.c2 is not None
    if options.algorithm == "adagrad" and is_penalised:
        raise OptionError("c1 and c2 belong to algorithm='lbfgs'. AdaGrad is regularised by dropout.")
    if options.algorithm != "lbfgs" and not is_penalised:
        return AdaGrad(options.dropout, options.seed)
    c1, c2 = float(options.c1 or 0), float(1 if options.c2 is None else options.c2)
    return LBFGS(c1, c2, options.tol, options.threads)
