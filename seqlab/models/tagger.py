"""The base of every model: its options, its trained parts, and the questions that any model answers."""

from collections.abc import Iterable, Iterator, Sequence, Set
from copy import copy
from dataclasses import field, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

import numpy as np

from seqlab.arrays import Array, bounds_of
from seqlab.data.batch import Job
from seqlab.data.corpus import Label, Sequences, Token, Tokens
from seqlab.data.spans import SCHEMES, Scheme, Span
from seqlab.decoding.constraints import Costs, Forbidden, Pins
from seqlab.decoding.decoder import Decoder, Request
from seqlab.decoding.head import Head, Output
from seqlab.decoding.spans import FoundSpans
from seqlab.errors import DataError, InputTypeError, OptionError, missing_columns
from seqlab.io.files import PathLike
from seqlab.io.model_file import write_model
from seqlab.io.output.page import TaggedSentence, TaggedSentences
from seqlab.models import raw_text
from seqlab.models.estimator import cloned, estimator_tags, fit_request
from seqlab.models.inputs import as_labelled, as_matched, as_sequences
from seqlab.models.inspection import explain
from seqlab.models.lacking import lacking
from seqlab.models.training_data import Origin
from seqlab.options import choice, model_class, number, option, options_of, set_options, with_options
from seqlab.profiles import WINDOW, Profile
from seqlab.scorers.base import Scorer
from seqlab.state import State, require
from seqlab.text.lines import split_lines
from seqlab.text.splitter import Splitter
from seqlab.training.passes import Record

_UNSAVED = ("threads", "verbose", "warm_start")  # How a model runs is the choice of whoever opens it.


@model_class
class Tagger:
    """The base of all models, with what each can do once it is trained. Make a `CRF` or an `HMM`, or `load` one.

    Examples
    --------
    >>> import seqlab
    >>> isinstance(seqlab.load(), seqlab.Tagger)
    True
    """

    method: ClassVar[str]
    chained: ClassVar[bool] = True  # Whether a label depends on the one before.
    generative: ClassVar[bool] = False  # Whether it models the tokens too.
    probabilistic: ClassVar[bool] = False  # Whether its scores are log probabilities, up to a constant.

    _batch_type = list  # What `predict` returns.

    threads: int | None = number(
        None, 1, whole=True, help="For batches. Default: all cores. Results do not depend on it."
    )
    seed: int = number(0, 0, whole=True, help="The same seed gives the same model.")
    verbose: bool | None = option(None, "None shows a progress bar on a terminal; True also a line a pass elsewhere.")
    scheme: str = choice("auto", "auto", "none", *SCHEMES, help='How the labels mark spans; "none" for plain tags.')
    forbidden: Sequence[tuple[Label | None, Label | None]] | None = option(
        None, "Pairs (label, next label) that it never predicts. None stands for the start or the end."
    )

    if TYPE_CHECKING:  # These are no options.
        tokenizer: Splitter | None = field(init=False)
        credit: str | None = field(init=False)
        decoder_: Decoder = field(init=False)  # It holds the scorer, the head and the profile.
        origin_: Origin = field(init=False)
        history_: list[Record] = field(init=False)
    else:
        tokenizer = None  # Without one of its own, a model uses the bundled English one.
        credit = None  # For the training data.

        def __getattr__(self, name: str) -> object:
            raise lacking(type(self), name, "decoder_" in vars(self))

    @property
    def classes_(self) -> list[Label]:
        """The labels."""
        return self.decoder_.head.output.classes

    @property
    def scheme_(self) -> Scheme | None:
        """How the labels mark spans, if they do."""
        return self.decoder_.head.output.scheme

    @property
    def column(self) -> str | None:
        """The corpus column that its labels came from, if it is known."""
        return self.decoder_.head.output.column

    @property
    def residues_(self) -> str | None:
        """Either "dna" or "protein", if it was trained on such."""
        return self.decoder_.profile.alphabet

    def predict(
        self,
        sequences: Sequences,
        *,
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
        decoding: str | None = None,
        costs: Costs | None = None,
    ) -> list[list[Label]]:
        """The labels of each sequence.

        Parameters
        ----------
        sequences : iterable of lists of tokens
            Of the kind that the model was trained on. A character model also takes strings.
        pins : list, optional
            For each sequence, None or ``{position: label or set of labels}``.
        forbidden : list of pairs of labels, optional
            Moves that the path may not make. None stands for the start or the end.
        decoding : {"viterbi", "posterior"}, optional
            The best path, or the possible one with most labels right in expectation, which is the default for proteins.
        costs : dict or matrix, optional
            ``{(true, chosen): cost}``, to get the path of least expected cost. Other mistakes cost 1.
        """
        listed = self._listed(sequences)
        if pins is forbidden is decoding is costs is None and len(listed) == 1 and not self.residues_:
            return self._batch_type([self.decoder_.labels_of_one(listed[0], self.threads)])
        if not self.probabilistic and (decoding == "posterior" or costs is not None):
            raise lacking(type(self), "predict_marginals", True)
        return self._batch_type(self.decoder_.labels(listed, Request(pins, forbidden, decoding, costs), self.threads))

    def paths(self, sequences: Sequences) -> list[Array]:
        """As `predict`, but arrays of indices into `classes_`, which suit very long sequences.

        Parameters
        ----------
        sequences : iterable of lists of tokens
            As for `predict`.
        """
        listed, request = self._listed(sequences), Request(window=WINDOW)
        return np.split(self.decoder_.path(listed, request, self.threads), bounds_of(listed)[1:-1]) if listed else []

    def tag(self, tokens: Iterable[Any]) -> list[tuple[Any, Label]]:
        """The (token, label) pairs of one sequence.

        Parameters
        ----------
        tokens : list
            One sentence. For raw text, use `tag_text`.
        """
        if type(tokens) is not list:
            [tokens] = as_sequences([tokens], self.origin_.takes_strings)
        labels = self.decoder_.labels_of_one(tokens, self.threads)
        return TaggedSentence(zip(tokens, labels))  # noqa: B905 (strict triples its cost)

    def tag_sents(self, sentences: Sequences) -> list[list[tuple[Any, Label]]]:
        """As `tag` for each sentence, and faster.

        Parameters
        ----------
        sentences : iterable of lists of tokens
            As for `predict`.
        """
        sequences = self._listed(sentences)
        return TaggedSentences(map(list, map(zip, sequences, self.predict(sequences))))

    def score(self, sequences: Sequences, labels: Iterable[Sequence[Label]]) -> float:
        """The share of tokens that are labelled right.

        Parameters
        ----------
        sequences, labels : iterables of lists
            Tokens and their true labels. A token whose label is None does not count.
        """
        data = as_labelled(sequences, labels)
        pairs = zip(chain.from_iterable(self.predict(data.sequences)), chain.from_iterable(data.labels), strict=True)
        right = [guess in gold if isinstance(gold, Set) else guess == gold for guess, gold in pairs if gold is not None]
        if not right:
            raise DataError("There are no labelled tokens to score.")
        return sum(right) / len(right)

    def spans(
        self,
        sequences: Sequences,
        labels: Iterable[Sequence[Label]] | None = None,
        *,
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
    ) -> list[list[Span]]:
        """The spans of each sequence. A model with probabilities gives each that of the whole of it.

        Parameters
        ----------
        sequences, pins, forbidden
            As for `predict`.
        labels : iterable of lists of labels, optional
            Paths whose spans are wanted, in place of the predicted ones.
        """
        listed, request = self._listed(sequences), Request(pins and list(pins), forbidden and list(forbidden))
        if (scheme := self.scheme_) is None:
            raise OptionError("This model's labels mark no spans. For any run of labels, use span_confidence.")
        paths = None if labels is None else as_matched(listed, labels)[1]
        return self._spans(listed, paths, request, scheme) if listed else []

    def _spans(
        self, sequences: list[Tokens], paths: list[list[Label]] | None, request: Request, scheme: Scheme
    ) -> list[list[Span]]:
        if paths is not None:
            return list(map(scheme.spans, paths))
        path = self.decoder_.path(sequences, request, self.threads)
        return FoundSpans.of(self.decoder_.head.span_labels, path, bounds_of(sequences)).listed()

    def tag_text(self, text: str, lines: bool = False) -> list[list[Token]]:
        """Split raw text into sentences of tagged tokens, with their offsets.

        Parameters
        ----------
        text : str
            Of any length.
        lines : bool
            Whether any line break ends a sentence. A blank line always does.
        """
        if not isinstance(text, str):
            raise InputTypeError(f"tag_text takes one string, not {text!r:.40}. For a list of tokens, use tag.")
        return raw_text.tagged_sentences(self.split_text([text], lines), self.decoder_, self.threads)

    @overload
    def find_spans(self, text: str, lines: bool = False) -> list[Span]: ...  # type: ignore[overload-overlap]
    @overload
    def find_spans(self, text: Iterable[str], lines: bool = False) -> list[list[Span]]: ...
    def find_spans(self, text: str | Iterable[str], lines: bool = False) -> list[Span] | list[list[Span]]:
        """The entities, chunks or words of raw text, each with its confidence and its offsets in its own text.

        Parameters
        ----------
        text : str or list of str
            One text, or many, which gives a list for each and is much faster than a call for each.
        lines : bool
            Whether any line break ends a sentence. A blank line always does.
        """
        find = raw_text.spans_of_text if isinstance(text, str) else raw_text.spans_of_texts
        return find(text, partial(self.split_text, lines=lines), self.spans)  # type: ignore[arg-type]

    def split_text(self, blocks: Iterable[str], lines: bool = False, whole_lines: bool = True) -> Iterator[Job]:
        """The sentences in a stream of text, not yet tagged, as calls that each give a batch of them.

        Parameters
        ----------
        blocks : iterable of str
            The text, cut anywhere.
        lines : bool
            Whether any line break ends a sentence.
        whole_lines : bool
            For a character model with no tokenizer: whether a line stays one sequence however long it is.
        """
        if columns := self.origin_.feature_columns:
            raise missing_columns(columns, "text")
        if self.origin_.takes_strings and self.tokenizer is None:
            return split_lines(blocks, True, whole_lines or bool(self.decoder_.profile.window))
        return (self.tokenizer or raw_text.english_tokenizer()).split(blocks, lines)

    def explain(self, tokens: Tokens, top: int = 5) -> list[dict[str, Any]]:
        """Why each token gets its label and not the runner-up.

        Parameters
        ----------
        tokens : list
            One sentence.
        top : int
            The most reasons to give for a token.
        """
        return explain(self.decoder_, self._listed([tokens])[0], top, self.probabilistic)

    def strongest_features(self, n: int = 10) -> dict[Label, list[tuple[str, float]]]:
        """For each label, the features that speak most for it, with their scores.

        Parameters
        ----------
        n : int
            How many for each.
        """
        return dict(zip(self.classes_, self.decoder_.scorer.strongest(n, self.classes_), strict=True))

    def save(self, path: PathLike) -> None:
        """Write one file, which `seqlab.load` opens.

        Parameters
        ----------
        path : path
            A file that is already there is replaced only by a complete one.
        """
        write_model(path, self.state())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, as scikit-learn asks for them.

        Parameters
        ----------
        deep : bool
            Whether to add those of an option that is an estimator itself, as ``option__name``.
        """
        return options_of(self, deep)

    def set_params(self, **options: Any) -> Self:
        """Change options, and return the model.

        Parameters
        ----------
        **options
            Any that the class takes.
        """
        set_options(self, options)
        return self

    def set_fit_request(self, **aliases: bool | str | None) -> Self:
        """Say what scikit-learn's metadata routing should pass to `fit`.

        Parameters
        ----------
        **aliases
            Such as ``sample_weight=True``.
        """
        self._metadata_request = fit_request(type(self).__name__, getattr(self, "fit"), aliases)  # noqa: B009
        return self

    def get_metadata_routing(self) -> Any:
        """What `set_fit_request` has asked for."""
        return vars(self).get("_metadata_request") or self.set_fit_request()._metadata_request

    def __sklearn_clone__(self) -> Self:
        return cloned(self)

    def __sklearn_tags__(self) -> Any:
        return estimator_tags()

    def __repr__(self) -> str:
        return with_options(self)

    def _listed(self, sequences: Sequences) -> list[Tokens]:
        return as_sequences(sequences, self.origin_.takes_strings)

    @property
    def _is_warm(self) -> bool:
        return getattr(self, "warm_start", False) and "decoder_" in vars(self)

    def _install(self, scorer: Scorer, head: Head, profile: Profile, origin: Origin, history: list[Record]) -> None:
        """All at once, so that a model is never half trained."""
        profile = profile if self.probabilistic else replace(profile, decoding="viterbi")
        self.decoder_, self.origin_, self.history_ = Decoder(scorer, head, profile), origin, history

    def state(self) -> State:
        """All that `save` writes, as a tree of plain values and arrays."""
        return self.origin_.state() | {
            "method": self.method,
            "options": {name: value for name, value in self.get_params(False).items() if name not in _UNSAVED},
            "outputs": [self.decoder_.head.output.state()],
            "profile": self.decoder_.profile.state(),
            "history": self.history_,
            "tokenizer": self.tokenizer and self.tokenizer.state(),
            "credit": self.credit,
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        """The model that has this state.

        Parameters
        ----------
        state : dict
            As `state` gives it.
        """
        model = cls(**state["options"])
        require(len(state["outputs"]) == 1, "outputs")
        scorer, head = model._restore_parts(
            state, Output.restore(state["outputs"][0]), Profile.restore(state["profile"])
        )
        model._install(scorer, head, Profile.restore(state["profile"]), Origin.restore(state), list(state["history"]))
        model.tokenizer = raw_text.restore_tokenizer(state["tokenizer"]) if state["tokenizer"] else None
        model.credit = None if state["credit"] is None else str(state["credit"])
        return model

    def _restore_parts(self, state: State, output: Output, profile: Profile) -> tuple[Scorer, Head]:
        raise NotImplementedError


def remembering[Model: "Tagger"](model: Model) -> Model:
    """The model, or a twin of it that is faster for several questions about the same sequences."""
    decoder = model.decoder_
    if (scorer := decoder.scorer.remembering()) is decoder.scorer:
        return model
    twin = copy(model)
    twin.decoder_ = Decoder(scorer, decoder.head, decoder.profile)
    return twin
