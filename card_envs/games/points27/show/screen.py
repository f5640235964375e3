"""The table of 27 points in characters."""

from rich.cells import cell_len
from rich.text import Text

from card_envs._display import drawing
from card_envs._display.drawing import BLACK_INK, RED_INK, Block
from card_envs._display.look import FAINT, GOOD, KEY
from card_envs._display.presentation import Presentation
from card_envs.engine.jit import Record
from card_envs.engine.state import LIVE
from card_envs.games.points27.cards import JACK, NAMES, held, spell
from card_envs.games.points27.show.facts import distance, playing, stage
from card_envs.games.points27.state import ROUNDS, TARGET

CARD_WIDTH = 5
ROOMY_WIDTH = ROUNDS * (CARD_WIDTH + 1) + 14  # the cards and the total


def table(show: Presentation, state: Record) -> Block:
    look, seats = show.look, playing(state)
    lines = [drawing.heading(look, [show.title, *stage(state)], f"pool {state.pool.sum()}")]
    name_width = max(*map(cell_len, show.names), 8) + 2
    is_roomy = look.width > name_width + ROOMY_WIDTH and look.height > 3 * len(seats) + 5
    for seat in seats:
        turn = look.pick("▶", ">") if seat == state.seat and state.status == LIVE else " "
        won = f"  won {state.games_won[seat]:,}" if state.games_won[seat] else ""
        who = [Text(" " * name_width), Text.assemble((turn, KEY), " ", show.name(seat)), Text(won, FAINT)]
        cards = [
            drawing.card(look, [NAMES[card].center(CARD_WIDTH - 2)], RED_INK if card >= JACK else BLACK_INK)
            for card in held(state.hands[seat])
        ]
        gaps = [[Text(" " * CARD_WIDTH)]] * (ROUNDS - len(cards))
        total = int(state.totals[seat])
        score = Text.assemble((f"{total:3}", "bold"), (f"  {distance(total)}", FAINT), style=GOOD * (total == TARGET))
        if is_roomy:
            lines += drawing.beside([who, *cards, *gaps, [Text(), score]])
        else:
            hand = spell(held(state.hands[seat]))
            lines += drawing.beside([[who[1], who[0]], [Text(f" {hand}", "bold"), score]])
    if out := [seat for seat in range(state.players) if seat not in seats]:
        lines.append(Text(f"  Out: {show.names_of(out)}", FAINT))
    return lines
