"""What every model answers once it can turn sequences into a lattice."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from seqlab.arrays import Array, bounds_of, chunks, split, without_collections
from seqlab.errors import DataError, NoPathError, NotFittedError, OptionError
from seqlab.features.residues import check_alphabet
from seqlab.io.page import TaggedSentence, TaggedSentences
from seqlab.lattice import inference
from seqlab.lattice.chain import Chain, Lattice, PairChain
from seqlab.models.constraints import Constraints, Costs, Forbidden, LabelIndex, Pins, cost_matrix
from seqlab.models.fused import Fused
from seqlab.models.inputs import MAX_LABELS, as_labelled, as_sequences
from seqlab.models.options import Options, choice, number
from seqlab.models.windows import WINDOW, path_by_windows
from seqlab.native.threads import ordered_map
from seqlab.spans import SCHEMES, Scheme
from seqlab.state import State, require

Answer = TypeVar("Answer")
UNSAVED = ("threads", "verbose", "warm_start")
CHUNK = 6000  # Tokens decoded at a time: few enough that their arrays stay in the processor's cache.


@contextmanager
def _counting_from(first: int) -> Iterator[None]:
    """For an error in a chunk, which numbers its sequences from 0."""
    try:
        yield
    except NoPathError as error:
        raise NoPathError(first + error.sequence) from None


@dataclass(eq=False, repr=False, kw_only=True)
class Model(Options):
    """`pins` and `forbidden` restrict the paths that a question is about: see `constraints.py`."""

    method: ClassVar[str]
    chained = True  # Whether a label depends on the one before.
    generative = False  # Whether it models the tokens too.
    probabilistic = True  # Whether its scores are log probabilities, up to a constant.

    threads: int | None = number(None, 1, whole=True)
    seed: int = number(0, 0, whole=True)
    verbose: bool | None = None
    scheme: str = choice("auto", "auto", "none", *SCHEMES)
    forbidden: Sequence[tuple[Any, Any]] | None = None

    if TYPE_CHECKING:  # Set by training, and so no options.
        chain_: Chain | PairChain = field(init=False)
        residues_: str | None = field(init=False)  # "dna" or "protein", if it was trained on such
        scheme_: Scheme | None = field(init=False)
        history_: list[dict[str, Any]] = field(init=False)

    def lattice(self, sequences: Any, exact: bool = False) -> Lattice:
        """The scores of a list of sequences. Unless `exact`, they need only be good for finding the best path."""
        raise NotImplementedError

    def _set_classes(
        self, classes: list[Any], takes_strings: bool, data: dict[str, int] | None = None, residues: str | None = None
    ) -> None:
        self.residues_ = residues
        self.data_ = data  # How many sequences and tokens it was last trained on.
        self.classes_ = classes
        self._class_array = np.array(classes, object)
        self._index = LabelIndex.of(classes)
        self.takes_strings = takes_strings

    def _require_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not trained. Call fit, or open one with seqlab.load.")

    def checked(self, sequences: Iterable[Any]) -> list[Any]:
        self._require_fitted()
        listed = as_sequences(sequences, self.takes_strings)
        if self.residues_:
            check_alphabet(listed, self.residues_)
        return listed

    def _map(
        self,
        answer: Callable[[Lattice, slice], list[Answer]],
        sequences: Iterable[Any],
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
        exact: bool = True,
    ) -> list[Answer]:
        """An answer for each sequence, worked out a chunk at a time on all threads."""
        listed = self.checked(sequences)
        if exact and not self.probabilistic:
            reason = "it only ranks paths. For probabilities, train a crf, memm, hmm, logistic or naive-bayes model"
            raise OptionError(f"This {self.method} model gives no probabilities: {reason}.")
        constraints = None if pins is None and not forbidden else Constraints(self._index, listed, pins, forbidden)

        def work(chunk: slice) -> list[Answer]:
            lattice = self.lattice(listed[chunk], exact)
            with _counting_from(chunk.start):
                return answer(constraints.apply(lattice, chunk) if constraints else lattice, chunk)

        parts = chunks(bounds_of(listed), CHUNK)
        if len(parts) == 1:
            return work(parts[0])
        with without_collections():
            return list(chain.from_iterable(ordered_map(work, parts, self.threads)))

    def _named(self, labels: Array, bounds: Array) -> list[list[Any]]:
        return split(self._class_array.take(labels).tolist(), bounds)

    def label_ids(self, labels: Iterable[Iterable[Any]]) -> Array:
        return np.fromiter(map(self._index.__getitem__, chain.from_iterable(labels)), np.int32)

    def predict(
        self,
        sequences: Iterable[Any],
        *,
        pins: Pins | None = None,
        forbidden: Forbidden | None = None,
        decoding: str | None = None,
        costs: Costs | None = None,
    ) -> list[list[str]]:
        """The most probable path of each sequence.

        With decoding="posterior", the possible path with most labels right in expectation; with `costs`, the one of
        least expected cost. Posterior decoding is the default for proteins.
        """
        listed = self.checked(sequences)
        if decoding not in (None, "viterbi", "posterior"):
            raise OptionError(f"decoding is {decoding!r}. Choose from viterbi, posterior.")
        by_risk = (decoding or self.default_decoding) == "posterior" or costs is not None
        if not (by_risk or forbidden or self.residues_) and pins is None:
            return [self.predict_one(listed[0])] if len(listed) == 1 else self._best_labels(listed)
        matrix = None if costs is None else cost_matrix(self._index, costs)

        def decode(lattice: Lattice) -> Array:
            return inference.least_risk_paths(lattice, matrix) if by_risk else inference.best_paths(lattice)

        if self.residues_ and pins is None and max(map(len, listed), default=0) > WINDOW:
            return [self._class_array[path].tolist() for path in self.paths(listed, decode, forbidden, by_risk)]
        return self._map(lambda each, _: self._named(decode(each), each.bounds), listed, pins, forbidden, by_risk)

    def _best_labels(self, listed: list[Any]) -> list[list[str]]:
        """Naming the labels is left to this thread, or the others would contend for those few strings."""
        bounds, named = bounds_of(listed), []
        parts = chunks(bounds, 2 * CHUNK)

        def work(chunk: slice) -> Array:
            with _counting_from(chunk.start):
                return self.label_path(listed[chunk])

        with without_collections():
            for chunk, path in zip(parts, ordered_map(work, parts, self.threads), strict=True):
                named += self._named(path, bounds[chunk.start : chunk.stop + 1] - bounds[chunk.start])
        return named

    def _fused(self) -> Fused | None:
        return None

    def label_path(self, sequences: Sequence[Any]) -> Array:
        """What `predict` gives for one batch, as indices into `classes_` laid end to end."""
        if not self.residues_:
            path = fused.best_paths(sequences) if (fused := self._fused()) else None
            return inference.best_paths(self.lattice(sequences)) if path is None else path
        by_risk = self.default_decoding == "posterior"
        decode = inference.least_risk_paths if by_risk else inference.best_paths
        return np.concatenate([np.zeros(0, np.int32), *self.paths(list(sequences), decode, None, by_risk)])

    @property
    def default_decoding(self) -> str:
        """Runs of structure have no sure ends, and the best path misses many of them."""
        return "posterior" if self.residues_ == "protein" and self.probabilistic else "viterbi"

    def paths(
        self,
        sequences: list[Any],
        decode: Callable[[Lattice], Array] = inference.best_paths,
        forbidden: Forbidden | None = None,
        exact: bool = False,
    ) -> list[Array]:
        """Arrays of indices into `classes_`. However long a sequence is, the working memory stays the same."""

        def whole(listed: list[Any]) -> list[Array]:
            return self._map(lambda each, _: np.split(decode(each), each.bounds[1:-1]), listed, None, forbidden, exact)

        def by_windows(sequence: Any) -> Array:
            return path_by_windows(len(sequence), lambda window: whole([sequence[window]])[0], self.threads)

        short = iter(whole([each for each in sequences if len(each) <= WINDOW]))
        return [next(short) if len(each) <= WINDOW else by_windows(each) for each in sequences]

    def tag(self, tokens: Iterable[Any]) -> list[tuple[Any, str]]:
        """One sequence's (token, label) pairs."""
        if type(tokens) is not list or not hasattr(self, "classes_"):
            [tokens] = self.checked([tokens])
        labels = self.predict([tokens])[0] if self.residues_ else self.predict_one(tokens)
        return TaggedSentence(zip(tokens, labels))  # noqa: B905 (a keyword would triple the cost of zip)

    def predict_one(self, tokens: Any) -> list[Any]:
        path = fused.best_path(tokens) if (fused := self._fused()) else None
        return self._class_array.take(inference.best_paths(self.lattice([tokens])) if path is None else path).tolist()

    def tag_sents(self, sentences: Iterable[Any]) -> list[list[tuple[Any, str]]]:
        sequences = self.checked(sentences)
        return TaggedSentences(map(list, map(zip, sequences, self.predict(sequences))))

    def score(self, sequences: Iterable[Any], labels: Iterable[Sequence[str]]) -> float:
        """The share of tokens labelled right."""
        data = as_labelled(sequences, labels)
        pairs = zip(chain.from_iterable(self.predict(data.sequences)), chain.from_iterable(data.labels), strict=True)
        right = [guess in gold if isinstance(gold, Set) else guess == gold for guess, gold in pairs if gold is not None]
        if not right:
            raise DataError("There are no labelled tokens to score.")
        return sum(right) / len(right)

    def sample(self, n: int = 1, length: int | None = None, seed: int | None = None, labels: bool = False) -> Any:
        raise self._not_generative("sample text", "sample_labels draws labels for given tokens")

    def log_prob(self, sequences: Iterable[Any], labels: Iterable[Sequence[Any]] | None = None) -> Array:
        raise self._not_generative("say how likely a text is", "predict_nbest gives the probability of labels")

    def _not_generative(self, action: str, instead: str) -> OptionError:
        reason = "it models labels given the tokens, and knows nothing of how tokens arise"
        return OptionError(f"This {self.method} model cannot {action}: {reason}. Train an HMM; {instead}.")

    @property
    def vocabulary_(self) -> list[Any] | None:
        """The words that it was trained on, if its tokens are words."""
        return None

    def strongest_features(self, n: int = 10) -> dict[Any, list[tuple[str, float]]]:
        """For each label, the n features that speak most for it, with their scores."""
        raise NotImplementedError

    def evidence(self, tokens: Any) -> list[list[tuple[str, Array]]]:
        """For each token, the named parts of its score for every label."""
        raise NotImplementedError

    def state(self) -> State:
        self._require_fitted()
        # How a model runs is the choice of whoever opens it.
        options = {name: value for name, value in self.get_params().items() if name not in UNSAVED}
        return {
            "method": self.method,
            "options": options,
            "classes": self.classes_,
            "strings": self.takes_strings,
            "data": self.data_,
            "residues": self.residues_,
            "scheme": self.scheme_ and asdict(self.scheme_),
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        model, classes = cls(**state["options"]), state["classes"]
        require(isinstance(classes, list) and set(map(type, classes)) in ({str}, {int}), "labels")
        require(len(set(classes)) == len(classes) <= MAX_LABELS, "labels")
        model._set_classes(classes, bool(state["strings"]), state["data"], state.get("residues"))
        model.scheme_ = state["scheme"] and Scheme(**state["scheme"])
        return model
