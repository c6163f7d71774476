"""How a linear model is trained and saved. The models differ only in their loss, optimiser and normalisation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import ClassVar, Self

from seqlab.arrays import Array
from seqlab.data.corpus import Corpus, Label, Sequences, Tokens
from seqlab.data.shards import Shards
from seqlab.data.spans import Scheme
from seqlab.decoding.grammar import banned_moves, unseen_moves
from seqlab.decoding.head import Head, Output
from seqlab.features.attributes import Features
from seqlab.features.choice import choose_features, enrich
from seqlab.features.residues import ResidueFeatures
from seqlab.lattice.chain import Chain, Lattice
from seqlab.models.inputs import as_held_out
from seqlab.models.linear.defaults import online_defaults
from seqlab.models.linear.held_out import HeldOut
from seqlab.models.tagger import Tagger
from seqlab.models.training_data import TrainingData
from seqlab.options import check_options, model_class, number, option
from seqlab.profiles import PROFILES, Profile
from seqlab.scorers.base import FeatureScorer, Learning
from seqlab.scorers.linear.learning import LinearLearning
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.scorers.linear.shared import SharedScorer
from seqlab.state import State
from seqlab.training.optimisers import Optimiser
from seqlab.training.passes import EarlyStopping, Record, run_passes
from seqlab.training.problem import Loss
from seqlab.training.sharing import Sharing

Predict = Callable[[list[Tokens]], list[list[Label]]]


@model_class
class LinearModel(Tagger):
    _loss: ClassVar[Loss]
    _normalise: ClassVar[Callable[[Lattice], Lattice] | None] = None

    templates: str | Sequence[str] | None = option(
        None, "Feature templates or presets. Default: those that suit the data."
    )
    word_lists: Mapping[str, Iterable[str]] | None = option(None, 'Phrases by their kind, as in {"city": ["Oslo"]}.')
    word_vectors: Mapping[str, Sequence[float]] | None = option(None, "A vector for each word, as from GloVe.")
    max_iter: int | None = number(
        None, 1, whole=True, help="The most passes. Default: by the data's size; 500 for L-BFGS."
    )
    patience: int | None = number(
        None,
        1,
        whole=True,
        help="With dev data, stop after so many passes with no gain. Default: only on a clear loss.",
    )
    warm_start: bool = option(False, "Whether `fit` starts from the present weights. New words and labels are added.")

    def fit(
        self,
        sequences: Sequences | Shards[Corpus],
        labels: Iterable[Sequence[Label | None]] | None = None,
        sample_weight: Iterable[float] | None = None,
        dev: tuple[Sequences, Iterable[Sequence[Label]]] | Corpus | None = None,
    ) -> Self:
        """Learn from labelled sequences, and return the model. After Ctrl-C it holds what it had learned so far.

        Parameters
        ----------
        sequences : iterable of lists of tokens, or Shards
            A token is a word, a tuple of a word and further columns, a dict of features or a vector.
        labels : iterable of lists of labels
            All strings or all whole numbers. None is a label that is not known, and a set has those that it may be.
        sample_weight : iterable of float, optional
            One for each sequence.
        dev : (sequences, labels) or Corpus, optional
            Held-out data to score each pass on.
        """
        check_options(self)
        optimiser, earlier = self._optimiser(), self.decoder_ if self._is_warm else None
        data, dev_data = TrainingData.of(sequences, labels, sample_weight), as_held_out(dev)
        if optimiser.online:
            data.shards.whole(f"A {self.method} model that trains online")
        data, output = data.with_output(self.scheme, earlier.head.output if earlier else None)
        settled, start = self._settled(data, output), self._scorer.linear if earlier else None
        optimiser = settled._optimiser()
        features = start.features if start else settled._new_features(data.head.sequences, output.scheme)
        profile = PROFILES[features.alphabet if isinstance(features, ResidueFeatures) else None]

        classes, all_pairs = output.classes, self._has_all_pairs(optimiser)
        linear = LinearLearning(
            features, data.sequences, data.targets(classes), len(classes), start, all_pairs, self._sharing(classes)
        )
        forbidden = self.forbidden
        if forbidden is None and profile.bans_unseen_moves:
            forbidden = unseen_moves(linear.examples, classes)
        problem = linear.problem(type(self)._loss, banned_moves(output.scheme, classes, forbidden), self.chained)
        problem = replace(problem, threads=self.threads)
        learning = self._learning(linear, data, output, self._scorer if earlier else None)
        defaults = online_defaults(data, output, profile, linear.examples)
        steps = learning.steps(optimiser, problem, defaults, settled.max_iter)

        def head_now() -> Head:
            return Head(output, Chain(problem.moves + problem.grammar), None, type(self)._normalise)

        by_risk, stopping = self.probabilistic and profile.decoding == "posterior", None
        if dev_data:
            held_out = HeldOut(dev_data, learning, head_now, by_risk)
            noise = (lambda _: 0.0) if self.patience else held_out.noise
            stopping = EarlyStopping(learning.remember, held_out.score, noise, self.patience or optimiser.patience)
        after_pass = partial(self._after_pass, predict=partial(HeldOut.labels_now, learning, head_now, by_risk))
        history: list[Record] = []
        first = next(steps)  # Until it has learned something, the model stays as it was.
        try:
            run_passes(chain([first], steps), history, self.verbose, stopping, after_pass)
        finally:
            scorer, origin = learning.scorer(problem, optimiser.online), data.origin(self.origin_ if earlier else None)
            parts = self._finished(scorer, self._head(output, scorer.moves, forbidden), data, settled)
            self._install(*parts, profile, origin, history)
            self.tokenizer = data.tokenizer(self.tokenizer, bool(earlier))
            scorer.linear.fold()
        return self

    @property
    def templates_(self) -> list[str]:
        """The templates in use, whether given or chosen by `fit`."""
        return self._scorer.linear.templates

    @property
    def _scorer(self) -> FeatureScorer:
        assert isinstance(self.decoder_.scorer, FeatureScorer)
        return self.decoder_.scorer

    def _optimiser(self) -> Optimiser:
        raise NotImplementedError

    def _settled(self, data: TrainingData, output: Output) -> Self:
        """The model, or a copy in which options that were left open suit the data."""
        return self

    def _finished(
        self, scorer: FeatureScorer, head: Head, data: TrainingData, settled: Self
    ) -> tuple[FeatureScorer, Head]:
        """With whatever is learned after the weights."""
        return scorer, head

    def _learning(
        self, linear: LinearLearning, data: TrainingData, output: Output, earlier: FeatureScorer | None
    ) -> Learning:
        return linear

    def _restore_scorer(self, state: State, classes: list[Label]) -> FeatureScorer:
        sharing = self._sharing(classes)
        return SharedScorer.restore(state, sharing) if sharing else LinearScorer.restore(state, len(classes))

    def _sharing(self, classes: list[Label]) -> Sharing | None:
        """For a model whose labels are made of parts."""
        return None

    def _new_features(self, sequences: list[Tokens], scheme: Scheme | None) -> Features:
        chosen = choose_features(sequences, self.templates, spans=bool(scheme))
        return enrich(chosen, self.word_lists, self.word_vectors)

    def _has_all_pairs(self, optimiser: Optimiser) -> bool:
        return optimiser.online

    def _after_pass(self, record: Record, predict: Predict) -> None:
        """For a subclass that follows the training. `predict` uses the weights of the moment."""

    def _head(self, output: Output, moves: Array, forbidden: Iterable[Sequence[Label | None]] | None) -> Head:
        self._forbidden = [(before, after) for before, after in forbidden or ()]
        banned = banned_moves(output.scheme, output.classes, self._forbidden)
        return Head(output, Chain(moves).without(banned), None, type(self)._normalise)

    def state(self) -> State:
        state = super().state()
        state["options"] |= {"word_lists": None, "word_vectors": None}  # The features hold them.
        return state | self._scorer.state() | {"forbidden": self._forbidden}

    def _restore_parts(self, state: State, output: Output, profile: Profile) -> tuple[FeatureScorer, Head]:
        scorer = self._restore_scorer(state, output.classes)
        scorer.linear.fold()
        return scorer, self._head(output, scorer.moves, state["forbidden"])
