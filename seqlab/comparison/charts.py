"""The report's two charts, as SVG images."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter

from seqlab.comparison.curves import Curves
from seqlab.io.output.figures import COLOURS, STYLE, as_address


def learning_curves(curves: Curves, methods: list[str], unit: str, metric: str) -> str:
    with matplotlib.rc_context(STYLE):
        axes = _lines(curves, methods)
        axes.set(xscale="log", xlabel=f"Training {unit}", ylabel=metric)
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        return _as_image(axes)


def shortfall_curves(curves: Curves, methods: list[str], unit: str, metric: str) -> str:
    """The same points as distances to the best method, where small differences show."""
    tops = [max(score for _, score in points) for points in zip(*curves.values(), strict=True)]
    behind = {name: [(x, y - top) for (x, y), top in zip(each, tops, strict=True)] for name, each in curves.items()}
    return learning_curves(Curves(behind), methods, unit, f"{metric} less the best method's")


def calibration(bins: Mapping[str, list[tuple[float, float]]], methods: list[str]) -> str:
    with matplotlib.rc_context(STYLE):
        axes = _lines(bins, methods)
        axes.axline((0, 0), (1, 1), color="#999999", linestyle=":", linewidth=1)
        axes.set(xlim=(0, 1.02), ylim=(0, 1.02), xlabel="Probability given to the label", ylabel="Share that is right")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        return _as_image(axes)


def _lines(points: Mapping[str, Sequence[tuple[float, float]]], methods: list[str]) -> Axes:
    """A method looks the same in every chart."""
    axes = Figure((4.6, 3.9), layout="constrained").subplots()
    for name, colour, marker in zip(methods, cycle(COLOURS), cycle("osD^vP*"), strict=False):
        if points.get(name):
            axes.plot(*zip(*points[name], strict=True), label=name[:40], color=colour, marker=marker, ms=4, lw=1.4)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes


def _as_image(axes: Axes) -> str:
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return as_address(figure)
