"""The board as a picture."""

import functools
import math

from PIL import Image, ImageChops, ImageDraw

from card_envs._display.canvas import GOLD, HEIGHT, OVERSAMPLING, SLOT, WHITE, WIDTH, Canvas
from card_envs._util.words import counted
from card_envs.engine.jit import Array, Record
from card_envs.games.set.cards import features
from card_envs.games.set.state import NO_CARD, deck_left, full_board, picked, places_in_use

INKS = {"red": "#d12c33", "green": "#178a48", "purple": "#6b35a8", None: "#2553b8"}
CHOSEN, LABEL = "#fdeeb3", "#6d757c"
TOP, MARGIN = 32, 12
CARD_SHAPE = 1.7  # width over height


def paint(state: Record) -> Array:
    canvas, places = Canvas(), places_in_use(state)
    places += [NO_CARD] * (full_board(state.cards) - len(places))
    tally = f"SET: {counted(state.sets_found, 'SET')} found, {counted(state.wrong_claims, 'wrong claim')}"
    canvas.banner(tally, f"deck {deck_left(state)}")

    def pitch(across: int) -> float:
        """The height of a row, if it has this many cards."""
        rows = math.ceil(len(places) / across)
        return min((WIDTH - 2 * MARGIN) / across / CARD_SHAPE, (HEIGHT - TOP - 2 * MARGIN) / rows)

    across = max(range(3, 10), key=pitch)
    down, rows = pitch(across), math.ceil(len(places) / across)
    size = down * (CARD_SHAPE - 0.1), down * 0.9
    for place, card in enumerate(places):
        x = WIDTH / 2 + (place % across - (across - 1) / 2) * down * CARD_SHAPE
        y = (HEIGHT + TOP) / 2 + (place // across - (rows - 1) / 2) * down
        if card == NO_CARD:
            canvas.box((x, y), size, SLOT, radius=size[1] / 9)
            continue
        chosen = card in picked(state)
        canvas.card((x, y), size, CHOSEN if chosen else WHITE, GOLD if chosen else None)
        canvas.text((x - 0.45 * size[0], y - 0.37 * size[1]), str(place + 1), max(round(down / 10), 7), LABEL, "lm")
        number, fill, shape, *colour = features(int(state.cards))[card]
        stencil = _stencil(shape, fill, round(0.4 * down * OVERSAMPLING))
        for copy in range(int(number)):
            at = x + (copy - (int(number) - 1) / 2) * 0.48 * down, y + 0.02 * down
            canvas.stamp(at, stencil, INKS[colour[0] if colour else None])
    return canvas.pixels()


@functools.cache
def _stencil(shape: str, fill: str, side: int) -> Image.Image:
    line = max(round(side / 16), 2)

    def outline(filled: bool) -> Image.Image:
        image, end = Image.new("L", (side, side)), side - 1
        draw, inside = ImageDraw.Draw(image), 255 if filled else None
        if shape == "circle":
            draw.ellipse((0, 0, end, end), inside, 255, line)
        elif shape == "square":
            draw.rectangle((line, line, end - line, end - line), inside, 255, line)
        else:
            draw.polygon([(end / 2, 0), (end, end - line), (0, end - line)], inside, 255, line)
        return image

    if fill != "striped":
        return outline(fill == "full")
    stripes = Image.new("L", (side, side))
    for y in range(line, side, round(2.2 * line) + 1):
        ImageDraw.Draw(stripes).line((0, y, side, y), 255, max(round(0.7 * line), 2))
    return ImageChops.lighter(outline(False), ImageChops.darker(outline(True), stripes))
