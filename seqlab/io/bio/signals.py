"""Opens signals to segment: DNA, or tables of numbers, whose intervals are laid on one grid of bins."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from seqlab.arrays import Array
from seqlab.data.signals import Signal, Signals
from seqlab.errors import DataError, OptionError
from seqlab.io.bio.genome_files import LARGEST_FILE, genome_format, read_sequences
from seqlab.io.bio.signal_tables import NumberTable, read_table
from seqlab.io.files import PathLike, display_name, read_blocks
from seqlab.options import check_count

MOST_BINS = 200_000_000
USUAL_BIN = 100  # For intervals that lie on no grid, as the runs of equal depth do.


def read_signals(paths: Sequence[PathLike], columns: Sequence[str] | None, bin: int | None) -> Signals:
    """Several tables are further tracks along the same sequences."""
    tables = []
    check_count("bin", 1 if bin is None else bin, 10**9)
    for path in paths:
        name, blocks = display_name(path), read_blocks(path)
        first = next(blocks, "")
        if genome_format(first[:100_000]) in ("fasta", "genbank"):
            if len(paths) > 1 or columns or bin:
                raise OptionError(
                    "DNA is segmented one file at a time, base by base. Leave out other files and options."
                )
            sequences = read_sequences(chain([first], blocks), name).sequences
            return Signals([Signal(*each) for each in sequences.items() if each[1]], ["GC"])
        parts, size = [first], 0
        for block in blocks:
            parts.append(block)
            if (size := size + len(block)) > LARGEST_FILE:
                raise DataError(f"{name} has over {LARGEST_FILE:,} characters, which is the limit. Use wider bins.")
        tables.append(read_table("".join(parts), name, Path(path).name.partition(".")[0] or "signal", columns))
    if len(tables) == 1 and not bin and _are_observations(tables[0]):
        return Signals([_rows_of(tables[0], contig) for contig in tables[0].contigs], tables[0].columns)
    if any(table.starts is None for table in tables):
        raise OptionError(
            "Several files, or bins, need positions, as in bedGraph. Otherwise give one table, with all the columns."
        )
    return _binned(tables, bin or _own_bin(tables))


def _are_observations(table: NumberTable) -> bool:
    """Rows with no places, single positions, and scattered probes are taken as they are."""
    if table.starts is None or table.ends is None or (table.ends - table.starts == 1).all():
        return True
    span = sum(table.ends[rows].max() - table.starts[rows].min() for rows in table.contigs.values())
    return bool(np.gcd.reduce(table.starts) == 1 and (table.ends - table.starts).sum() < span / 20)


def _rows_of(table: NumberTable, contig: str) -> Signal:
    rows = table.contigs[contig]
    if table.starts is None or table.ends is None:
        return Signal(contig, table.values[rows])
    rows = rows[np.argsort(table.starts[rows], kind="stable")]
    if (overlaps := table.starts[rows][1:] < table.ends[rows][:-1]).any():
        raise DataError(
            f"Two rows of {contig!r:.60} overlap at position {table.starts[rows][overlaps.argmax() + 1] + 1:,}."
        )
    return Signal(contig, table.values[rows], table.starts[rows], table.ends[rows])


def _own_bin(tables: list[NumberTable]) -> int:
    """The grid that the intervals lie on, wherever it begins."""
    parts = (_rows_of(table, contig) for table in tables for contig in table.contigs)
    step = int(np.gcd.reduce(np.concatenate([np.diff(np.asarray(part.starts)) for part in parts])))
    are_single = all((np.subtract(table.ends, table.starts) == 1).all() for table in tables)  # type: ignore[arg-type]
    return step if step > 1 else 1 if are_single else USUAL_BIN


def _binned(tables: list[NumberTable], size: int) -> Signals:
    # A track of depths with no 0 in it has left those out. In any other, what is left out is missing.
    are_whole = [bool((np.nan_to_num(table.values) % 1 == 0).all()) for table in tables]
    gaps = [
        0.0 if whole and (table.values > 0).all() else np.nan for table, whole in zip(tables, are_whole, strict=True)
    ]
    signals, n_bins = [], 0
    for contig in dict.fromkeys(chain.from_iterable(table.contigs for table in tables)):
        own = [_rows_of(table, contig) if contig in table.contigs else None for table in tables]
        spans = np.array([part.located(np.array(0), np.array(len(part.values))) for part in own if part])
        first, last = spans.min(), spans.max()
        if (n_bins := n_bins + (last - first) // size) > MOST_BINS:
            raise OptionError(
                f"That makes over {MOST_BINS:,} bins of {size:,}, which is the limit. Give a wider --bin."
            )
        edges = np.append(np.arange(first, last, size), last)
        tracks = [
            _means(part, edges, gap, whole) if part else np.full((len(edges) - 1, len(table.columns)), gap)
            for table, part, gap, whole in zip(tables, own, gaps, are_whole, strict=True)
        ]
        signals.append(Signal(contig, np.hstack(tracks), edges[:-1], edges[1:]))
    notes = f"Bins have {size:,} positions." + " Where a track of depths lists nothing, it is 0." * (0 in gaps)
    return Signals(signals, [column for table in tables for column in table.columns], notes)


def _means(part: Signal, edges: Array, gap: float, is_whole: bool) -> Array:
    """Over each bin, weighted by overlap. Counts stay whole."""
    values, knots = (
        part.numbers(),
        np.column_stack(part.located(np.arange(len(part.values)), np.arange(len(part.values)) + 1)),
    )

    def integral(heights: Array) -> Array:
        sums = np.append(0, heights * (knots[:, 1] - knots[:, 0])).cumsum()
        return np.diff(np.interp(edges, knots.ravel(), sums.repeat(2)[1:-1]))

    sums = np.column_stack([integral(column) for column in np.nan_to_num(values).T])
    widths = (
        np.diff(edges)[:, None] if gap == 0 else np.column_stack([integral(1.0 - np.isnan(each)) for each in values.T])
    )
    means = np.divide(sums, widths, out=np.full(sums.shape, np.nan), where=widths > 0.5)
    return means.round() if is_whole else means
