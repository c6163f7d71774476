"""Cuts signals or DNA into runs of hidden states."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from seqlab.arrays import Array
from seqlab.bio import dna
from seqlab.data.signals import Run, Signal, Signals
from seqlab.errors import DataError, InputTypeError, OptionError
from seqlab.io.bio.signals import read_signals
from seqlab.models.hmm.model import HMM
from seqlab.models.hmm.selection import choose_states
from seqlab.models.tagger import Tagger
from seqlab.scorers.emissions import Categorical
from seqlab.scorers.emissions.number_kinds import suited_to_numbers
from seqlab.scorers.emissions.numbers import stacked
lazy from seqlab.io.output import signal_page

PIECE = 10_000  # Positions in a sequence to train on.
MOST_LEARNED, MOST_TRIED = 2_000_000, 100_000  # Positions to train on, and to choose the number of states by.
TRIED, RESTARTS = range(1, 7), 3
MOST_SHOWN = 8  # Columns.


@dataclass(repr=False)
class Segmentation:
    """What `segment` returns. A notebook draws the signals with their states.

    Parameters
    ----------
    model : Tagger
        The HMM that was learned, or the model that was given. It has `save`.
    signals : Signals
        The input: its `parts`, each with a `name` and `values`, and the names of its `columns`.
    paths : list of ndarray
        For each part, the state at each position, as an index into `model.classes_`.

    Attributes
    ----------
    runs : list of Run
        Each has a `contig`, a `start`, an `end` and a `state`. Positions count from 0 and leave out the end.

    Examples
    --------
    >>> import seqlab
    >>> found = seqlab.segment([0.1, 0.0, 0.2, 5.0, 5.2, 4.9], 2)
    >>> print(*found.bed_lines(), sep="")  # doctest: +NORMALIZE_WHITESPACE
    signal 0 3 0
    signal 3 6 1
    """

    model: Tagger
    signals: Signals
    paths: list[Array]

    @property
    def runs(self) -> list[Run]:
        return list(self._runs())

    @property
    def _order(self) -> Array:
        """Of the states, by their names."""
        return np.argsort([str(name).zfill(4) for name in self.model.classes_])

    def _runs(self) -> Iterator[Run]:
        names = np.array(list(map(str, self.model.classes_)), object)
        for signal, path in zip(self.signals.parts, self.paths, strict=True):
            firsts = np.flatnonzero(np.diff(path, prepend=np.int16(-1)))
            starts, ends = signal.located(firsts, np.append(firsts[1:], len(path)))
            yield from map(Run, repeat(signal.name), starts.tolist(), ends.tolist(), names[path[firsts]])

    def bed_lines(self) -> Iterator[str]:
        """Give the runs as the lines of a BED file."""
        for contig, start, end, state in self._runs():
            yield f"{'_'.join(contig.split()) or '.'}\t{start}\t{end}\t{'_'.join(state.split()) or '.'}\n"

    def rows(self) -> list[list[str]]:
        """Give a table: a header, and for each state its share of the positions, its runs and its means."""
        n_states, shown = len(self.model.classes_), self.signals.columns[:MOST_SHOWN]
        sizes = sum(
            np.bincount(path[k : k + MOST_LEARNED], minlength=n_states)
            for path in self.paths
            for k in range(0, len(path), MOST_LEARNED)
        )
        n_runs = sum(
            np.bincount(path[np.diff(path, prepend=np.int16(-1)) != 0], minlength=n_states) for path in self.paths
        )
        figures = zip(
            self.model.classes_,
            np.array(sizes / np.sum(sizes)),
            np.asarray(n_runs),
            _means(self.signals.parts, self.paths, n_states),
            strict=True,
        )
        rows = [
            [
                str(state),
                f"{share:.1%}",
                f"{count:,}",
                *("" if np.isnan(x) else f"{x:.4g}" for x in means[: len(shown)]),
            ]
            for state, share, count, means in figures
        ]
        return [["State", "Share", "Runs", *(f"Mean {name}" for name in shown)], *(rows[k] for k in self._order)]

    def html(self, title: str = "Segmentation") -> str:
        """Draw the signals with their states, as one HTML page that needs no other file.

        Parameters
        ----------
        title : str, optional
            The heading of the page.
        """
        return signal_page.page(self._repr_html_(), title)

    def _repr_html_(self) -> str:
        return signal_page.render(self.signals, self.paths, self.rows(), self._order)

    def __repr__(self) -> str:
        return f"<Segmentation of {sum(map(len, self.paths)):,} positions into {len(self.model.classes_)} states>"


def segment(
    source: Any,
    n_states: int | None = None,
    *,
    model: Tagger | None = None,
    columns: Sequence[str] | None = None,
    bin: int | None = None,
    **options: Any,
) -> Segmentation:
    """Cut numeric tracks or DNA into runs of states, which an HMM learns without labels.

    The states are numbered from 0 by their rising means, or by their GC content.

    Parameters
    ----------
    source : path, list of paths, array_like or dict
        CSV, TSV, bedGraph, FASTA or GenBank; several bedGraph files are tracks along the same sequences. Or the
        numbers of one sequence, with a column for each track; or {name: numbers or DNA}.
    n_states : int, optional
        By default 2 for DNA, and otherwise the number from 1 to 6 with the best BIC.
    model : Tagger, optional
        A trained one to use as it is.
    columns : list of str, optional
        The columns of a table to segment. By default all that hold numbers, other than positions and times.
    bin : int, optional
        The width of the bins that intervals are averaged in. By default their own grid, or else 100.
    **options
        Those of `HMM`, such as `emissions` and `durations`.

    Returns
    -------
    Segmentation
        The runs, the model, and a drawing.

    Examples
    --------
    >>> import seqlab
    >>> seqlab.segment("corpora/sample.bedgraph").runs[1]
    Run(contig='chr1', start=15000, end=21000, state='2')
    """
    signals = _signals_of(source, columns, bin)
    if model is None:
        model = _learned(signals.parts, n_states, options)
    elif n_states or options.keys() - {"threads", "verbose", "seed"}:
        raise OptionError("A trained model is used as it is. Leave out the number of states and the other options.")
    return Segmentation(model, signals, model.paths([part.values for part in signals.parts]))


def _signals_of(source: Any, columns: Sequence[str] | None, bin: int | None) -> Signals:
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(paths, list | tuple) and paths and isinstance(paths[0], str | os.PathLike):
        signals = read_signals(paths, columns, bin)
    elif columns or bin:
        raise OptionError("columns and bin apply to files.")
    elif not hasattr(source, "__len__"):
        raise InputTypeError(f"Give a file, an array of numbers, or a dict of those, not {source!r:.40}.")
    else:
        given = source if isinstance(source, Mapping) else {"signal": source}
        values = [
            each if isinstance(each, str) else stacked([each.to_numpy() if hasattr(each, "to_numpy") else each], 0)
            for each in given.values()
        ]
        parts = [Signal(str(name), each) for name, each in zip(given, values, strict=True) if len(each)]
        names = list(map(str, getattr(source, "columns", range(parts[0].numbers(slice(1)).shape[1] if parts else 0))))
        signals = Signals(parts, ["GC"] if parts and isinstance(parts[0].values, str) else names)
    if not signals.parts:
        raise DataError("There is nothing to segment.")
    dna.check({part.name: part.values for part in signals.parts if isinstance(part.values, str)})
    return signals


def _learned(parts: list[Signal], n_states: int | None, options: dict[str, Any]) -> HMM:
    pieces = [
        Signal(part.name, part.values[k : k + PIECE]) for part in parts for k in range(0, len(part.values), PIECE)
    ]
    size = sum(len(piece.values) for piece in pieces)
    if isinstance(pieces[0].values, str):  # Pairs of bases tell CpG islands from DNA that is only rich in C and G.
        n_states, options = n_states or 2, {"emissions": Categorical(order=1, symbols=list("ACGT"))} | options
    elif options.get("emissions") is None:
        options = options | {"emissions": suited_to_numbers([part.values for part in parts], 0.0)}
    # Several starts are tried on a sample, and the best goes on with more of the data.
    spread = pieces[:: 1 + size // (10 * MOST_TRIED)]
    tried = [piece.values[: PIECE * MOST_TRIED // sum(len(each.values) for each in spread)] for piece in spread]
    criterion = "held_out" if getattr(asked := options.get("emissions"), "kind", asked) == "kernel-density" else "bic"
    searching = (
        {"restarts": RESTARTS, "tol": 1e-5, "transition_prior": 0.01} | options | {"verbose": False, "durations": None}
    )
    model = choose_states(
        tried, [n_states] if n_states is not None else TRIED, criterion, held_out=False, **searching
    ).model
    pieces = pieces[:: -(-size // MOST_LEARNED)]
    sequences = [piece.values for piece in pieces]
    model.set_params(verbose=None, warm_start=True).set_params(**options).fit(sequences).set_params(warm_start=False)
    means = _means(pieces, model.paths(sequences), len(model.classes_))
    return model.renamed(list(map(str, means.sum(axis=1).argsort(kind="stable").argsort())))


def _means(parts: list[Signal], paths: list[Array], n_states: int) -> Array:
    """(states, columns). NaN for a state that is never used."""
    sums, counts = np.zeros((2, n_states, parts[0].numbers(slice(1)).shape[1]))
    for part, path in zip(parts, paths, strict=True):
        for block in (slice(k, k + MOST_LEARNED) for k in range(0, len(path), MOST_LEARNED)):
            for d, column in enumerate(part.numbers(block).T):
                sums[:, d] += np.bincount(path[block], np.nan_to_num(column), n_states)
                counts[:, d] += np.bincount(path[block], ~np.isnan(column), n_states)
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
