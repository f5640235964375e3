"""What happens in a match, in words."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from card_envs._display.drawing import Block, columns
from card_envs._display.look import FAINT
from card_envs._display.presentation import News, Presentation
from card_envs._util.defaults import YOU
from card_envs._util.words import counted, listed
from card_envs.engine.bits import count, lowest, members
from card_envs.engine.jit import Record
from card_envs.games.points27.cards import NAMES
from card_envs.games.points27.show.facts import is_tie_break, playing
from card_envs.games.points27.state import DRAW


def opening(show: Presentation, state: Record) -> list[News]:
    news = []
    if state.games_played == 0:
        for number, lots in enumerate(state.lots[: state.lot_rounds, : state.players].tolist()):
            drawn = [Text.assemble(show.name(seat), f" drew {lot}.") for seat, lot in enumerate(lots) if lot]
            news += [News("Tied, so again" if number else "Draw for order", sentence) for sentence in drawn]
    order = Text(", then ").join(show.name(seat) for seat in playing(state))
    return [*news, News("Tie-break" if is_tie_break(state) else "Order of play", order + ".")]


def move(show: Presentation, before: Record, move: int, after: Record) -> News:
    words = f"drew {NAMES[after.last_drawn]}" if move == DRAW else f"discarded {NAMES[move]}"
    return News(f"Round {before.rounds_played + 1}", Text.assemble(show.name(before.seat), f" {words}."))


def outcome(show: Presentation, state: Record) -> str:
    winners = members(state.last_winners)
    if len(winners) == 1:
        return f"{show.names_of(winners)} made 27 and won the match."
    made = f"{show.names_of(winners) or 'Nobody'} made 27"
    if state.games_played == state.max_games:
        return f"{made}, and the limit of {counted(state.max_games, 'game')} is reached."
    return f"{made}, so {'they play a tie-break' if winners else 'the game is played again'}."


def summary(show: Presentation, state: Record, results: Sequence[dict[str, Any]]) -> Block:
    games = [
        (f"Game {result['game']:,}", listed(show.look.names(result["winners"])) or Text("no winner", FAINT))
        for result in results
    ]
    ranking = sorted(range(state.players), key=lambda seat: -state.games_won[seat])
    won = Text(", ").join(Text.assemble(show.name(seat), f" ({state.games_won[seat]:,})") for seat in ranking)
    verdict = Text("The match ended without a winner.")
    if count(state.last_winners) == 1:
        name = show.name(lowest(state.last_winners))
        parts = (name, " are the final winner.") if name.plain == YOU else ("The final winner is ", name, ".")
        verdict = Text.assemble(*parts, style="bold")
    return [*columns(games, "<<"), Text.assemble("Games won: ", won), verdict]
