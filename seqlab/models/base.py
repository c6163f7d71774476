"""What every model answers once it can turn sequences into a lattice."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from seqlab.arrays import Array, bounds_of, chunks, split
from seqlab.errors import NoPathError, NotFittedError
from seqlab.lattice.chain import Lattice
from seqlab.lattice.forward_backward import forward_backward
from seqlab.lattice.viterbi import viterbi
from seqlab.models.inputs import MAX_LABELS, as_labelled, as_sequences
from seqlab.models.options import Options, number
from seqlab.native.threads import ordered_map
from seqlab.state import State, require

Answer = TypeVar("Answer")
UNSAVED = ("threads", "verbose", "warm_start")
CHUNK = 4000  # Tokens decoded at a time: few enough that their arrays stay in the processor's cache.


@dataclass(eq=False, repr=False, kw_only=True)
class Model(Options):
    method: ClassVar[str]

    threads: int | None = number(None, 1, whole=True)
    seed: int = number(0, 0, whole=True)
    verbose: bool | None = None

    def lattice(self, sequences: Any) -> Lattice:
        """The scores of a list of sequences, for the routines in `seqlab.lattice`."""
        raise NotImplementedError

    def _set_classes(self, classes: list[Any], takes_strings: bool) -> None:
        self.classes_ = classes
        self._class_array = np.array(classes, object)
        self._takes_strings = takes_strings

    def _require_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not trained. Call fit, or open one with seqlab.load.")

    def _checked(self, sequences: Iterable[Any]) -> list[Any]:
        self._require_fitted()
        return as_sequences(sequences, self._takes_strings)

    def _map(self, answer: Callable[[Lattice], list[Answer]], sequences: list[Any]) -> list[Answer]:
        """An answer for each sequence, worked out a chunk at a time on all threads."""
        if len(sequences) == 1:
            return answer(self.lattice(sequences))

        def work(chunk: slice) -> list[Answer]:
            try:
                return answer(self.lattice(sequences[chunk]))
            except NoPathError as error:
                raise NoPathError(chunk.start + error.sequence) from None

        return list(chain.from_iterable(ordered_map(work, chunks(bounds_of(sequences), CHUNK), self.threads)))

    def _named(self, labels: Array, bounds: Array) -> list[list[Any]]:
        return split(self._class_array.take(labels).tolist(), bounds)

    def _best_labels(self, lattice: Lattice) -> list[list[Any]]:
        return self._named(viterbi(lattice).labels, lattice.bounds)

    def _marginals(self, lattice: Lattice) -> list[list[dict[Any, float]]]:
        rows = forward_backward(lattice).marginals[:, : len(self.classes_)].tolist()
        return split([dict(zip(self.classes_, row, strict=True)) for row in rows], lattice.bounds)

    def predict(self, sequences: Iterable[Any]) -> list[list[str]]:
        """The most probable labels of each sequence."""
        sequences = self._checked(sequences)
        return [self._predict_one(sequences[0])] if len(sequences) == 1 else self._map(self._best_labels, sequences)

    def predict_marginals(self, sequences: Iterable[Any]) -> list[list[dict[str, float]]]:
        """For each token, the probability of every label."""
        return self._map(self._marginals, self._checked(sequences))

    def tag(self, tokens: Iterable[Any]) -> list[tuple[Any, str]]:
        """One sequence's (token, label) pairs."""
        if type(tokens) is not list or not hasattr(self, "classes_"):
            [tokens] = self._checked([tokens])
        return list(zip(tokens, self._predict_one(tokens)))  # noqa: B905 (a keyword would triple the cost of zip)

    def _predict_one(self, tokens: Any) -> list[Any]:
        return self._best_labels(self.lattice([tokens]))[0]

    def tag_sents(self, sentences: Iterable[Any]) -> list[list[tuple[Any, str]]]:
        sequences = self._checked(sentences)
        return list(map(list, map(zip, sequences, self.predict(sequences))))

    def score(self, sequences: Iterable[Any], labels: Iterable[Sequence[str]]) -> float:
        """The share of tokens labelled right."""
        data = as_labelled(sequences, labels)
        pairs = zip(chain.from_iterable(self.predict(data.sequences)), chain.from_iterable(data.labels), strict=True)
        return float(np.mean([predicted == gold for predicted, gold in pairs if gold is not None]))

    def state(self) -> State:
        self._require_fitted()
        # How a model runs is the choice of whoever opens it.
        options = {name: value for name, value in self.get_params().items() if name not in UNSAVED}
        return {"method": self.method, "options": options, "classes": self.classes_, "strings": self._takes_strings}

    @classmethod
    def restore(cls, state: State) -> Self:
        model, classes = cls(**state["options"]), state["classes"]
        require(isinstance(classes, list) and set(map(type, classes)) in ({str}, {int}), "labels")
        require(len(set(classes)) == len(classes) <= MAX_LABELS, "labels")
        model._set_classes(classes, bool(state["strings"]))
        return model
