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


def draw(curve: Sequence[Point], title: str, unit: str) -> bytes:
    steps, means, lows, highs = zip(*curve, strict=True)
    millions = [count / 1e6 for count in steps]
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.fill_between(millions, lows, highs, alpha=0.25, linewidth=0, label="95% interval")
    axes.plot(millions, means, marker=".", markersize=4)
    axes.set(xlabel="million steps", ylabel=f"{unit} an episode", xlim=(0, None))
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
