"""Models whose scores are sums of learned weights. They differ only in their loss and how they are normalised."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from seqlab.arrays import Array, split
from seqlab.corpus import Corpus
from seqlab.features.attributes import Features
from seqlab.features.choice import are_characters, choose_features, enrich, vocabulary_of
from seqlab.features.residues import ResidueFeatures
from seqlab.features.templated import TemplateFeatures
from seqlab.lattice.chain import Chain, Lattice
from seqlab.lattice.inference import best_paths, least_risk_paths
from seqlab.models.grammar import banned_moves, unseen_moves
from seqlab.models.inputs import Labelled, as_held_out, as_labelled, encode_targets
from seqlab.models.options import number
from seqlab.models.probabilities import ProbabilisticModel
from seqlab.models.scorer import Scorer
from seqlab.models.span_training import SPAN_DROPOUT, recall_margin, with_scheme
from seqlab.spans import Scheme, span_matches
from seqlab.state import State
from seqlab.training.adagrad import RESIDUE_PACE, adagrad, default_epochs, residue_epochs
from seqlab.training.allocation import Earlier, allocate
from seqlab.training.problem import Loss, Problem, Step, Targets
from seqlab.training.supervision import Record, supervise
from seqlab.training.weights import Parameters

SLIM_ABOVE = 2**19  # Weights. Smaller models are left as they are.


class Setting(NamedTuple):
    """What an optimiser's defaults depend on."""

    sequences: Any
    classes: list[Any]
    scheme: Scheme | None
    residues: str | None


@dataclass(eq=False, repr=False, kw_only=True)
class LinearModel(ProbabilisticModel):
    loss: ClassVar[Loss]
    normalise: ClassVar[Callable[[Lattice], Lattice] | None] = None

    templates: str | Sequence[str] | None = None
    word_lists: Mapping[str, Iterable[str]] | None = None
    word_vectors: Mapping[str, Sequence[float]] | None = None
    max_iter: int | None = number(None, 1, whole=True)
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
        scheme = self.scheme_ if warm else None
        if scheme or not warm:
            data, scheme = with_scheme(data, self.scheme, scheme)
        classes, targets = encode_targets(data, self.classes_ if warm else [])
        features = self.features_ if warm else self._new_features(data.sequences, scheme)
        takes_strings = self.takes_strings if warm else are_characters(data.sequences)
        self.fit_encoded(features, data.sequences, targets, classes, takes_strings, held_out, warm, scheme)
        return self

    def _new_features(self, sequences: list[Any], scheme: Scheme | None) -> Features:
        return enrich(
            choose_features(sequences, self.templates, spans=bool(scheme)), self.word_lists, self.word_vectors
        )

    def fit_encoded(
        self,
        features: Features,
        sequences: Any,
        targets: Targets,
        classes: list[Any],
        takes_strings: bool = False,
        dev: Labelled | None = None,
        warm: bool = False,
        scheme: Scheme | None = None,
    ) -> None:
        """The rest of `fit`, once the input is checked and the labels are numbers."""
        online = self._online
        features, attributes, moved = features.learn(sequences, targets.labels)
        earlier = Earlier(self.scorer_.parameters, moved) if warm else None
        parameters = allocate(attributes, targets, features.size, len(classes), self._all_pairs, earlier)
        residues = features.alphabet if isinstance(features, ResidueFeatures) else None
        forbidden = self.forbidden
        if forbidden is None and residues == "protein":  # Posterior decoding heeds no move's weight, only a ban.
            forbidden = unseen_moves(targets.labels, attributes.bounds, classes)
        free = Chain(np.zeros((len(classes) + 2, len(classes)), np.float32))
        grammar = free.without(banned_moves(scheme, classes, forbidden)).moves
        problem = Problem(type(self).loss, attributes, targets, grammar, parameters, self.chained)
        dev_score = self._dev_scorer(problem, features, dev, classes, scheme) if dev else None
        steps = self._steps(problem, Setting(sequences, classes, scheme, residues))
        history: list[Record] = []
        first = next(steps)  # Until it has learned something, the model stays as it was.
        try:
            patience = self.patience or (3 if online else 20)
            supervise(chain([first], steps), parameters.flat, history, dev_score, patience, self.verbose)
        finally:
            if online and isinstance(features, TemplateFeatures) and len(parameters.flat) > SLIM_ABOVE:
                features, parameters = _slimmed(features, problem)
            self._set_classes(classes, takes_strings, targets.sizes, residues)
            self.scheme_ = scheme
            self._install(Scorer(features, parameters), history, forbidden)

    @property
    def _online(self) -> bool:
        return True

    @property
    def _all_pairs(self) -> bool:
        """Whether there are weights for attributes and labels that training never sees together."""
        return self._online

    def _steps(self, problem: Problem, setting: Setting) -> Iterator[Step]:
        raise NotImplementedError

    def _epochs(self, problem: Problem, setting: Setting) -> int:
        return self.max_iter or (residue_epochs if setting.residues else default_epochs)(len(problem.targets.labels))

    def _by_adagrad(self, problem: Problem, setting: Setting, dropout: float | None) -> Iterator[Step]:
        epochs, (sequences, classes, scheme, residues) = self._epochs(problem, setting), setting
        if residues:
            return adagrad(problem, epochs, dropout or 0.0, self.seed, pace=RESIDUE_PACE[residues])
        margin = recall_margin(scheme, sequences, problem.targets.labels, classes)
        return adagrad(problem, epochs, SPAN_DROPOUT if scheme and dropout is None else dropout, self.seed, *margin)

    def _dev_scorer(
        self, problem: Problem, features: Features, dev: Labelled, classes: list[Any], scheme: Scheme | None
    ) -> Callable[[], float]:
        gold, attributes = encode_targets(dev, classes)[1].labels, features.extract(dev.sequences)
        by_risk = self.probabilistic and getattr(features, "alphabet", None) == "protein"
        decode = least_risk_paths if by_risk else best_paths

        def score() -> float:
            """Span F1, or else accuracy."""
            moves = Chain(problem.parameters.weights.moves + problem.grammar)
            lattice = self._normalised(Lattice(problem.parameters.scores(attributes), attributes.bounds, moves))
            labels = decode(lattice)
            if scheme:
                paths = split(np.array(classes, object)[labels].tolist(), attributes.bounds)
                return span_matches(map(scheme.spans, dev.labels), map(scheme.spans, paths)).f1
            return float(np.sum(labels == gold) / max(1, np.sum(gold >= 0)))

        return score

    def _install(self, scorer: Scorer, history: list[Record], forbidden: Sequence[Any] | None) -> None:
        self.scorer_, self.features_, self.history_ = scorer, scorer.features, history
        self.forbidden_ = list(map(tuple, forbidden or ()))
        banned = banned_moves(self.scheme_, self.classes_, self.forbidden_)
        self.chain_ = Chain(scorer.parameters.weights.moves).without(banned)
        scorer.fold()

    def lattice(self, sequences: Any, exact: bool = False) -> Lattice:
        return self._normalised(Lattice(*self.scorer_.scores(sequences), self.chain_))

    def _normalised(self, lattice: Lattice) -> Lattice:
        normalise = type(self).normalise
        return normalise(lattice) if normalise else lattice

    def predict_one(self, tokens: Any) -> list[Any]:
        path = None if type(self).normalise else self.scorer_.best_path(tokens, self.chain_)
        return super().predict_one(tokens) if path is None else self._class_array.take(path).tolist()

    def strongest_features(self, n: int = 10) -> dict[Any, list[tuple[str, float]]]:
        self._require_fitted()
        return dict(zip(self.classes_, self.scorer_.strongest(n, self.classes_), strict=True))

    def evidence(self, tokens: Any) -> list[list[tuple[str, Array]]]:
        return self.scorer_.evidence(tokens, self.classes_)

    @property
    def vocabulary_(self) -> list[str] | None:
        return vocabulary_of(self.features_)

    @property
    def templates_(self) -> list[str]:
        """The templates in use, whether given or chosen by `fit`."""
        features = getattr(self.features_, "templated", self.features_)
        return list(map(str, features.templates)) if isinstance(features, TemplateFeatures) else []

    def state(self) -> State:
        state = super().state()
        state["options"] |= {"word_lists": None, "word_vectors": None}  # The features hold them.
        return state | self.scorer_.state() | {"history": self.history_, "forbidden": self.forbidden_}

    @classmethod
    def restore(cls, state: State) -> Self:
        model = super().restore(state)
        model._install(Scorer.restore(state, len(model.classes_)), list(state["history"]), state.get("forbidden"))
        return model


def _slimmed(features: TemplateFeatures, problem: Problem) -> tuple[TemplateFeatures, Parameters]:
    """Online training leaves noise in the weights of rare attributes. Without it a model is several times smaller."""
    parameters = problem.parameters
    parameters.round_off(rare=problem.attribute_totals()[0] < 100)
    if len(parameters.layout.places):
        return features, parameters
    features, kept = features.pruned(np.asarray(parameters.weights.dense.any(axis=1)))
    return features, parameters.only(kept)
