"""Signals with their states, as HTML for a page or a notebook."""

from html import escape

import matplotlib
import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from seqlab.arrays import Array
from seqlab.data.signals import Signal, Signals
from seqlab.io.output.figures import COLOURS, STYLE, as_address

MOST_SIGNALS, MOST_COLUMNS, POINTS = 6, 8, 1000
LEAST_BASES = 50  # In a point of DNA's GC content.


def render(signals: Signals, paths: list[Array], rows: list[list[str]], order: Array) -> str:
    """`rows` are a table with a header and then a row for each state, in this `order`."""
    n_states = len(rows) - 1
    colours = np.array(
        list(map(to_rgb, COLOURS))
        if n_states <= len(COLOURS)
        else matplotlib.colormaps["turbo"](np.linspace(0, 1, n_states))[:, :3]
    )
    keys = [
        "",
        *(f'<i style="display:inline-block;width:1em;height:1em;background:{to_hex(each)}"></i>' for each in colours),
    ]
    cell = '<td style="padding:.15em .7em;text-align:right">{}</td>'.format
    texts = ["".join(map(cell, map(escape, row))) for row in rows]
    table = "".join(f"<tr>{cell(key)}{text}</tr>" for key, text in zip(keys, texts, strict=False))
    longest = sorted(sorted(range(len(paths)), key=lambda k: -len(paths[k]))[:MOST_SIGNALS])
    images = [
        f'<img style="display:block;max-width:100%" alt="{escape(signals.parts[k].name)} with its states" '
        f'src="{_chart(signals.parts[k], signals.columns, paths[k], colours[order.argsort()])}">'
        for k in longest
    ]
    rest = f"<p>These are the {MOST_SIGNALS} longest of {len(paths):,} sequences.</p>" * (len(paths) > MOST_SIGNALS)
    return f'<div style="font:15px system-ui,sans-serif"><table>{table}</table>{"".join(images)}{rest}</div>'


def page(body: str, title: str) -> str:
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
    head += f"<title>{escape(title)}</title>"
    style = "max-width:62rem;margin:1rem auto;padding:0 1rem;font-family:system-ui,sans-serif"
    return f'<!doctype html>\n{head}\n<body style="{style}"><h1>{escape(title)}</h1>\n{body}\n'


def _chart(signal: Signal, columns: list[str], path: Array, colours: Array) -> str:
    """Each point is the mean of a stretch, on the blended colours of the states there."""
    step = max(-(-len(path) // POINTS), LEAST_BASES if isinstance(signal.values, str) else 1)
    firsts = np.arange(0, len(path), step)
    starts, ends = signal.located(firsts, np.minimum(firsts + step, len(path)))
    blends = np.array([colours[path[k : k + step]].mean(axis=0) for k in firsts])
    means = np.array(
        [np.ma.masked_invalid(signal.numbers(slice(k, k + step))).mean(axis=0).filled(np.nan) for k in firsts]
    )
    with matplotlib.rc_context(STYLE | {"axes.grid": False}):
        shown = columns[:MOST_COLUMNS]
        figure = Figure((10, 0.9 + 1.2 * len(shown)), layout="constrained")
        strip, *tracks = figure.subplots(1 + len(shown), sharex=True, height_ratios=[0.2] + [1] * len(shown))
        edges = np.append(starts, ends[-1])
        strip.pcolormesh(edges, [0, 1], blends[None], rasterized=True)
        strip.set_axis_off()
        strip.set_title(signal.name[:80], loc="left")
        for axes, name, values in zip(tracks, shown, means.T, strict=False):
            axes.pcolormesh(
                edges, [0, 1], 0.82 + 0.18 * blends[None], transform=axes.get_xaxis_transform(), rasterized=True
            )
            axes.ignore_existing_data_limits = True
            axes.use_sticky_edges = False
            axes.plot((starts + ends) / 2, values, color="#222222", linewidth=0.7)
            axes.set_ylabel(name[:16])
        strip.set_xlim(edges[0], edges[-1])
        tracks[-1].xaxis.set_major_formatter(EngFormatter(sep=""))
        return as_address(figure)
