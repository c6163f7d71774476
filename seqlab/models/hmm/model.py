"""The hidden Markov model, and what only a generative model can answer."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import field, replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from seqlab.arrays import Array, bounds_of
from seqlab.data.corpus import Corpus, Label, Sequences, Tokens
from seqlab.data.shards import Shards
from seqlab.decoding.constraints import LabelIndex
from seqlab.decoding.durations import Asked, Runs, durations_option, restored_option, saved_option
from seqlab.decoding.grammar import banned_moves
from seqlab.decoding.head import MAX_LABELS, Head, Output
from seqlab.errors import DataError, OptionError
from seqlab.features.choice import are_characters, residue_kind
from seqlab.lattice import inference
from seqlab.lattice.chain import Lattice
from seqlab.models.hmm import estimation, timing
from seqlab.models.hmm.by_hand import set_by_hand
from seqlab.models.hmm.evidence import Estimate, Evidence
from seqlab.models.hmm.scorer import EmissionScorer
from seqlab.models.hmm.tag_dictionary import TagDictionary
from seqlab.models.hmm.transitions import MOST_FOR_PAIRS, Transitions
from seqlab.models.inputs import as_labelled, as_matched
from seqlab.models.lacking import lacking
from seqlab.models.probabilistic import ProbabilisticTagger
from seqlab.models.tagger import Tagger
from seqlab.models.training_data import Origin, TrainingData
from seqlab.options import check_count, check_options, model_class, number, option
from seqlab.profiles import PROFILES, Profile
from seqlab.scorers.emissions import Categorical, Emissions, Multinomial, WordEmissions
from seqlab.scorers.emissions.base import restore_emissions
from seqlab.scorers.emissions.defaults import choose_emissions, with_prior, with_some_prior
from seqlab.state import State, require, stored_array
from seqlab.training.passes import Record

DEFAULT_LENGTH = 20  # Of samples from a model that has seen no data and has no stop probabilities.
LONGEST_SAMPLE = 100_000  # Unless a length is given.


class Outlier(NamedTuple):
    sequence: int
    log_prob_per_token: float


@model_class
class HMM(ProbabilisticTagger):
    """The hidden Markov model, which can also learn without labels, sample, and say how likely a sequence is.

    p(tokens, labels) = the product of p(label | labels before) p(token | label).

    Examples
    --------
    >>> import seqlab
    >>> hmm = seqlab.HMM().fit([["the", "dog", "runs"]], [["D", "N", "V"]])
    >>> hmm.predict([["the", "cat", "runs"]])
    [['D', 'N', 'V']]
    """

    method = "hmm"
    generative: ClassVar[bool] = True

    n_states: int | None = number(None, 1, MAX_LABELS + 1, whole=True, help="How many to learn without labels.")
    order: int | None = number(
        None,
        1,
        3,
        whole=True,
        help="Labels that a move depends on. Default: 2 for words with up to 1,500 labels, else 1.",
    )
    emissions: Emissions | str | None = option(None, "One of `seqlab.emissions`, or its name. Default: by the data.")
    templates: str | Sequence[str] | None = option(
        None, "Feature templates, which the states then emit in place of words."
    )
    transition_prior: float | None = number(
        None, 0, help="Added to every move's count. Default: smoothing by the data."
    )
    emission_prior: float | None = number(None, 0, help="Added to every emission's count. Default: by the emissions.")
    stops: bool | None = option(None, "Whether ending a sequence has a probability. Default: with smoothed moves.")
    tag_dictionary: Mapping[Any, Iterable[Label]] | None = option(None, "The labels that each listed word may have.")
    unlabelled_weight: float | None = number(
        None, 0, help="Of sequences with no label. Default: together at most half as much as the others."
    )
    max_iter: int | None = number(None, 1, whole=True, help="Of Baum-Welch. Default: 100, or 3 beside labelled words.")
    tol: float = number(1e-6, 0, help="Baum-Welch stops when its objective changes by less than this share.")
    restarts: int = number(1, 1, whole=True, help="Random starts of Baum-Welch, of which the best is kept.")
    beam: float = number(
        0.005, 0, 1, help="In second order, the best path and Baum-Welch skip labels this much less likely. 0 is exact."
    )
    durations: Asked | None = durations_option()
    variational: bool = option(
        False, "Whether to learn without labels by variational Bayes, which empties needless states."
    )
    warm_start: bool = option(False, "Whether `fit` starts from the present estimate.")

    if TYPE_CHECKING:
        _dictionary: TagDictionary | None = field(init=False)

    def fit(
        self,
        sequences: Sequences | Shards[Corpus],
        labels: Iterable[Sequence[Label | None] | None] | None = None,
        sample_weight: Iterable[float] | None = None,
    ) -> Self:
        """Count the labels, or where there are none run Baum-Welch. After Ctrl-C it holds its latest estimate.

        Parameters
        ----------
        sequences : iterable of lists of tokens, or Shards
            Of words, symbols or vectors. None is a missing token.
        labels : iterable of lists of labels, optional
            None may stand for a token's label, a sequence's labels or all of them.
        sample_weight : iterable of float, optional
            One for each sequence.
        """
        check_options(self)
        self._refuse_a_table(sequences, labels is None)
        data, warm = TrainingData.of(sequences, labels, sample_weight, unlabelled=True), self._is_warm
        dictionary = TagDictionary.of(self.tag_dictionary) if self.tag_dictionary else None
        dictionary = dictionary or (self._dictionary if warm else None)
        has_labels = any(label is not None for label in data.label_counts)
        profile = self.decoder_.profile if warm else PROFILES[residue_kind(data.head.sequences) if has_labels else None]
        data = data.changed(estimation.capitalised) if profile.alphabet else data
        data, output = self._with_output(data, has_labels, dictionary)
        start = self._start(data, output, has_labels, warm)
        targets = estimation.weighted(data.targets(output.classes), data.lengths, self.unlabelled_weight)
        evidence = Evidence(data.sequences, targets, start, self.variational)
        origin = data.origin(self.origin_ if warm else None)
        tokenizer = data.tokenizer(self.tokenizer, warm)

        def install(estimate: Estimate, history: list[Record]) -> None:
            self._dictionary, self.tokenizer = dictionary, tokenizer
            self._lengths = np.quantile(np.concatenate(data.lengths), np.linspace(0, 1, 101), method="nearest")
            self._install(*self._parts(estimate, output, profile), profile, origin, history)

        if not warm or not evidence.has_unlabelled:
            start = evidence.counted(start)
        if evidence.has_unlabelled or evidence.has_hidden_parts:
            estimation.search(self, evidence, start, None if warm else cache(data.sample), install)
        else:
            install(start, [])
        if self.durations is not None and has_labels:
            runs = Runs.of(targets.whole("Learning durations").labels, bounds_of(data.sequences.parts[0]))
            install(timing.timed(self._estimate, self.durations, output.classes, runs), self.history_)
        elif self.durations is not None:
            seen = data.sequences.whole("Learning durations"), evidence, self.threads
            install(timing.timed_without_labels(self._estimate, self.durations, output.classes, *seen), self.history_)
        return self

    def partial_fit(
        self,
        sequences: Sequences,
        labels: Iterable[Sequence[Label]],
        sample_weight: Iterable[float] | None = None,
    ) -> Self:
        """Add labelled sequences. The result is that of training on all the data at once.

        Parameters
        ----------
        sequences, labels, sample_weight
            As for `fit`, with a label for every token.
        """
        given, fitted = as_labelled(sequences, labels, sample_weight), hasattr(self, "decoder_")
        data = TrainingData(Shards([estimation.capitalised(given) if fitted and self.residues_ else given]))
        earlier = self.scheme_ if fitted else None
        earlier = estimation.widened(earlier, given.labels) if earlier and self.scheme == "auto" else earlier
        asked = "none" if fitted and not earlier and self.classes_ != ["O"] else self.scheme
        data, scheme = data.with_scheme(asked, earlier)
        output = Output(sorted(data.classes(self.classes_ if fitted else [])), scheme)
        start = self._start(data, output, True, fitted)
        evidence = Evidence(data.sequences, data.targets(output.classes), start)
        if evidence.has_unlabelled or evidence.has_hidden_parts or self.durations is not None:
            raise DataError(
                "partial_fit only counts. For missing labels, durations, mixtures or partly missing vectors, use fit."
            )
        if not fitted:
            return self.fit(*given)
        origin = self.origin_._replace(
            takes_strings=self.origin_.takes_strings and are_characters(given.sequences),
            sizes=dict(Counter(self.origin_.sizes) + Counter(data.sizes)),
        )
        output, profile = replace(output, column=self.column), self.decoder_.profile
        self._install(*self._parts(evidence.counted(start), output, profile), profile, origin, [])
        return self

    @classmethod
    def from_parameters(
        cls,
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: ArrayLike | Emissions,
        *,
        states: Sequence[Label] | None = None,
        symbols: Sequence[Any] | None = None,
        stop: ArrayLike | None = None,
        **options: Any,
    ) -> Self:
        """A first-order model that is set by hand. `fit` starts from these values.

        Parameters
        ----------
        start : list of float
            p(first state).
        transitions : table
            p(next state | state), with a row for each state.
        emissions : table or Emissions
            p(symbol | state), with a row for each state; or the result of ``Gaussian.of``.
        states, symbols : list, optional
            Their names. By default they are numbered.
        stop : list of float, optional
            p(end | state). Each then sums to 1 together with its row of `transitions`.
        **options
            Those of the class.
        """
        model = cls(warm_start=True).set_params(**options)
        emissions = (
            emissions
            if isinstance(emissions, Emissions)
            else Categorical.of(emissions, None if symbols is None else list(symbols))
        )
        estimate, output = set_by_hand(start, transitions, emissions, states, stop, int(cls.chained), model.beam)
        if model.durations is not None:
            estimate = timing.timed(estimate, model.durations, output.classes, None)
        takes_strings = all(isinstance(name, str) and len(name) == 1 for name in getattr(emissions, "symbols", [0]))
        model._dictionary, model._lengths = None, np.array([DEFAULT_LENGTH])
        model._install(
            *model._parts(model._constrained(estimate, output), output, Profile()), Profile(), Origin(takes_strings), []
        )
        return model

    @property
    def emissions_(self) -> Emissions:
        """p(token | state)"""
        return self._estimate.emissions

    @property
    def converged_(self) -> bool:
        """False if Baum-Welch stopped at `max_iter`."""
        return not self.history_ or bool(self.history_[-1].get("converged"))

    @property
    def start_(self) -> Array:
        """p(first state)"""
        return _frozen(self._estimate.transitions.probabilities[len(self.classes_), :-1])

    @property
    def transitions_(self) -> Array:
        """Indexed (last, next); in second order (before last, last, next), where the final "before" is the start."""
        return self._moves[..., :-1]

    @property
    def stop_(self) -> Array | None:
        """p(stop), indexed as `transitions_` is, if the model has stops."""
        return self._moves[..., -1] if self._estimate.transitions.stops else None

    @property
    def _moves(self) -> Array:
        transitions = self._estimate.transitions
        return _frozen(
            transitions.probabilities[transitions.contexts[0 if transitions.order < 2 else slice(None), :-1]]
        )

    def log_prob(self, sequences: Sequences, labels: Iterable[Sequence[Label]] | None = None) -> Array:
        """For each sequence, log p(tokens), or log p(tokens, labels).

        Parameters
        ----------
        sequences : iterable of lists of tokens
            A token that is None is summed out.
        labels : iterable of lists of labels, optional
            So is a label that is None.
        """
        listed, paths = (sequences, None) if labels is None else as_matched(sequences, labels)
        complete = paths is not None and not any(isinstance(label, Set | None) for path in paths for label in path)

        def answer(lattice: Lattice, chunk: slice) -> list[float]:
            if paths and complete:
                return inference.path_scores(lattice, self.decoder_.head.ids(paths[chunk])).tolist()
            return inference.posterior(lattice).log_totals.tolist()

        return np.array(self._ask(answer, listed, None if complete else paths))

    @property
    def n_parameters_(self) -> int:
        """The free parameters of its moves and emissions."""
        return sum(part.n_parameters for part in self._estimate)

    def renamed(self, labels: Sequence[Label]) -> Self:
        """A copy whose states have other names.

        Parameters
        ----------
        labels : list
            One for each state, in the order of `classes_`.
        """
        if len(set(labels)) != len(labels) or len(labels) != len(self.classes_) or self._dictionary:
            raise OptionError(f"Renaming takes {len(self.classes_)} different labels, and no tag dictionary.")
        twin, output, profile = copy(self), Output.restore(Output(list(labels)).state()), self.decoder_.profile
        twin._install(*twin._parts(self._estimate, output, profile), profile, self.origin_, self.history_)
        return twin

    def outliers(self, sequences: Sequences, n: int | None = None) -> list[Outlier]:
        """The sequences by index, least likely first. Taking the figure per token keeps long ones from leading.

        Parameters
        ----------
        sequences : iterable of lists of tokens
            As for `log_prob`.
        n : int, optional
            How many to give. By default all.
        """
        listed = self._listed(sequences)
        per_token = self.log_prob(listed) / np.maximum(1, list(map(len, listed)))
        return [Outlier(s, float(per_token[s])) for s in np.argsort(per_token, kind="stable")[:n].tolist()]

    def sample(self, n: int = 1, length: int | None = None, seed: int | None = None, labels: bool = False) -> Any:
        """Draw new sequences.

        Parameters
        ----------
        n : int
            How many.
        length : int, optional
            By default they end by the model's stop probabilities, or else are as long as the training data's.
        seed : int, optional
            Without one, each call draws anew.
        labels : bool
            Whether to give the pair (sequences, labels).
        """
        check_count("n", n)
        check_count("length", 1 if length is None else length)
        transitions, random = self._estimate.transitions, np.random.default_rng(seed)
        stopping = transitions.stops and length is None
        limits = [length or LONGEST_SAMPLE] * n if length or stopping else random.choice(self._lengths, n).tolist()
        paths = transitions.sample(limits, stopping, random)
        states, bounds = np.concatenate(paths), bounds_of(paths)
        tokens = self.emissions_.sample(states, bounds, random)
        sequences = [tokens[first:last] for first, last in pairwise(bounds)]
        return (sequences, self.decoder_.head.named(states, bounds)) if labels else sequences

    def _listed(self, sequences: Sequences) -> list[Tokens]:
        self._refuse_a_table(sequences, False)
        return super()._listed(sequences)

    def _refuse_a_table(self, given: object, is_unlabelled: bool) -> None:
        """Other libraries take an array of observations by features for one sequence. Here its rows would be many."""
        if self.chained and isinstance(given, np.ndarray) and given.ndim == 2 and given.dtype.kind in "biuf":
            n_rows, width = given.shape
            if n_rows > width and (width == 1 or is_unlabelled):
                readings = f"one sequence of {n_rows:,} observations, or {n_rows:,} sequences of {width}"
                raise DataError(
                    f"An array X of shape {given.shape} may be {readings}. Give [X] for one, or list(X) for many."
                )

    def _with_output(
        self, data: TrainingData, has_labels: bool, dictionary: TagDictionary | None
    ) -> tuple[TrainingData, Output]:
        earlier = self.decoder_.head.output if self._is_warm else Output([])
        scheme = earlier.scheme
        if has_labels and (scheme or not self._is_warm):
            data, scheme = data.with_scheme(self.scheme, scheme)
        data = data.changed(dictionary.restrict) if dictionary else data
        if not (has_labels or dictionary or earlier.classes or self.n_states):
            raise DataError("Without labels an HMM needs n_states or a tag_dictionary.")
        numbered = [] if has_labels else list(map(str, range(self.n_states or 0)))
        classes = data.classes(earlier.classes or (dictionary.labels if dictionary else numbered))
        if self.n_states not in (None, len(classes)):
            raise OptionError(f"n_states is {self.n_states}, but there are {len(classes)} labels. Leave n_states out.")
        return data, Output(classes, scheme, data.corpus.column or earlier.column)

    def _start(self, data: TrainingData, output: Output, has_labels: bool, warm: bool) -> Estimate:
        size = len(output.classes)
        if warm:
            transitions, emissions = estimation.relabelled(self._estimate, self.classes_, output.classes)
            emissions = with_prior(emissions, self.emission_prior)
            if self.transition_prior is not None:
                transitions = replace(transitions, prior=self.transition_prior)
        else:
            if (emissions := self._new_emissions(data.head.sequences, size, has_labels)).counts:
                raise OptionError("These emissions have parameters already. Start from them with HMM.from_parameters.")
            transitions = self._new_transitions(size, emissions, has_labels)
        if self.variational:
            transitions, emissions = (
                replace(transitions, prior=transitions.prior or 1 / size),
                with_some_prior(emissions),
            )
        transitions = replace(transitions, durations=None)  # They are learned last.
        return self._constrained(Estimate(transitions, emissions.knowing(data.sequences, size)), output)

    def _new_emissions(self, sequences: list[Any], n_states: int, has_labels: bool) -> Emissions:
        if self.templates is not None and self.emissions is not None:
            raise OptionError("templates make the emissions multinomial. Give templates or emissions, not both.")
        asked = self.emissions if self.templates is None else Multinomial(templates=self.templates)
        return choose_emissions(asked, sequences, has_labels, self.emission_prior)

    def _new_transitions(self, n_states: int, emissions: Emissions, has_labels: bool) -> Transitions:
        prior = self.transition_prior if has_labels else self.transition_prior or 0.0
        has_words = isinstance(getattr(emissions, "columns", [emissions])[0], WordEmissions)
        order = self.order or (2 if has_words and self.durations is None and n_states <= MOST_FOR_PAIRS else 1)
        return Transitions(n_states, order, prior, prior is None if self.stops is None else self.stops, self.beam)

    def _constrained(self, estimate: Estimate, output: Output) -> Estimate:
        banned = (
            banned_moves(output.scheme, output.classes, self.forbidden) if output.scheme or self.forbidden else None
        )
        return estimate._replace(transitions=replace(estimate.transitions, banned=banned))

    def _parts(self, estimate: Estimate, output: Output, profile: Profile) -> tuple[EmissionScorer, Head]:
        self._estimate, (transitions, emissions) = estimate, estimate
        scorer = EmissionScorer(emissions, self._dictionary, LabelIndex.of(output.classes), bool(profile.alphabet))
        return scorer, Head(output, transitions.chain, transitions.quick_chain)

    def state(self) -> State:
        state = super().state()
        state["options"] |= {"tag_dictionary": None, "durations": saved_option(self.durations)}
        if isinstance(self.emissions, Emissions):
            state["options"] |= {"emissions": self.emissions.state()}
        return state | {
            "transitions": self._estimate.transitions.state(),
            "emissions": self.emissions_.state(),
            "dictionary": [[word, sorted(labels)] for word, labels in (self._dictionary or {}).items()],
            "lengths": self._lengths.astype(np.int64),
        }

    def _restore_parts(self, state: State, output: Output, profile: Profile) -> tuple[EmissionScorer, Head]:
        emissions, size = restore_emissions(state["emissions"]), len(output.classes)
        require({each.shape[-1] for each in emissions.counts} == {size}, "emissions")
        if isinstance(self.emissions, dict):
            self.emissions = restore_emissions(self.emissions)
        self.durations = restored_option(self.durations)
        self.tag_dictionary = dict(state["dictionary"]) or None
        self._dictionary = TagDictionary.of(self.tag_dictionary) if self.tag_dictionary else None
        self._lengths = stored_array(state, "lengths", np.int64, None)
        estimate = Estimate(Transitions.restore(state["transitions"], size), emissions)
        return self._parts(self._constrained(estimate, output), output, profile)


def as_generative(model: Tagger, action: str) -> HMM:
    if not isinstance(model, HMM):
        raise lacking(type(model), action, True)
    return model


def _frozen(array: Array) -> Array:
    """Writing to a parameter that was read back would change nothing, so it is an error."""
    array = array.copy()
    array.flags.writeable = False
    return array
