"""Linear models of p(labels | tokens), trained by AdaGrad or L-BFGS."""

from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from seqlab.arrays import bounds_of, chunks
from seqlab.data.corpus import Label
from seqlab.decoding.durations import LEARNED, Asked, Durations, durations_option, restored_option, saved_option
from seqlab.decoding.head import Head, Output
from seqlab.errors import OptionError, needing
from seqlab.io.files import PathLike
from seqlab.lattice.chain import Chain
from seqlab.lattice.local import normalise_locally
from seqlab.models.linear.base import LinearModel
from seqlab.models.linear.defaults import MEMBRANE, membrane_labels, runs_of, suited_temperature
from seqlab.models.probabilistic import ProbabilisticTagger
from seqlab.models.training_data import TrainingData
from seqlab.options import choice, model_class, number, option
from seqlab.profiles import Profile
from seqlab.scorers.base import FeatureScorer, Learning
from seqlab.scorers.linear.averaged import AveragedScorer
from seqlab.scorers.linear.learning import LinearLearning
from seqlab.scorers.linear.scorer import LinearScorer
from seqlab.state import State, require
from seqlab.training.examples import PORTION
from seqlab.training.losses import crf_loss, memm_loss
from seqlab.training.optimisers import Optimiser, likelihood_optimiser


def _algorithm() -> Any:
    return choice(
        None, "adagrad", "lbfgs", help="Default: AdaGrad, which needs no tuning; or L-BFGS if c1 or c2 is set."
    )


def dropout_option() -> Any:
    return number(None, 0, 1, help="For AdaGrad: the share of features left out of each update. Default: up to 0.2.")


def _penalty(kind: str, default: int) -> Any:
    return number(None, 0, help=f"For L-BFGS: the {kind} penalty. Default: {default}.")


def _tolerance() -> Any:
    return number(1e-5, 0, help="For L-BFGS: stop when ten iterations lower the objective by less than this share.")


@model_class
class CRF(LinearModel, ProbabilisticTagger):
    """The linear-chain conditional random field, and the model to try first.

    p(labels | tokens) = exp(score) / Z, which is normalised over whole sequences of labels.

    Examples
    --------
    >>> import seqlab
    >>> crf = seqlab.CRF().fit([["the", "dog"], ["a", "cat"]], [["DET", "NOUN"], ["DET", "NOUN"]])
    >>> crf.predict([["the", "cat"]])
    [['DET', 'NOUN']]
    """

    method = "crf"
    _loss = crf_loss

    algorithm: str | None = _algorithm()
    dropout: float | None = dropout_option()
    c1: float | None = _penalty("L1", 0)
    c2: float | None = _penalty("L2", 1)
    tol: float = _tolerance()
    encoder: PathLike | None = option(
        None, "A pretrained transformer that scores the tokens too: its name on the Hugging Face Hub, or its folder."
    )
    fine_tune: bool = option(False, "Whether to train the encoder too, which takes about ten times as long.")
    durations: Asked | None = durations_option("Default: learned for the helices of membrane proteins.")
    temperature: float | None = number(
        None,
        0.1,
        10,
        help="Probabilities come from the scores over this. Default: for words, by the data's size.",
    )
    bayesian: bool = option(False, "Whether to average over a posterior of the weights, in place of one temperature.")

    def _optimiser(self) -> Optimiser:
        optimiser = likelihood_optimiser(self)
        if self.fine_tune and not self.encoder:
            raise OptionError("Fine-tuning needs an encoder, such as FacebookAI/roberta-base.")
        if self.encoder and not optimiser.online:
            raise OptionError("A model with an encoder trains online, on one machine. Leave L-BFGS, c1 and c2 out.")
        if self.bayesian and (self.encoder or not optimiser.online or self.temperature):
            raise OptionError("Bayesian averaging is for AdaGrad, with no encoder, and sets the temperature itself.")
        return optimiser

    def _settled(self, data: TrainingData, output: Output) -> Self:
        if self.durations is not None:  # A mistake shows before the work is done.
            Durations.fit(self.durations, output.classes, runs_of(data, output))
        if self.durations is not None or not (helices := membrane_labels(data, output)):
            return self
        is_default = all(
            getattr(self, name) in (None, False) for name in [*MEMBRANE, "algorithm", "c1", "encoder", "bayesian"]
        )
        return copy(self).set_params(durations=dict.fromkeys(helices, LEARNED), **(MEMBRANE if is_default else {}))

    def _finished(
        self, scorer: FeatureScorer, head: Head, data: TrainingData, settled: Self
    ) -> tuple[FeatureScorer, Head]:
        assert isinstance(head.chain, Chain)
        temperature = settled.temperature or 1.0
        if self.bayesian and isinstance(scorer, LinearScorer):
            sequences = data.sequences.parts[0]
            scorer = AveragedScorer.of(
                scorer, head.chain, (sequences[part] for part in chunks(bounds_of(sequences), PORTION))
            )
            temperature = scorer.typical
        elif not settled.temperature and settled._optimiser().online and scorer.linear.templates and not self.encoder:
            temperature = suited_temperature(
                data.sizes["tokens"], len(scorer.vocabulary or ()), bool(head.output.scheme)
            )
        self._durations = Durations()
        if settled.durations:
            self._durations = Durations.fit(settled.durations, head.output.classes, runs_of(data, head.output))
        return scorer, replace(head, chain=self._durations.over(head.chain), temperature=temperature)

    def _learning(
        self, linear: LinearLearning, data: TrainingData, output: Output, earlier: FeatureScorer | None
    ) -> Learning:
        if (kept := getattr(earlier, "name", None)) and kept != str(self.encoder):
            raise OptionError(f"A warm start keeps the earlier model's encoder, which is {kept}.")
        if not self.encoder:
            return linear
        with needing("encoders"):
            from seqlab.scorers.encoder.learning import EncoderLearning, Settings
        running = self.seed, self.dropout, self.threads, self.verbose
        settings = Settings(str(self.encoder), self.fine_tune, bool(output.scheme), *running)
        return EncoderLearning(linear, data.sequences.parts[0], settings, earlier)

    def _restore_scorer(self, state: State, classes: list[Label]) -> FeatureScorer:
        if "variances" in state:
            return AveragedScorer.restore(state, len(classes))
        if "encoder" not in state:
            return super()._restore_scorer(state, classes)
        with needing("encoders"):
            from seqlab.scorers.encoder.scorer import EncoderScorer
        return EncoderScorer.restore(state, len(classes))

    def state(self) -> State:
        state = super().state()
        state["options"] |= {"encoder": self.encoder and str(self.encoder), "durations": saved_option(self.durations)}
        return state | {"durations": self._durations.state(), "temperature": self.decoder_.head.temperature}

    def _restore_parts(self, state: State, output: Output, profile: Profile) -> tuple[FeatureScorer, Head]:
        scorer, head = super()._restore_parts(state, output, profile)
        assert isinstance(head.chain, Chain)
        self.durations, temperature = restored_option(self.durations), float(state.get("temperature", 1))
        self._durations = Durations.restore(state.get("durations", []), len(output.classes))
        require(0 < temperature < np.inf, "scores")
        return scorer, replace(head, chain=self._durations.over(head.chain), temperature=temperature)


@model_class
class Logistic(LinearModel, ProbabilisticTagger):
    """Logistic regression: the CRF with no weights for moves, so that each token is labelled on its own.

    Examples
    --------
    >>> import seqlab
    >>> seqlab.Logistic().fit([["the", "dog"]], [["DET", "NOUN"]]).tag(["the", "dog"])
    [('the', 'DET'), ('dog', 'NOUN')]
    """

    method = "logistic"
    chained: ClassVar[bool] = False
    _loss = crf_loss

    algorithm: str | None = _algorithm()
    dropout: float | None = dropout_option()
    c1: float | None = _penalty("L1", 0)
    c2: float | None = _penalty("L2", 1)
    tol: float = _tolerance()

    def _optimiser(self) -> Optimiser:
        return likelihood_optimiser(self)


@model_class
class MEMM(LinearModel, ProbabilisticTagger):
    """The maximum-entropy Markov model, which trains faster than the CRF but suffers from label bias.

    p(labels | tokens) = the product of p(label | previous label, tokens), each normalised on its own.

    Examples
    --------
    >>> import seqlab
    >>> seqlab.MEMM().fit([["the", "dog"]], [["DET", "NOUN"]]).predict([["the", "cat"]])
    [['DET', 'NOUN']]
    """

    method = "memm"
    _loss = memm_loss
    _normalise = normalise_locally

    algorithm: str | None = _algorithm()
    dropout: float | None = dropout_option()
    c1: float | None = _penalty("L1", 0)
    c2: float | None = _penalty("L2", 1)
    tol: float = _tolerance()

    def _optimiser(self) -> Optimiser:
        return likelihood_optimiser(self)
