"""The poker table as a picture."""

import math
from itertools import groupby

from card_envs._display.canvas import (
    BLACK,
    FELT,
    FELT_LINE,
    GOLD,
    GREY,
    PLATE,
    RAIL,
    RED,
    ROOM,
    WHITE,
    WIDTH,
    Canvas,
    Point,
)
from card_envs._display.presentation import Position, Presentation
from card_envs.engine.bits import has, members
from card_envs.engine.jit import Array, Record
from card_envs.games.poker.cards import HAND_SIZE, NAMES
from card_envs.games.poker.moves import cards_drawn
from card_envs.games.poker.show import facts, narration
from card_envs.games.poker.state import SETTLED
from card_envs.games.poker.text import hand_title, standing

CENTRE = (WIDTH / 2, 246)
CARD_BACK, BACK_PATTERN = "#2b4c8c", "#7f9bd1"

# Where the others' plates lie, clockwise from the viewer's left, for each number of them.
_LEFT, _RIGHT, _TOP = (104, 250), (664, 250), (384, 128)
_PLATES = {
    1: [_TOP],
    2: [(150, 150), (618, 150)],
    3: [_LEFT, _TOP, _RIGHT],
    4: [(104, 290), (250, 128), (518, 128), (664, 290)],
    5: [(104, 310), (140, 150), _TOP, (628, 150), (664, 310)],
}
_OWN_PLATE = (384, 446)


def paint(show: Presentation, game: Position, viewer: int) -> Array:
    state, last_bets = game.state, _last_bets(game, viewer)
    canvas, settled = Canvas(ROOM), state.phase == SETTLED
    canvas.box(CENTRE, (724, 392), RAIL, radius=180)
    canvas.box(CENTRE, (696, 364), FELT, radius=168)
    canvas.box(CENTRE, (600, 270), None, radius=128, edge=FELT_LINE)
    canvas.banner(f"{show.title}, {': '.join(facts.stage(state))}")
    for step, plate in enumerate([_OWN_PLATE, *_PLATES[state.players - 1]]):
        seat = (viewer + step) % state.players
        _seat(canvas, show, state, seat, plate, own=step == 0)
        if seat in last_bets and not (standing(state, seat) or state.shown[seat] * settled):
            canvas.text((plate[0] + 78, plate[1] + 10), last_bets[seat], 11, anchor="rm")

    if settled:
        lines = [narration.award(show, state, number) for number in range(state.pot_count)]
        for row, line in enumerate(lines):
            canvas.text((CENTRE[0], 232 + 18 * (row - len(lines) / 2)), line, 14 if len(line) < 56 else 11, GOLD)
    else:
        pots = facts.pots_so_far(state)
        _chips(canvas, (CENTRE[0], 226), int(state.pot))
        canvas.text((CENTRE[0], 248), "pot " + " + ".join(f"{pot:,}" for pot in pots), 19, GOLD, bold=True)
        if state.pot_count:
            canvas.text((WIDTH - 14, 16), narration.award(show, state, 0), 11, GREY, anchor="rm")
    return canvas.pixels()


def _last_bets(game: Position, viewer: int) -> dict[int, str]:
    """Each seat's last move in the latest betting round."""
    try:
        history = game.history(viewer)
    except ValueError:  # a batch on a GPU keeps none
        return {}
    rounds = groupby(history, lambda entry: cards_drawn(entry[1]) is None)
    return [{}, *(dict(moves) for is_betting, moves in rounds if is_betting)][-1]


def _seat(canvas: Canvas, show: Presentation, state: Record, seat: int, plate: Point, own: bool) -> None:
    (x, y), settled = plate, state.phase == SETTLED
    visible = state.hands[seat] if own else state.shown[seat] * settled
    width = 64 if own else 33
    for place in range(HAND_SIZE * int(has(state.in_hand, seat))):
        at = x + (place - 2) * (width + (6 if own else 2)), y - 27 - 0.7 * width
        if visible:
            _face(canvas, at, width, members(visible)[place])
        else:
            _back(canvas, at, width)

    lit = any(has(winners, seat) for winners in state.pot_winners[: state.pot_count]) if settled else seat == state.seat
    ink = WHITE if has(state.in_hand, seat) else GREY
    canvas.box(plate, (176, 44), PLATE, radius=9, edge=GOLD if lit else None)
    canvas.text((x - 78, y - 9), show.names[seat], 15, ink, anchor="lm", bold=True)
    canvas.text((x + 78, y - 9), f"{state.stacks[seat]:,}", 15, GOLD, anchor="rm")
    notes = [standing(state, seat), facts.draws_in_words(state, seat)]
    if settled and visible:
        notes = [hand_title(visible)]
    canvas.text((x - 78, y + 10), ", ".join(filter(None, notes)), 11, GREY, anchor="lm")
    if own and visible and not settled:
        canvas.text((x + 100, y + 8), hand_title(visible), 14, anchor="lm")
    if seat == state.button:
        canvas.disc((x - 88, y + 20), 10, WHITE)
        canvas.text((x - 88, y + 20), "D", 12, BLACK, bold=True)
    if bet := facts.bet_in_view(state, seat):
        at = (x - 10, y - 136) if own else (x - 10, y + 42)
        _chips(canvas, at, bet)
        canvas.text((at[0] + 18, at[1] - 1), f"{bet:,}", 15, anchor="lm", bold=True)


def _chips(canvas: Canvas, at: Point, amount: int) -> None:
    """A pile that grows by a chip each time the amount doubles."""
    for height in range(min(amount.bit_length(), 7)):
        canvas.box((at[0], at[1] + 4 - 3 * height), (24, 7), WHITE if height % 2 else RED, radius=3)


def _back(canvas: Canvas, at: Point, width: float) -> None:
    (x, y), reach = at, width / 4
    canvas.card(at, (width, 1.4 * width), CARD_BACK, edge=WHITE)
    canvas.polygon([(x, y - 1.5 * reach), (x + reach, y), (x, y + 1.5 * reach), (x - reach, y)], BACK_PATTERN)


def _face(canvas: Canvas, at: Point, width: float, card: int) -> None:
    (x, y), suit = at, NAMES[card][1]
    ink = RED if facts.is_red(card) else BLACK
    canvas.card(at, (width, 1.4 * width))
    corner = x - 0.41 * width, y - 0.42 * width
    canvas.text(corner, facts.rank_label(card), round(8 + width / 4), ink, anchor="lm", bold=True)
    _suit(canvas, (x + 0.04 * width, y + 0.22 * width), 0.3 * width, suit, ink)


def _suit(canvas: Canvas, at: Point, size: float, suit: str, ink: str) -> None:
    def shape(*points: Point) -> None:
        canvas.polygon([(at[0] + size * x, at[1] + size * y) for x, y in points], ink)

    if suit == "d":
        shape((0, -1.05), (0.78, 0), (0, 1.05), (-0.78, 0))
    elif suit == "h":
        shape(*_heart())
    else:
        shape((0, 0.1), (0.1, 0.7), (0.36, 1.05), (-0.36, 1.05), (-0.1, 0.7))
        if suit == "s":
            shape(*[(0.92 * x, -0.88 * y - 0.14) for x, y in _heart()])
        else:
            for x, y, radius in ((0, -0.55, 0.46), (-0.5, 0.2, 0.46), (0.5, 0.2, 0.46), (0, 0, 0.25)):
                canvas.disc((at[0] + size * x, at[1] + size * y), size * radius, ink)


def _heart() -> list[Point]:
    """The right lobe is an arc that runs on into the tip; the left one mirrors it."""
    angles = [math.radians(degrees) for degrees in range(-170, 41, 15)]
    right = [(0.48 + 0.5 * math.cos(angle), -0.42 + 0.5 * math.sin(angle)) for angle in angles]
    return [*right, (0, 1), *[(-x, y) for x, y in reversed(right)]]
