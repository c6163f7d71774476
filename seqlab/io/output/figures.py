"""The look of every chart, and how one goes into a page."""

import base64
import io
from typing import Any

lazy from matplotlib.figure import Figure

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#555555"]  # Okabe and Ito's
STYLE: Any = {"font.size": 10, "text.parse_math": False, "svg.hashsalt": "", "axes.edgecolor": "#999999"}
STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "axes.grid": True, "grid.color": "#e8e8e8"}


def as_address(figure: Figure) -> str:
    """For the `src` of an image."""
    figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
