"""The HMM's options, and how `fit` turns them and the data into an estimate."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from seqlab.arrays import Array, bounds_of
from seqlab.errors import DataError, OptionError
from seqlab.features.choice import are_characters, residue_kind
from seqlab.features.residues import in_capitals
from seqlab.lattice.chain import pad
from seqlab.models.baum_welch import Estimate, Evidence, baum_welch
from seqlab.models.emissions import Emissions, Multinomial, WordEmissions
from seqlab.models.emissions.choice import choose_emissions, with_prior
from seqlab.models.grammar import banned_moves
from seqlab.models.inputs import MAX_LABELS, Labelled, as_labelled, as_sequences, encode_targets
from seqlab.models.options import number
from seqlab.models.probabilities import ProbabilisticModel
from seqlab.models.span_training import widened, with_scheme
from seqlab.models.tag_dictionary import TagDictionary
from seqlab.models.transitions import Transitions
from seqlab.spans import Scheme
from seqlab.training.problem import Targets
from seqlab.training.supervision import Record, progress


@dataclass(eq=False, repr=False, kw_only=True)
class TrainableHMM(ProbabilisticModel):
    n_states: int | None = number(None, 1, MAX_LABELS + 1, whole=True)
    order: int | None = number(None, 1, 3, whole=True)
    emissions: Emissions | str | None = None
    templates: str | Sequence[str] | None = None
    transition_prior: float | None = number(None, 0)
    emission_prior: float | None = number(None, 0)
    stops: bool | None = None
    tag_dictionary: Mapping[Any, Iterable[Any]] | None = None
    unlabelled_weight: float | None = number(None, 0)
    max_iter: int | None = number(None, 1, whole=True)
    tol: float = number(1e-6, 0)
    restarts: int = number(1, 1, whole=True)
    beam: float = number(0.005, 0, 1)
    warm_start: bool = False

    def fit(
        self,
        sequences: Iterable[Any],
        labels: Iterable[Sequence[Any] | None] | None = None,
        sample_weight: Iterable[float] | None = None,
    ) -> Self:
        """Count the labels; where they are None, for a token, a sequence or altogether, run Baum-Welch.

        After Ctrl-C the model holds its latest estimate.
        """
        self._check_options()
        sequences = as_sequences(sequences, True)
        data = as_labelled(sequences, [None] * len(sequences) if labels is None else labels, sample_weight)
        warm = self.warm_start and hasattr(self, "classes_")
        dictionary = TagDictionary.of(self.tag_dictionary) if self.tag_dictionary else None
        dictionary = dictionary or (self._dictionary if warm else None)
        has_labels = labels is not None and any(label is not None for label in chain.from_iterable(data.labels))
        residues = self.residues_ if warm else residue_kind(data.sequences) if has_labels else None
        data = data._replace(sequences=in_capitals(data.sequences)) if residues else data
        scheme = self.scheme_ if warm else None
        if has_labels and (scheme or not warm):
            data, scheme = with_scheme(data, self.scheme, scheme)
        classes, targets = self._targets(data, has_labels, dictionary, self.classes_ if warm else [])
        complete = bool((targets.labels >= 0).all())
        start = self._constrained(self._start(data.sequences, classes, has_labels, warm), scheme, classes)
        evidence = Evidence(data.sequences, self._weighted(targets, data), start.emissions, len(classes))
        takes_strings = self.takes_strings if warm else are_characters(data.sequences)
        lengths = np.quantile(np.diff(evidence.bounds), np.linspace(0, 1, 101), method="nearest")

        def install(estimate: Estimate, history: list[Record]) -> None:
            self._set_classes(classes, takes_strings, targets.sizes, residues)
            self.scheme_ = scheme
            self._install(estimate, history, dictionary, lengths)

        if not warm or complete:
            start = evidence.counted(start)
        if complete and not start.emissions.has_hidden_parts(evidence.observations):
            install(start, [])
        else:
            self._search(evidence, start, has_labels, warm, install)
        return self

    def _targets(
        self, data: Labelled, has_labels: bool, dictionary: TagDictionary | None, known: list[Any]
    ) -> tuple[list[Any], Targets]:
        if has_labels or dictionary:
            labels = dictionary.restrict(data.sequences, data.labels) if dictionary else data.labels
            classes, targets = encode_targets(
                data._replace(labels=labels), known or (dictionary.labels if dictionary else [])
            )
        elif known or self.n_states:
            classes, size = known or list(map(str, range(self.n_states or 0))), sum(map(len, data.sequences))
            targets = Targets(np.full(size, -1, np.int32), data.weights, pad(np.zeros((1, len(classes)), np.float32)))
        else:
            raise DataError("Without labels an HMM needs n_states or a tag_dictionary.")
        if self.n_states not in (None, len(classes)):
            raise OptionError(f"n_states is {self.n_states}, but there are {len(classes)} labels. Leave n_states out.")
        return classes, targets

    def _weighted(self, targets: Targets, data: Labelled) -> Targets:
        """By default the sequences with no label weigh at most half as much as the others, which they would drown."""
        bounds = bounds_of(data.sequences)
        unlabelled, sizes = np.maximum.reduceat(targets.labels, bounds[:-1]) < 0, np.diff(bounds) * targets.weights
        if unlabelled.all() or not unlabelled.any():
            return targets
        share = min(1, 0.5 * sizes[~unlabelled].sum() / sizes[unlabelled].sum())
        weight = share if self.unlabelled_weight is None else self.unlabelled_weight
        return targets._replace(weights=targets.weights * np.where(unlabelled, weight, 1))

    def _start(self, sequences: list[Any], classes: list[Any], has_labels: bool, warm: bool) -> Estimate:
        if warm:
            transitions, emissions = self._relabelled(classes)
            if self.transition_prior is not None:
                transitions = replace(transitions, prior=self.transition_prior)
            return Estimate(transitions, with_prior(emissions, self.emission_prior).knowing(sequences, len(classes)))
        emissions = self._new_emissions(sequences, len(classes), has_labels)
        if emissions.counts:
            raise OptionError("These emissions have parameters already. Start from them with HMM.from_parameters.")
        transitions = self._new_transitions(len(classes), emissions, has_labels)
        return Estimate(transitions, emissions.knowing(sequences, len(classes)))

    def _new_emissions(self, sequences: list[Any], n_states: int, has_labels: bool) -> Emissions:
        if self.templates is not None and self.emissions is not None:
            raise OptionError("templates make the emissions multinomial. Give templates or emissions, not both.")
        asked = self.emissions if self.templates is None else Multinomial(templates=self.templates)
        return choose_emissions(asked, sequences, has_labels, self.emission_prior)

    def _new_transitions(self, n_states: int, emissions: Emissions, has_labels: bool) -> Transitions:
        prior = self.transition_prior if has_labels else self.transition_prior or 0.0
        order = self.order or (2 if isinstance(getattr(emissions, "columns", [emissions])[0], WordEmissions) else 1)
        return Transitions(n_states, order, prior, prior is None if self.stops is None else self.stops, self.beam)

    def _relabelled(self, classes: list[Any]) -> Estimate:
        """The present estimate, with its states at their places among `classes`."""
        transitions, emissions = self._estimate
        places = np.array([classes.index(label) for label in self.classes_])
        counts = [np.zeros((*each.shape[:-1], len(classes))) for each in emissions.counts]
        for old, new in zip(emissions.counts, counts, strict=True):
            new[..., places] = old
        return Estimate(transitions.relabelled(places, len(classes)), emissions.with_counts(counts))

    def _search(self, evidence: Evidence, start: Estimate, has_labels: bool, warm: bool, install: Any) -> None:
        """Baum-Welch from each start, keeping the best result."""
        smoothed = isinstance(start.emissions, WordEmissions)
        max_iter = self.max_iter or (3 if smoothed else 100)  # More iterations draw a tagger away from its labels.
        restarts = (
            1 if warm or (has_labels and not start.emissions.has_hidden_parts(evidence.observations)) else self.restarts
        )
        random, best_objective = np.random.default_rng(self.seed), -np.inf
        best: tuple[Estimate, list[Record]] | None = None
        try:
            with progress(self.verbose) as report:
                for restart in range(restarts):
                    alike = not has_labels and (restart > 0 or not any(evidence.restricted))
                    emissions = (
                        start.emissions if warm else start.emissions.scattered(evidence.observations, random, alike)
                    )
                    history: list[Record] = []
                    steps = baum_welch(evidence, start._replace(emissions=emissions), max_iter, self.tol, self.threads)
                    for estimate, objective, converged in steps:
                        history.append({"iteration": len(history) + 1, "objective": objective})
                        history[-1] |= {"converged": True} if converged else {}
                        best = (estimate, history) if restart == 0 else best
                        report((restart + len(history) / max_iter) / restarts, history[-1])
                    if restarts > 1 and (objective := evidence.improved(estimate, self.threads)[0]) > best_objective:
                        best, best_objective = (estimate, history), objective
        finally:
            if best:
                install(*best)

    def partial_fit(
        self, sequences: Iterable[Any], labels: Iterable[Sequence[Any]], sample_weight: Iterable[float] | None = None
    ) -> Self:
        """Add labelled sequences. The result is that of training on all the data at once."""
        data = as_labelled(sequences, labels, sample_weight)
        fitted = hasattr(self, "classes_")
        data = data._replace(sequences=in_capitals(data.sequences)) if fitted and self.residues_ else data
        earlier = self.scheme_ if fitted else None
        earlier = widened(earlier, data.labels) if earlier and self.scheme == "auto" else earlier
        data, scheme = with_scheme(
            data, "none" if fitted and not earlier and self.classes_ != ["O"] else self.scheme, earlier
        )
        classes = sorted(encode_targets(data, self.classes_ if fitted else [])[0])
        targets = encode_targets(data, classes)[1]
        start = self._constrained(self._start(data.sequences, classes, True, fitted), scheme, classes)
        evidence = Evidence(data.sequences, targets, start.emissions, len(classes))
        if (targets.labels < 0).any() or start.emissions.has_hidden_parts(evidence.observations):
            raise DataError("partial_fit only counts. For missing labels, mixtures or partly missing vectors, use fit.")
        if not fitted:
            return self.fit(*data)
        sizes = Counter(self.data_) + Counter(targets.sizes)
        self._set_classes(classes, self.takes_strings and are_characters(data.sequences), dict(sizes), self.residues_)
        self.scheme_ = scheme
        self._install(evidence.counted(start), [], self._dictionary, self._lengths)
        return self

    def _install(
        self, estimate: Estimate, history: list[Record], dictionary: TagDictionary | None, lengths: Array
    ) -> None:
        self._estimate, self.history_, self._dictionary, self._lengths = estimate, history, dictionary, lengths
        self.emissions_, self.chain_ = estimate.emissions, estimate.transitions.chain
        self.converged_ = not history or bool(history[-1].get("converged"))

    def _constrained(self, estimate: Estimate, scheme: Scheme | None, classes: list[Any]) -> Estimate:
        banned = banned_moves(scheme, classes, self.forbidden) if scheme or self.forbidden else None
        return estimate._replace(transitions=replace(estimate.transitions, banned=banned))
