"""Models whose scores are sums of learned weights. They differ only in their loss and how they are normalised."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from seqlab.arrays import Array
from seqlab.corpus import Corpus
from seqlab.errors import OptionError
from seqlab.features.attributes import Attributes, Features
from seqlab.features.choice import are_characters, choose_features
from seqlab.features.templated import TemplateFeatures
from seqlab.lattice.chain import Chain, Lattice, pad
from seqlab.lattice.viterbi import viterbi
from seqlab.models.inputs import Labelled, as_held_out, as_labelled, encode_targets
from seqlab.models.options import choice, number
from seqlab.models.probabilities import ProbabilisticModel
from seqlab.models.scorer import Scorer
from seqlab.state import State
from seqlab.training.adagrad import adagrad, default_epochs
from seqlab.training.allocation import Earlier, allocate, curvatures
from seqlab.training.lbfgs import lbfgs
from seqlab.training.objective import Objective
from seqlab.training.problem import Loss, Problem, Step, Targets
from seqlab.training.supervision import Record, supervise
from seqlab.training.weights import Parameters

SLIM_ABOVE = 2**19  # Weights. Smaller models are left as they are.


@dataclass(eq=False, repr=False, kw_only=True)
class LinearModel(ProbabilisticModel):
    loss: ClassVar[Loss]
    normalise: ClassVar[Callable[[Lattice], Lattice] | None] = None

    templates: str | Sequence[str] | None = None
    algorithm: str | None = choice(None, "adagrad", "lbfgs")
    max_iter: int | None = number(None, 1, whole=True)
    dropout: float | None = number(None, 0, 1)
    c1: float | None = number(None, 0)
    c2: float | None = number(None, 0)
    tol: float = number(1e-5, 0)
    patience: int | None = number(None, 1, whole=True)
    warm_start: bool = False

    def fit(
        self,
        sequences: Iterable[Any],
        labels: Iterable[Sequence[str]],
        sample_weight: Iterable[float] | None = None,
        dev: tuple[Iterable[Any], Iterable[Sequence[str]]] | Corpus | None = None,
    ) -> Self:
        """Learn from labelled sequences. `dev` is (sequences, labels) or a Corpus to stop early on.

        After Ctrl-C the model holds what it had learned so far.
        """
        self._check_options()
        data, held_out = as_labelled(sequences, labels, sample_weight), as_held_out(dev)
        warm = self.warm_start and hasattr(self, "classes_")
        classes, targets = encode_targets(data, self.classes_ if warm else [])
        features = self.features_ if warm else choose_features(data.sequences, self.templates)
        takes_strings = self.takes_strings if warm else are_characters(data.sequences)
        self.fit_encoded(features, data.sequences, targets, classes, takes_strings, held_out, warm)
        return self

    def fit_encoded(
        self,
        features: Features,
        sequences: Any,
        targets: Targets,
        classes: list[Any],
        takes_strings: bool = False,
        dev: Labelled | None = None,
        warm: bool = False,
    ) -> None:
        """The rest of `fit`, once the input is checked and the labels are numbers."""
        online = self._is_online()
        features, attributes, moved = features.learn(sequences, targets.labels)
        earlier = Earlier(self._scorer.parameters, moved) if warm else None
        parameters = allocate(attributes, targets, features.size, len(classes), online, earlier)
        grammar = pad(np.zeros((len(classes) + 2, len(classes)), np.float32))
        problem = Problem(type(self).loss, attributes, targets, grammar, parameters)
        dev_score = self._dev_scorer(problem, features.extract(dev.sequences), dev, classes) if dev else None
        steps, history = self._steps(problem, online), list[Record]()
        first = next(steps)  # Until it has learned something, the model stays as it was.
        try:
            patience = self.patience or (3 if online else 20)
            supervise(chain([first], steps), parameters.flat, history, dev_score, patience, self.verbose)
        finally:
            if online and isinstance(features, TemplateFeatures) and len(parameters.flat) > SLIM_ABOVE:
                features, parameters = _slimmed(features, problem)
            self._set_classes(
                classes, takes_strings, {"sequences": len(targets.weights), "tokens": len(targets.labels)}
            )
            self._install(Scorer(features, parameters), history)

    def _is_online(self) -> bool:
        penalised = self.c1 is not None or self.c2 is not None
        if self.algorithm == "adagrad" and penalised:
            raise OptionError("c1 and c2 belong to algorithm='lbfgs'. AdaGrad is regularised by dropout.")
        return self.algorithm != "lbfgs" and not penalised

    def _steps(self, problem: Problem, online: bool) -> Iterator[Step]:
        if online:
            epochs = self.max_iter or default_epochs(len(problem.targets.labels))
            return adagrad(problem, epochs, self.dropout, self.seed)
        penalties = float(self.c1 or 0), float(1 if self.c2 is None else self.c2)
        objective, guesses = Objective(problem, self.threads), curvatures(problem)
        return lbfgs(objective, problem.parameters.flat, guesses, *penalties, self.max_iter or 500, self.tol)

    def _dev_scorer(
        self, problem: Problem, attributes: Attributes, dev: Labelled, classes: list[Any]
    ) -> Callable[[], float]:
        gold = encode_targets(dev, classes)[1].labels

        def accuracy() -> float:
            moves = Chain(problem.parameters.weights.moves + problem.grammar)
            lattice = self._normalised(Lattice(problem.parameters.scores(attributes), attributes.bounds, moves))
            return float(np.sum(viterbi(lattice).labels == gold) / max(1, np.sum(gold >= 0)))

        return accuracy

    def _install(self, scorer: Scorer, history: list[Record]) -> None:
        self._scorer, self.features_, self.history_ = scorer, scorer.features, history
        self.chain_ = Chain(scorer.parameters.weights.moves)
        scorer.fold()

    def lattice(self, sequences: Any, exact: bool = False) -> Lattice:
        return self._normalised(Lattice(*self._scorer.scores(sequences), self.chain_))

    def _normalised(self, lattice: Lattice) -> Lattice:
        normalise = type(self).normalise
        return normalise(lattice) if normalise else lattice

    def _predict_one(self, tokens: Any) -> list[Any]:
        path = None if type(self).normalise else self._scorer.best_path(tokens, self.chain_)
        return super()._predict_one(tokens) if path is None else self._class_array.take(path).tolist()

    def strongest_features(self, n: int = 10) -> dict[Any, list[tuple[str, float]]]:
        self._require_fitted()
        return dict(zip(self.classes_, self._scorer.strongest(n, self.classes_), strict=True))

    def evidence(self, tokens: Any) -> list[list[tuple[str, Array]]]:
        return self._scorer.evidence(tokens, self.classes_)

    @property
    def templates_(self) -> list[str]:
        """The templates in use, whether given or chosen by `fit`."""
        features = self.features_
        return list(map(str, features.templates)) if isinstance(features, TemplateFeatures) else []

    def state(self) -> State:
        return super().state() | self._scorer.state() | {"history": self.history_}

    @classmethod
    def restore(cls, state: State) -> Self:
        model = super().restore(state)
        model._install(Scorer.restore(state, len(model.classes_)), list(state["history"]))
        return model


def _slimmed(features: TemplateFeatures, problem: Problem) -> tuple[TemplateFeatures, Parameters]:
    """Online training leaves noise in the weights of rare attributes. Without it a model is several times smaller."""
    parameters = problem.parameters
    parameters.round_off(rare=problem.attribute_totals()[0] < 100)
    if len(parameters.layout.places):
        return features, parameters
    features, kept = features.pruned(np.asarray(parameters.weights.dense.any(axis=1)))
    return features, parameters.only(kept)
