"""The table in plain words, as one seat sees it."""

from card_envs.engine.bits import has, members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import names
from card_envs.games.poker.ranking.hands import rank_cards
from card_envs.games.poker.state import SETTLED, draws_of, is_optional_round, to_call


def phase_name(state: Record, brief: bool = False) -> str:
    draws = ("first draw", "second draw") if state.two_draws else ("draw", "draw")
    bets = "bets" if brief else "betting round" + " (nobody has to call)" * bool(is_optional_round(state))
    return (draws[0], f"first {bets}", draws[1], f"last {bets}", "over")[state.phase]


def describe(state: Record, viewer: int) -> str:
    live = state.phase != SETTLED
    lines = [f"Hand {state.hands_played + live}, {phase_name(state)}" + (f", pot {state.pot}" if live else "")]
    lines += [_seat_line(state, seat, viewer) for seat in range(state.players)]
    if state.hands[viewer]:
        lines.append(f"Your hand: {_hand(state.hands[viewer])}")
    if state.thrown[viewer]:
        lines.append(f"You threw: {names(state.thrown[viewer])}")
    if live:
        owed = to_call(state)
        lines.append(f"Seat {state.seat} to act" + (f", {owed} to call" if owed else ""))
    if state.pot_count:
        lines.append("Last hand:" if live else "Result:")
        lines += [f"  {line}" for line in _result(state)]
    return "\n".join(lines)


def hand_title(cards: int) -> str:
    return rank_cards(members(cards)).title


def _hand(cards: int) -> str:
    return f"{names(cards)} ({hand_title(cards)})"


def standing(state: Record, seat: int) -> str:
    if not has(state.dealt_in, seat):
        return "out"
    if not has(state.in_hand, seat):
        return "folded"
    return "all-in" if state.phase != SETTLED and not state.stacks[seat] else ""


def _seat_line(state: Record, seat: int, viewer: int) -> str:
    facts = [f"stack {state.stacks[seat]}"]
    if state.bets[:, seat].any():
        facts.append("bet " + " + ".join(map(str, state.bets[:, seat])))
    if drawn := draws_of(state, seat):
        facts.append("drew " + " then ".join(map(str, drawn)))
    facts += filter(None, [standing(state, seat)])
    tags = " (you)" * (seat == viewer) + " (button)" * int(seat == state.button)
    return f"  seat {seat}{tags}: {', '.join(facts)}"


def _result(state: Record) -> list[str]:
    lines = [f"seat {seat} shows {_hand(cards)}" for seat, cards in enumerate(state.shown) if cards]
    for number in range(state.pot_count):
        pot = f"side pot {number}" if number else "main pot" if state.pot_count > 1 else "pot"
        winners = " and ".join(f"seat {seat}" for seat in members(state.pot_winners[number]))
        lines.append(f"{pot} of {state.pots[number]} to {winners}")
    return lines
