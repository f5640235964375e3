"""What the screen, the picture and the browser all tell of a table."""

from card_envs._display.presentation import Position
from card_envs.engine.bits import members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import NAMES
from card_envs.games.poker.moves import cards_drawn
from card_envs.games.poker.pots import chips_up_to
from card_envs.games.poker.state import SETTLED, bet_of, draws_of, is_drawing
from card_envs.games.poker.text import phase_name
from card_envs.games.poker.tournament import level_of

PAST = {
    "check": "checked",
    "call": "called",
    "bet": "bet {amount}",
    "raise": "raised to {amount}",
    "all-in": "shoved",
    "fold": "folded",
    "discard": "drew {cards}",
    "stand": "stood pat",
}


def stage(state: Record, brief: bool = False) -> tuple[str, str]:
    if state.phase == SETTLED:
        return f"hand {state.hands_played:,}", "showdown" if state.shown.any() else "won by folds"
    return f"hand {state.hands_played + 1:,}", phase_name(state, brief)


def stakes(state: Record) -> list[str]:
    forced = [f"blinds {state.small_blind:,}/{state.big_blind:,}"] * bool(state.big_blind)
    forced += [f"ante {state.ante:,}"] * bool(state.ante)
    if not state.level_hands or state.phase == SETTLED:
        return forced
    left = int(state.level_hands - state.hands_played % state.level_hands)
    rises = "rises after this hand" if left == 1 else f"rises in {left:,} hands"
    return [f"level {level_of(state) + 1} {rises}", *forced]


def last_moves(game: Position) -> dict[int, str]:
    try:
        moves = dict(game.history())
    except ValueError:  # a batch keeps no history
        return {}
    for seat, move in moves.items():
        verb, _, amount = move.partition(" ")
        moves[seat] = PAST[verb].format(amount=amount, cards=cards_drawn(move))
    return moves


def pots_so_far(state: Record) -> list[int]:
    """The main pot, and a side pot above each player who is all-in for less than another has put in."""
    staked, remaining = state.staked.tolist(), members(state.in_hand)
    deepest = max(staked[seat] for seat in remaining)
    layers = sorted({staked[seat] for seat in remaining if not state.stacks[seat]} - {deepest})
    totals = [chips_up_to(staked, layer) for layer in layers] + [int(state.pot)]
    return [total - below for total, below in zip(totals, [0, *totals], strict=False)]


def draws(state: Record, seat: int) -> str:
    return ", ".join(map(str, draws_of(state, seat)))


def draws_in_words(state: Record, seat: int) -> str:
    words = [f"drew {cards}" if cards else "stood pat" for cards in draws_of(state, seat)]
    return f"{words[0]} twice" if words[1:] == words[:1] != [] else ", ".join(words)


def bet_in_view(state: Record, seat: int) -> int:
    return 0 if is_drawing(state) or state.phase == SETTLED else int(bet_of(state, seat))


def rank_label(card: int) -> str:
    return NAMES[card][0].replace("T", "10")


def is_red(card: int) -> bool:
    return NAMES[card][1] in "hd"
