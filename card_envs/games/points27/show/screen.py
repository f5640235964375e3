"""The table of 27 points in characters."""

from rich.cells import cell_len
from rich.text import Text

from card_envs._ui.display import drawing
from card_envs._ui.display.drawing import BLACK_INK, RED_INK, Block
from card_envs._ui.display.look import FAINT, GOOD, KEY
from card_envs._ui.display.presentation import Presentation
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Record
from card_envs.engine.state import LIVE
from card_envs.games.points27.cards import NAMES, held, spell
from card_envs.games.points27.state import ROUNDS, TARGET, still_in

JACK = 11
CARD_WIDTH = 5
ROOMY_WIDTH = ROUNDS * (CARD_WIDTH + 1) + 14  # the cards and the total


def playing(state: Record) -> list[int]:
    """The seats in this game, in the order of play."""
    seats = still_in(state) if state.status == LIVE else state.last_players
    return [seat for seat in state.order[: state.players].tolist() if has(seats, seat)]


def is_tie_break(state: Record) -> bool:
    return len(playing(state)) < state.players or (state.status == LIVE and count(state.last_winners) > 1)


def stage(state: Record) -> list[str]:
    live = state.status == LIVE
    kind = "tie-break" if is_tie_break(state) else ""
    progress = f"round {state.rounds_played + 1} of {ROUNDS}" if live else "over"
    return [words for words in (f"game {state.games_played + live:,}", kind, progress) if words]


def distance(total: int) -> str:
    return "exactly" if total == TARGET else f"{abs(total - TARGET)} {'over' if total > TARGET else 'short'}"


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
