"""What all five models share: hmmlearn's methods, as questions to a lattice. A model gives its emissions."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from seqlab.arrays import Array, bounds_from, chunks
from seqlab.errors import DataError, NotFittedError, OptionError
from seqlab.lattice import inference
from seqlab.lattice.chain import Chain, Lattice
from seqlab.lattice.forward_backward import Posterior
from seqlab.lattice.viterbi import viterbi
from seqlab.models.estimator import estimator_tags
from seqlab.models.hmm.evidence import BATCH
from seqlab.native.kernel import kernel
from seqlab.native.simd import padded
from seqlab.options import check_count, options_of, set_options, with_options
from seqlab.scorers.emissions.base import log

# hmmlearn's hooks for subclasses, which this layer would never call.
_HOOKS = {"_init", "_check", "_do_mstep", "_do_estep", "_compute_likelihood", "_compute_log_likelihood"}
_HOOKS |= {"_accumulate_sufficient_statistics", "_initialize_sufficient_statistics", "_generate_sample_from_state"}
SHARED_PARAMETERS = """n_components : int, default 1
    The number of states.
startprob_prior, transmat_prior : float or array_like, default 1
    The Dirichlet priors of the first state and of the moves.
algorithm : {"viterbi", "map"}, default "viterbi"
    For `decode` and `predict`: the best path, or the likeliest state at each position.
random_state : int or numpy.random.RandomState, optional
    For the start of `fit`, and for `sample`. The same seed gives other numbers than in hmmlearn.
n_iter : int, default 10
    The most iterations.
tol : float, default 0.01
    Training stops when the log-likelihood gains less.
verbose : bool, default False
    Whether to print each iteration's log-likelihood.
params, init_params : str
    A letter for each parameter that `fit` updates, and for each that it first sets. All of them by default.
implementation : {"log", "scaling"}, default "log"
    Both give the same here: scaled sums, and logs wherever those would underflow.
"""


@dataclass
class ConvergenceMonitor:
    tol: float
    n_iter: int
    verbose: bool
    history: deque[float] = field(default_factory=deque)
    iter: int = 0

    def report(self, log_prob: float) -> None:
        if self.verbose:
            gain = log_prob - self.history[-1] if self.history else np.nan
            print(f"{self.iter + 1:>10d} {log_prob:>16.8f} {gain:>+16.8f}", file=sys.stderr)
        self.history.append(log_prob)
        self.iter += 1

    @property
    def converged(self) -> bool:
        return self.iter == self.n_iter or (len(self.history) > 1 and self.history[-1] - self.history[-2] < self.tol)


class _Batch(NamedTuple):
    observations: Any
    bounds: Array


class BaseHMM:
    _letters: ClassVar[dict[str, str]]  # The attribute that each letter of `params` stands for, after s and t.

    n_components: int
    startprob_prior: Any
    transmat_prior: Any
    algorithm: str
    random_state: Any
    n_iter: int
    tol: float
    verbose: bool
    params: str
    init_params: str
    implementation: str
    startprob_: Array
    transmat_: Array
    n_features: Any

    def __init_subclass__(cls) -> None:
        if hooks := _HOOKS & vars(cls).keys():
            raise OptionError(
                f"{cls.__name__} overrides {min(hooks)}, which seqlab would not call. See seqlab.emissions."
            )
        cls.__doc__ = cls.__doc__ and cls.__doc__.replace(
            "Parameters\n----------\n", f"Parameters\n----------\n{SHARED_PARAMETERS}"
        )

    def __post_init__(self) -> None:
        self.monitor_ = ConvergenceMonitor(self.tol, self.n_iter, self.verbose)

    def fit(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Self:
        """Run Baum-Welch.

        Parameters
        ----------
        X : array_like of shape (n_samples, n_features)
            The sequences, end to end.
        lengths : array_like of int, optional
            Their lengths. By default X is one sequence.
        """
        rows, random = _as_rows(X), _generator(self.random_state)
        check_count("n_components", self.n_components, 5000)
        attributes = {"s": "startprob_", "t": "transmat_"} | self._letters
        new = {letter for letter, name in attributes.items() if letter in self.init_params or not hasattr(self, name)}
        if "s" in new:
            self.startprob_ = np.full(self.n_components, 1 / self.n_components)
        if "t" in new:
            self.transmat_ = (
                random.dirichlet(np.full(self.n_components, 10), self.n_components) + np.eye(self.n_components)
            ) / 2
        self._start_emissions(rows, new, random)
        self._check_parameters()
        batches = list(self._batches(rows, lengths))
        if type(self.monitor_) is not ConvergenceMonitor:  # A user's own, as from hmmlearn.base.
            self.monitor_._reset()  # type: ignore[attr-defined]
        else:
            self.monitor_ = ConvergenceMonitor(self.tol, self.n_iter, self.verbose)
        for _ in range(self.n_iter):
            self.monitor_.report(self._iterate(batches))
            if self.monitor_.converged:
                break
        return self

    def _iterate(self, batches: list[_Batch]) -> float:
        log_total, totals, n = 0.0, list[Array](), self.n_components
        for batch, lattice in zip(batches, self._lattices(batches), strict=True):
            log_totals, shares, moves = inference.posterior(lattice, count_moves=True)
            inference.require_paths(log_totals)
            counts = [moves, *self._count(batch.observations, shares)]
            log_total, totals = log_total + log_totals.sum(), list(map(np.add, totals, counts)) if totals else counts
        if "s" in self.params:
            self.startprob_ = likeliest(totals[0][n, :n], self.startprob_prior, self.startprob_)
        if "t" in self.params:
            self.transmat_ = likeliest(totals[0][:n, :n], self.transmat_prior, self.transmat_)
        self._update(*totals[1:])
        return float(log_total)

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The log-likelihood.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        """
        return float(sum(inference.posterior(lattice).log_totals.sum() for lattice in self._given(X, lengths)))

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Array]:
        """The log-likelihood, and the probability of each state at each position.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        """
        results: list[Posterior] = list(map(inference.posterior, self._given(X, lengths)))
        chances = np.concatenate([each.marginals[:, : self.n_components] for each in results])
        return float(sum(each.log_totals.sum() for each in results)), chances

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """The probability of each state at each position.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        """
        return np.concatenate(list(map(inference.marginals, self._given(X, lengths))))

    def decode(
        self, X: ArrayLike, lengths: ArrayLike | None = None, algorithm: str | None = None
    ) -> tuple[float, Array]:
        """The log probability of the best path, and that path. With "map", the first is the sum of the states' chances.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        algorithm : {"viterbi", "map"}, optional
            By default the model's own.
        """
        if (algorithm := algorithm or self.algorithm) not in ("viterbi", "map"):
            raise OptionError(f"algorithm is {algorithm!r}. Choose from viterbi, map.")
        if algorithm == "map":
            chances = self.predict_proba(X, lengths)
            return float(chances.max(axis=1).sum()), chances.argmax(axis=1)
        paths = list(map(viterbi, self._given(X, lengths)))
        return float(sum(each.scores.sum() for each in paths)), np.concatenate(
            [each.labels for each in paths], dtype=int
        )

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Array:
        """The states that `decode` gives.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        """
        return self.decode(X, lengths)[1]

    def sample(self, n_samples: int = 1, random_state: Any = None, currstate: int | None = None) -> tuple[Array, Array]:
        """Draw one sequence, and its states.

        Parameters
        ----------
        n_samples : int, default 1
            Its length.
        random_state : int or numpy.random.RandomState, optional
            By default the model's own.
        currstate : int, optional
            Its first state.
        """
        self._check_parameters()
        check_count("n_samples", n_samples, 10**9)
        random = _generator(self.random_state if random_state is None else random_state)
        states = np.empty(n_samples, np.int64)
        states[0] = (
            random.choice(self.n_components, p=self.startprob_ / self.startprob_.sum())
            if currstate is None
            else currstate
        )
        check_count("currstate", states[0], self.n_components - 1, least=0)
        _walk(states, self.transmat_.cumsum(axis=1), random.random(n_samples))
        return self._draw(states, random), states

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion. Lower is better.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        """
        return -2 * self.score(X, lengths) + 2 * (self.n_components**2 - 1 + self._n_emission_parameters())

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion. Lower is better.

        Parameters
        ----------
        X, lengths
            As for `fit`.
        """
        return -2 * self.score(X, lengths) + np.log(np.shape(X)[0]) * (
            self.n_components**2 - 1 + self._n_emission_parameters()
        )

    def get_stationary_distribution(self) -> Array:
        """The share of time that the chain spends in each state in the long run."""
        values, vectors = np.linalg.eig(np.transpose(self.transmat_))
        shares = vectors[:, values.real.argmax()].real
        return shares / shares.sum()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, as scikit-learn asks for them.

        Parameters
        ----------
        deep : bool
            It makes no difference here.
        """
        return options_of(self, False)

    def set_params(self, **options: Any) -> Self:
        """Change options, and return the model.

        Parameters
        ----------
        **options
            Any that the class takes.
        """
        set_options(self, options)
        return self

    def __sklearn_tags__(self) -> Any:
        return estimator_tags()

    def __repr__(self) -> str:
        return with_options(self)

    def _check_parameters(self) -> None:
        if lacking := [
            name for name in ("startprob_", "transmat_", *self._letters.values()) if not hasattr(self, name)
        ]:
            raise NotFittedError(f"This {type(self).__name__} has no {lacking[0]}. Call fit, or set it.")
        if self.implementation not in ("log", "scaling"):
            raise OptionError(f"implementation is {self.implementation!r}. Choose from log, scaling.")
        self._check_array("startprob_", self.n_components, are_chances=True)
        self._check_array("transmat_", self.n_components, self.n_components, are_chances=True)
        self._check_emissions()

    def _check_array(self, name: str, *shape: int | None, are_chances: bool = False) -> Array:
        """The attribute becomes an array of floats. None is any length."""
        setattr(self, name, array := np.asarray(getattr(self, name), float))
        if array.ndim != len(shape) or any(
            wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
        ):
            raise OptionError(f"{name} must have the shape {shape}, not {array.shape}.".replace("None", "n_features"))
        if not np.isfinite(array).all() or (
            are_chances and (array.min() < 0 or np.abs(array.sum(axis=-1) - 1).max() > 1.001e-5)
        ):
            raise OptionError(f"{name} must be finite{', with rows of probabilities that sum to 1' * are_chances}.")
        return array

    def _check_width(self, rows: Array, width: int) -> None:
        if rows.shape[1] != width:
            raise DataError(f"X has {rows.shape[1]} features, but this model takes {width}.")

    def _given(self, X: ArrayLike, lengths: ArrayLike | None) -> Iterator[Lattice]:
        self._check_parameters()
        return self._lattices(self._batches(_as_rows(X), lengths))

    def _batches(self, rows: Array, lengths: ArrayLike | None) -> Iterator[_Batch]:
        sizes = np.array([len(rows)] if lengths is None else lengths)
        if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or sizes.min() < 0 or sizes.sum() != len(rows):
            raise DataError(f"lengths must be whole numbers that add up to the {len(rows):,} rows of X.")
        bounds = bounds_from(sizes[sizes > 0])
        for part in chunks(bounds, max(1000, BATCH // padded(self.n_components))):
            own = bounds[part.start : part.stop + 1]
            yield _Batch(self._encode(rows[own[0] : own[-1]]), own - own[0])

    def _lattices(self, batches: Iterator[_Batch] | list[_Batch]) -> Iterator[Lattice]:
        moves = np.ones((self.n_components + 2, self.n_components))
        moves[:-2], moves[-2] = self.transmat_, self.startprob_
        chain, score = Chain(log(moves * (moves > 1e-150))), self._scorer()  # Less would force the slow way of summing.
        return (Lattice(score(observations), bounds, chain) for observations, bounds in batches)

    def _start_emissions(self, rows: Array, letters: set[str], random: np.random.Generator) -> None:
        raise NotImplementedError

    def _check_emissions(self) -> None:
        raise NotImplementedError

    def _encode(self, rows: Array) -> Any:
        raise NotImplementedError

    def _scorer(self) -> Callable[[Any], Array]:
        """From encoded observations to padded rows of log densities."""
        raise NotImplementedError

    def _count(self, observations: Any, shares: Array) -> list[Array]:
        """The sums that `_update` needs, from each state's padded shares."""
        raise NotImplementedError

    _update: Callable[..., None]

    def _draw(self, states: Array, random: np.random.Generator) -> Array:
        raise NotImplementedError

    def _n_emission_parameters(self) -> int:
        raise NotImplementedError


def likeliest(counts: Array, prior: Any, earlier: Array, keeps_zeros: bool = True) -> Array:
    """The mode of the Dirichlet posterior. A row with nothing to go on stays as it was."""
    is_flat = type(prior) is float and prior == 1
    weights = counts if is_flat else np.maximum(counts + np.subtract(prior, 1), 0) * ((earlier > 0) | (not keeps_zeros))
    totals = weights.sum(axis=-1, keepdims=True)
    return weights / totals if totals.all() else np.divide(weights, totals, out=earlier.copy(), where=totals > 0)


def _as_rows(X: ArrayLike) -> Array:
    rows = np.asarray(X)
    rows = rows.astype(float) if rows.dtype == object else rows
    if rows.ndim != 2 or not rows.size or rows.dtype.kind not in "biuf":
        raise DataError(f"X must be numbers of shape (n_samples, n_features), not {rows.shape}. Try X.reshape(-1, 1).")
    if rows.dtype.kind == "f" and not np.isfinite(rows.sum(dtype=float)):
        raise DataError("X has NaN or infinity. seqlab.HMM takes NaN as a missing value.")
    return rows


def _generator(state: Any) -> np.random.Generator:
    """With no seed it follows `numpy.random.seed`, as hmmlearn does."""
    is_legacy = state is None or state is np.random or isinstance(state, np.random.RandomState)
    return np.random.default_rng((state or np.random).randint(2**31) if is_legacy else state)


@kernel(microseconds=3)
def _walk(states: Array, limits: Array, uniforms: Array) -> None:
    for t in range(1, len(states)):
        row, state = limits[states[t - 1]], 0
        while row[state] <= uniforms[t] * row[-1]:
            state += 1
        states[t] = state
