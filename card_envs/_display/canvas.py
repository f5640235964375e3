"""Pictures of a table. They use only the font inside Pillow, so they look the same on every machine."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from card_envs.engine.jit import Array

WIDTH, HEIGHT = 768, 480  # multiples of 16, as video codecs like them
OVERSAMPLING = 2  # drawn this much larger and then reduced, which smooths the edges

ROOM, RAIL, FELT, FELT_LINE, PLATE = "#14181d", "#4a3222", "#1d6b47", "#2c7d58", "#20262e"
WHITE, GREY, GOLD, SHADOW, SLOT = "#f5f3ec", "#9aa5ad", "#f2c14e", "#124a30", "#1a6040"
BLACK, RED = "#1b1d22", "#c8232c"

Point = tuple[float, float]


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size * OVERSAMPLING)


class Canvas:
    """Shapes are placed by their centres, in pixels of the finished picture."""

    def __init__(self, colour: str = FELT) -> None:
        self.image = Image.new("RGB", (WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING), colour)
        self.draw = ImageDraw.Draw(self.image)

    def box(self, at: Point, size: Point, fill: str | None, radius: float = 6, edge: str | None = None) -> None:
        self.draw.rounded_rectangle(_bounds(at, size), round(radius * OVERSAMPLING), fill, edge, 2 * OVERSAMPLING)

    def disc(self, at: Point, radius: float, fill: str) -> None:
        self.draw.ellipse(_bounds(at, (2 * radius, 2 * radius)), fill)

    def polygon(self, points: Sequence[Point], fill: str) -> None:
        self.draw.polygon([(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in points], fill)

    def stamp(self, at: Point, stencil: Image.Image, fill: str) -> None:
        """Paint through a stencil that was drawn oversampled."""
        corner = round(at[0] * OVERSAMPLING - stencil.width / 2), round(at[1] * OVERSAMPLING - stencil.height / 2)
        self.image.paste(fill, corner, stencil)

    def text(self, at: Point, words: str, size: int, fill: str = WHITE, anchor: str = "mm", bold: bool = False) -> None:
        position = at[0] * OVERSAMPLING, at[1] * OVERSAMPLING
        self.draw.text(position, words, fill, _font(size), anchor, stroke_width=int(bold))

    def card(self, at: Point, size: Point, fill: str = WHITE, edge: str | None = None) -> None:
        radius = min(size) / 9
        self.box((at[0] + 1.5, at[1] + 2), size, SHADOW, radius)
        self.box(at, size, fill, radius, edge)

    def banner(self, left: str, right: str = "") -> None:
        self.box((WIDTH / 2, 16), (WIDTH, 32), ROOM, radius=0)
        self.text((14, 16), left, 15, anchor="lm")
        self.text((WIDTH - 14, 16), right, 15, GOLD, anchor="rm")

    def pixels(self) -> Array:
        return np.array(self.image.reduce(OVERSAMPLING))


def _bounds(at: Point, size: Point) -> list[int]:
    return [round((at[axis] + side * size[axis] / 2) * OVERSAMPLING) for side in (-1, 1) for axis in (0, 1)]
