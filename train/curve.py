"""The learning curve, as a picture."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure


class Point(NamedTuple):
    steps: int
    mean: float
    low: float
    high: float


def draw(points: Sequence[Sequence[float]], title: str, x_label: str, y_label: str) -> bytes:
    """A PNG of rows of x, a mean, and the ends of its 95% interval."""
    xs, means, lows, highs = zip(*points, strict=True)
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    if lows != highs:
        axes.fill_between(xs, lows, highs, alpha=0.25, linewidth=0, label="95% interval")
        axes.legend(loc="lower right")
    axes.plot(xs, means, marker=".", markersize=4)
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, None))
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
