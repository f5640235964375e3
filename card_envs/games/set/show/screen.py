"""The board in characters. The more cards it holds, the smaller they are drawn, so that it fits the window."""

import functools
import math

from rich.text import Text

from card_envs._display import drawing
from card_envs._display.drawing import CHOSEN_PAPER, PAPER, Block
from card_envs._display.look import KEY, Look
from card_envs._display.presentation import Presentation
from card_envs._util.words import counted
from card_envs.engine.jit import Record
from card_envs.games.set.cards import features, names
from card_envs.games.set.state import NO_CARD, deck_left, full_board, picked, places_in_use

INKS = {"red": "red3", "green": "green4", "purple": "purple4", None: "blue3"}
LARGE, MEDIUM, SMALL, TINY = 3, 2, 1, 0  # the rows of a shape; a tiny card has no edge
SIZES = ((9, LARGE, 3), (16, MEDIUM, 4), (30, SMALL, 6), (81, TINY, 6))  # up to this many places: size, cards in a row
CARD_WIDTHS = {LARGE: 24, MEDIUM: 18, SMALL: 11, TINY: 12}

_BRAILLE = 0x2800
_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # (x, y) of each bit of a braille cell
_BLOCKS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # by the quarters that are filled, as bits
_OUTLINES = {"circle": "()", "square": "[]", "triangle": "/\\"}
_ASCII_SHAPES = {
    "circle": (" .--. ", "(~~~~)", " '--' "),
    "square": ("+----+", "|~~~~|", "+----+"),
    "triangle": ("  /\\  ", " /~~\\ ", "/____\\"),
}


def table(show: Presentation, state: Record) -> Block:
    look, places = show.look, places_in_use(state)
    count = max(len(places), full_board(state.cards))  # the last cards of a game keep their size
    size, across = _fitting(look, count)
    blocks = [
        [Text(" " * CARD_WIDTHS[size])] if card == NO_CARD else _card(look, state, place, size)
        for place, card in enumerate(places)
    ]
    progress = [show.title, show.names[0], f"{counted(state.sets_found, 'SET')} found"]
    lines = [drawing.heading(look, progress, f"deck {deck_left(state)}")]
    for start in range(0, len(blocks), across):
        lines += drawing.beside(blocks[start : start + across])
    return lines


def _fitting(look: Look, count: int) -> tuple[int, int]:
    """The largest size of card that leaves room for the news and the keys, and the cards in a row."""
    for most, size, across in SIZES:
        size = SMALL if size == MEDIUM and not look.unicode else size
        across = max(min(across, (look.width + 1) // (CARD_WIDTHS[size] + 1)), 1)
        if count <= most and math.ceil(count / across) * (size + 2) < look.height - 4:
            break
    return size, across


def _card(look: Look, state: Record, place: int, size: int) -> Block:
    card, cards = int(state.places[place]), int(state.cards)
    number, fill, shape, *colour = features(cards)[card]
    ink, chosen = INKS[colour[0] if colour else None], card in picked(state)
    if size >= MEDIUM:
        rows = _drawn(shape, fill, size) if look.unicode else _typed(shape, fill)
        face = [" ".join([row] * int(number)).center(CARD_WIDTHS[size] - 2) for row in rows]
    else:
        inside = {"empty": "_" if shape == "triangle" else " ", "full": look.pick("█", "#"), "striped": "="}[fill]
        face = [(inside.join(_OUTLINES[shape]) * int(number)).center(9)]
    if size == TINY:
        initial = colour[0][0] if colour else " "
        paper = CHOSEN_PAPER if chosen else PAPER
        return [Text.assemble((f"{place + 1:2}", KEY), (f"{initial}{face[0]}", f"{ink} {paper}"))]
    return drawing.card(look, face, ink, f" {place + 1} ", f" {names(cards)[card]} ", chosen)


def _typed(shape: str, fill: str) -> list[str]:
    inside = {"empty": " ", "full": "#", "striped": "="}[fill]
    return [row.replace("~", inside).replace("_", inside.strip() or "_") for row in _ASCII_SHAPES[shape]]


@functools.cache
def _drawn(shape: str, fill: str, rows: int) -> list[str]:
    """A shape in braille cells, which have two by four dots each. A full one is in blocks, so that it looks solid."""
    side = 4 * rows

    def within(x: int, y: int) -> bool:
        across, down = abs(x + 0.5 - side / 2), y + 0.5
        if shape == "circle":
            return math.hypot(across, down - side / 2) <= side / 2 - 0.1
        if shape == "square":
            return max(across, abs(down - side / 2)) < side / 2
        return down < side and across <= (down + 0.6) / 2

    def inked(x: int, y: int) -> bool:
        on_edge = not all(within(x + dx, y + dy) for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)))
        return within(x, y) and (on_edge or (fill == "striped" and y % 2 == 1))

    def cell(column: int, row: int) -> str:
        if fill == "full":
            corners = ((0, 0), (1, 0), (0, 2), (1, 2))
            points = [(2 * column + x, 4 * row + y) for x, y in corners]
            return _BLOCKS[sum((within(x, y) and within(x, y + 1)) << bit for bit, (x, y) in enumerate(points))]
        bits = sum(inked(2 * column + x, 4 * row + y) << bit for bit, (x, y) in enumerate(_DOTS))
        return chr(_BRAILLE + bits) if bits else " "

    return ["".join(cell(column, row) for column in range(side // 2)) for row in range(rows)]
