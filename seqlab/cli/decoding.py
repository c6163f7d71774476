"""The options of `tag` that choose how to decode and what to report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import click

from seqlab.cli.options import together
from seqlab.corpus import Sentence, words_of
from seqlab.errors import DataError, NoPathError, OptionError
from seqlab.io.lists import read_costs
from seqlab.taggers import Tagger

options = together(
    click.option("--confidence", is_flag=True, help="Add the probability of each label, and in jsonl of each span."),
    click.option("--nbest", type=int, metavar="N", help="Give the N best paths, with their probabilities."),
    click.option("--samples", type=int, metavar="N", help="Give N paths drawn from the posterior."),
    click.option("--seed", type=click.IntRange(0), metavar="N", help="For --samples."),
    click.option(
        "--decoding", type=click.Choice(["viterbi", "posterior"]), help="Default: posterior for proteins, else viterbi."
    ),
    click.option("--costs", metavar="FILE", help="Lines of TRUE CHOSEN COST. Gives the path of least expected cost."),
    click.option("--pin", multiple=True, metavar="WORD=TAG[|TAG]", help="Allow a word only these labels. Repeatable."),
    click.option(
        "--forbid", multiple=True, metavar="'TAG TAG'", help="Forbid a move; ^ and $ are the ends. Repeatable."
    ),
    click.option("--missing", metavar="TOKEN", help="For an HMM: a token that stands for a missing one."),
)


@dataclass
class Decoding:
    model: Tagger
    confidence: bool
    nbest: int | None
    samples: int | None
    seed: int | None
    decoding: str | None
    costs: str | None
    pin: tuple[str, ...]
    forbid: tuple[str, ...]
    missing: str | None
    with_spans: bool = False

    def __post_init__(self) -> None:
        if (self.nbest is not None) + (self.samples is not None) + bool(self.costs or self.decoding == "posterior") > 1:
            raise OptionError("Choose one of --nbest, --samples, and --decoding or --costs.")
        if self.missing is not None and not self.model.generative:
            raise OptionError("Only an HMM can sum out a missing token. Leave --missing out.")
        self.allowed = dict(map(self._read_pin, self.pin))
        self.forbidden = list(map(self._read_move, self.forbid))
        self.cost_table = (
            {(self._label(a), self._label(b)): cost for a, b, cost in read_costs(self.costs)} if self.costs else None
        )

    @property
    def adds_fields(self) -> bool:
        return self.confidence or self.nbest is not None or self.samples is not None

    @cached_property
    def _labels(self) -> dict[str, Any]:
        return {str(label): label for label in self.model.classes_}

    def _label(self, name: str) -> Any:
        if name not in self._labels:
            raise OptionError(f"The model has no label {name!r}. It has {' '.join(list(self._labels)[:50])}.")
        return self._labels[name]

    def _read_pin(self, pin: str) -> tuple[str, set[Any]]:
        if (cut := pin.find("=", 1)) < 0:
            raise OptionError(f"Write --pin as WORD=TAG or 'WORD=TAG|TAG', not {pin!r}.")
        names = pin[cut + 1 :]
        return pin[:cut], set(map(self._label, [names] if names in self._labels else names.split("|")))

    def _read_move(self, move: str) -> tuple[Any, Any]:
        if len(names := move.split()) != 2:
            raise OptionError(f"Write --forbid as two labels in quotes, as in 'DET VERB', not {move!r}.")
        before, after = (
            None if name == end and name not in self._labels else self._label(name)
            for name, end in zip(names, "^$", strict=True)
        )
        return before, after

    def label(self, batch: list[Sentence]) -> None:
        try:
            self._fill(batch)
        except NoPathError as error:
            tokens = " ".join(map(str, batch[error.sequence].tokens))
            raise DataError(f"The model and the constraints allow no labelling of {tokens!r:.80}.") from None

    def _fill(self, batch: list[Sentence]) -> None:
        model, sequences = self.model, [sentence.tokens for sentence in batch]
        limits: dict[str, Any] = {"forbidden": self.forbidden}
        if self.allowed:
            limits["pins"] = [list(map(self.allowed.get, words_of(tokens))) for tokens in sequences]
        if self.missing is not None:
            sequences = [[None if token == self.missing else token for token in tokens] for tokens in sequences]
        labels = model.predict(sequences, decoding=self.decoding, costs=self.cost_table, **limits)
        fields: dict[str, list[Any]] = {"labels": labels}
        if self.nbest is not None:
            fields["paths"] = model.predict_nbest(sequences, self.nbest, **limits)
        if self.samples is not None:
            drawn = model.sample_labels(sequences, self.samples, self.seed, **limits)
            fields["paths"] = [[(path, None) for path in paths] for paths in drawn]
            self.seed = None if self.seed is None else self.seed + 1  # The next batch gets other draws.
        if self.confidence:
            fields["confidence"] = model.confidence(sequences, labels, **limits)
        if scheme := model.scheme_ if self.with_spans else None:
            fields["spans"] = (
                model.spans(sequences, labels, **limits) if self.confidence else list(map(scheme.spans, labels))
            )
        for name, values in fields.items():
            for sentence, value in zip(batch, values, strict=True):
                setattr(sentence, name, value)
