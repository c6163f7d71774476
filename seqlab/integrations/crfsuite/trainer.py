"""python-crfsuite's `Trainer`."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from seqlab import taggers
from seqlab.arrays import Array
from seqlab.errors import OptionError
from seqlab.features.attributes import Features
from seqlab.features.dicts import DictFeatures
from seqlab.io.files import PathLike, check_output
from seqlab.models.inputs import as_matched
from seqlab.state import State
from seqlab.training.allocation import feature_totals
from seqlab.training.problem import Problem

DEFAULTS: dict[str, Any] = {
    "c1": 0.0,
    "c2": 1.0,
    "max_iterations": 2**31 - 1,
    "delta": 1e-5,
    "feature.minfreq": 0.0,
    "feature.possible_states": False,
    "feature.possible_transitions": False,
}
# These steer CRFsuite's own optimiser, which is not the one here. Only their defaults can be accepted.
FIXED = {"period": 10, "epsilon": 1e-5, "num_memories": 6, "linesearch": "MoreThuente", "max_linesearch": 20}


@dataclass(eq=False, repr=False, kw_only=True)
class _CRF(taggers.CRF):
    """With CRFsuite's choice of which weights exist."""

    least_frequency: float = 0.0
    all_states: bool = False
    all_moves: bool = False

    @property
    def _all_pairs(self) -> bool:
        return self.all_states

    def _new_features(self, sequences: list[Any], scheme: Any) -> Features:
        return DictFeatures()

    def _curvatures(self, problem: Problem) -> Array:
        flat, layout = super()._curvatures(problem), problem.parameters.layout
        frequencies = feature_totals(problem, 1)
        moves, counted = layout.view(flat).moves, layout.view(frequencies).moves
        counted[:-2] -= 1  # Each possible move was given a start of 1.
        if self.all_states:
            flat[moves.size :] = np.maximum(flat[moves.size :], 0.01)
            layout.view(flat).dense[0] = layout.view(flat).dense[:, layout.n_labels :] = 0
        if not self.all_moves:
            moves[counted <= 0] = 0
        if self.least_frequency > 0:
            flat[frequencies < self.least_frequency] = 0
        return flat

    def state(self) -> State:
        state = super().state()
        return state | {"options": {name: state["options"][name] for name in ("c1", "c2", "max_iter", "tol", "scheme")}}


class Trainer:
    def __init__(
        self, algorithm: str | None = None, params: dict[str, Any] | None = None, verbose: bool = True
    ) -> None:
        self.verbose = verbose
        self.select(algorithm or "lbfgs")
        self._params = DEFAULTS | FIXED
        self.set_params(params or {})
        self.clear()

    def select(self, algorithm: str, type: str = "crf1d") -> None:
        if (algorithm.lower(), type) != ("lbfgs", "crf1d"):
            raise OptionError(
                f"Only CRFsuite's lbfgs is offered, not {algorithm!r}. For online training use seqlab.CRF()."
            )

    def params(self) -> list[str]:
        return list(self._params)

    def get_params(self) -> dict[str, Any]:
        return dict(self._params)

    def get(self, name: str) -> Any:
        if name not in self._params:
            raise OptionError(f"There is no parameter {name!r}. Choose from {', '.join(DEFAULTS)}.")
        return self._params[name]

    def set(self, name: str, value: Any) -> None:
        kind = type(self.get(name))
        value = kind(value if kind is str else float(value))
        if name in FIXED and value != FIXED[name]:
            raise OptionError(
                f"{name} steers CRFsuite's optimiser, and cannot be honoured here. Use delta or max_iterations."
            )
        self._params[name] = value

    def set_params(self, params: dict[str, Any]) -> None:
        for name, value in params.items():
            self.set(name, value)

    def clear(self) -> None:
        self._data: list[tuple[list[Any], list[str], int]] = []

    def append(self, xseq: Iterable[Any], yseq: Iterable[str], group: int = 0) -> None:
        [tokens], [labels] = as_matched([xseq], [yseq])
        # Copies, as callers may reuse their lists and dicts for the next sequence.
        self._data.append(
            ([token.copy() if isinstance(token, dict | list) else token for token in tokens], list(labels), group)
        )

    def train(self, model: PathLike, holdout: int = -1) -> None:
        """Write a seqlab model file, which `Tagger` opens. The group `holdout` is left out."""
        check_output(model)
        used = [(tokens, labels) for tokens, labels, group in self._data if group != holdout]
        self.fitted([tokens for tokens, _ in used], [labels for _, labels in used]).save(model)

    def fitted(self, sequences: Iterable[Any], labels: Iterable[Any]) -> taggers.CRF:
        get = self.get
        crf = _CRF(c1=get("c1"), c2=get("c2"), max_iter=get("max_iterations"), tol=get("delta"), scheme="none")
        crf.set_params(all_states=get("feature.possible_states"), all_moves=get("feature.possible_transitions"))
        crf.set_params(least_frequency=get("feature.minfreq"), verbose=bool(self.verbose)).fit(sequences, labels)
        iterations = [{"num": record["iteration"], "loss": record["objective"]} for record in crf.history_]
        self.logparser = SimpleNamespace(iterations=iterations, last_iteration=iterations[-1])
        return crf
