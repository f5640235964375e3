"""What the screen and the picture both tell of a table."""

from card_envs.engine.bits import members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import NAMES
from card_envs.games.poker.pots import chips_up_to
from card_envs.games.poker.state import SETTLED, bet_of, draws_of, is_drawing
from card_envs.games.poker.text import phase_name


def stage(state: Record, brief: bool = False) -> tuple[str, str]:
    if state.phase == SETTLED:
        return f"hand {state.hands_played:,}", "showdown" if state.shown.any() else "won by folds"
    return f"hand {state.hands_played + 1:,}", phase_name(state, brief)


def pots_so_far(state: Record) -> list[int]:
    """The main pot, and a side pot above each player who is all-in for less than another has put in."""
    stakes, remaining = state.staked.tolist(), members(state.in_hand)
    deepest = max(stakes[seat] for seat in remaining)
    layers = sorted({stakes[seat] for seat in remaining if not state.stacks[seat]} - {deepest})
    totals = [chips_up_to(stakes, layer) for layer in layers] + [int(state.pot)]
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
