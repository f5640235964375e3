"""The table of 27 points as a picture."""

from card_envs._display.canvas import BLACK, GOLD, GREY, HEIGHT, PLATE, RED, SHADOW, SLOT, WHITE, WIDTH, Canvas
from card_envs._display.presentation import Presentation
from card_envs.engine.bits import has
from card_envs.engine.jit import Array, Record
from card_envs.engine.state import LIVE, TERMINATED
from card_envs.games.points27.cards import JACK, NAMES, held
from card_envs.games.points27.show import facts, narration
from card_envs.games.points27.state import ROUNDS, TARGET

TOP, BOTTOM = 40, HEIGHT - 32
CARD_SIZE, CARD_PITCH, FIRST_CARD = (62, 86), 70, 216
GAUGE_POINTS = 40


def paint(show: Presentation, state: Record, viewer: int) -> Array:
    is_between_games = state.games_played and not state.rounds_played and has(state.waiting, viewer)
    if is_between_games or has(state.out, viewer):
        state = _last_game(state)
    canvas, seats, live = Canvas(), facts.playing(state), state.status == LIVE
    canvas.banner(f"{show.title}, {', '.join(facts.stage(state))}", f"pool {state.pool.sum()}" * int(live))
    for row, seat in enumerate(seats):
        y, total = TOP + (BOTTOM - TOP) * (row + 0.5) / len(seats), int(state.totals[seat])
        lit = seat == state.seat if live else total == TARGET
        canvas.box((92, y), (148, 56), PLATE, radius=9, edge=GOLD if lit else None)
        canvas.text((30, y - 10), show.names[seat], 17, anchor="lm", bold=True)
        canvas.text((30, y + 13), f"games won: {state.games_won[seat]}", 12, GREY, anchor="lm")

        cards = held(state.hands[seat])
        for place in range(ROUNDS):
            x = FIRST_CARD + CARD_PITCH * place
            if place >= len(cards):
                canvas.box((x, y), CARD_SIZE, SLOT)
                continue
            ink = RED if cards[place] >= JACK else BLACK
            canvas.card((x, y), CARD_SIZE)
            canvas.text((x, y + 4), NAMES[cards[place]], 36, ink, bold=True)
            canvas.text((x - 25, y - 32), str(cards[place]), 12, ink, anchor="lm")
        _total(canvas, y, total)
    if state.games_played:
        words = f"Game {state.games_played:,}: {narration.outcome(show, state)}"
        canvas.text((WIDTH / 2, HEIGHT - 20), words, 16, GREY if live else GOLD)
    return canvas.pixels()


def _last_game(state: Record) -> Record:
    """How it ended. The move that ends a game deals the next, so the viewer would never see that."""
    last = state.copy()
    last.hands, last.totals, last.status = state.last_hands, state.last_totals, TERMINATED
    return last


def _total(canvas: Canvas, y: float, total: int) -> None:
    """The total, over a gauge with a mark at 27."""
    left, ink = 624, GOLD if total == TARGET else WHITE
    canvas.text((left, y - 12), str(total), 34, ink, anchor="lm", bold=True)
    canvas.text((left + 120, y - 6), facts.distance(total), 13, ink, anchor="rm")
    canvas.box((left + 60, y + 20), (120, 8), SHADOW, radius=4)
    if filled := 3 * min(total, GAUGE_POINTS):
        canvas.box((left + filled / 2, y + 20), (filled, 8), RED if total > TARGET else ink, radius=1)
    canvas.box((left + 3 * TARGET, y + 20), (3, 16), GOLD, radius=0)
