"""Our speed as a multiple of each peer's, as a picture."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure

from benchmarks.rows import Row


def draw(rows: Sequence[Row]) -> bytes:
    figure = Figure(figsize=(7, 0.9 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh([f"{row.name} / {row.against}" for row in rows], [row.ratio or 0 for row in rows])
    axes.bar_label(bars, fmt="%.1f×", padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel("times as fast, on one core")
    axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()
