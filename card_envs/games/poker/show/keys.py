"""What people type at the poker table. A key means the same in every phase, so a slip never costs chips."""

import re

from card_envs._display.presentation import Caution
from card_envs._util.words import counted, listed
from card_envs.engine.bits import members
from card_envs.engine.jit import Record
from card_envs.games.poker import betting
from card_envs.games.poker.betting import chips_added
from card_envs.games.poker.cards import HAND_SIZE, NAMES, parse_cards
from card_envs.games.poker.moves import raises_on_offer
from card_envs.games.poker.state import (
    FOLD,
    HALF_POT,
    POT,
    SMALLEST_RAISE,
    is_drawing,
    is_optional_round,
    owes,
    to_call,
)

ALL = [
    ("1 4 5, d 1 4 5, discard As 2d", "swap these cards, by place or by name"),
    ("s, stand", "keep all five cards"),
    ("c, call", "match the bet; with nothing to match, check"),
    ("k, check", "stay in for nothing, if you can"),
    ("b 12, bet 12, r 12, raise 12", "make your bet in this round 12 in all"),
    ("b min, b half, b pot", "bet the least, half the pot, or the pot"),
    ("b, r", "bet or raise, where only one size is allowed"),
    ("a, all-in", "bet all your chips, if the limit allows"),
    ("f, fold", "give up the hand"),
]
POINTLESS_BET = Caution(
    "In this game nobody has to call in the last round, so a bet here is money given away. "
    "Under the rule final_call=required they must call or fold, and bluffs count.",
    "Bet anyway?",
    {"final_call": "required"},
)

_VERBS = {"s": "stand", "c": "call", "k": "check", "b": "bet", "r": "raise", "a": "all-in", "f": "fold", "d": "discard"}
_SIZES = {"min": SMALLEST_RAISE, "half": HALF_POT, "half pot": HALF_POT, "pot": POT}
_VERB_AND_REST = re.compile(r"([a-z-]*)\s*(.*)")
_PLACES = re.compile(r"[0-9][0-9 ,]*")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}\b)")


def on_offer(state: Record, only_actions: bool = False) -> list[tuple[str, str]]:
    fold = [("f", "fold")] if betting.may_fold(state) else []
    if is_drawing(state):
        return [("1-5", "swap those cards, as in 4 5"), ("s", "stand"), *fold]
    owed = owes(state, state.seat)
    keys = [("c", f"call {owed:,}" if owed else "check")]
    verb, (totals, all_in) = _verb(state), raises_on_offer(state)
    if totals[1:] and only_actions:
        sizes = [int(total) for total in betting.offered_totals(state)[:-1] if total]
        distinct = sum(total < totals[-1] + all_in for total in sizes) + (not all_in)
        keys.append((f"{verb[0]} N", f"{verb} {listed([f'{total:,}' for total in sizes[:distinct]], 'or')}"))
    elif totals[1:]:
        keys.append((f"{verb[0]} N", f"{verb} {totals[0]:,}-{totals[-1]:,}"))
    elif totals:
        keys.append((verb[0], f"{verb} {totals[0]:,}"))
    return keys + [("a", "all-in")] * all_in + fold


def cautions(state: Record, move: int) -> list[Caution]:
    owed, stack = to_call(state), int(state.stacks[state.seat])
    if move == FOLD and not owed:
        return [Caution("Staying in costs nothing.", "Fold anyway?")]
    if is_drawing(state) or move == FOLD:
        return []
    added = chips_added(state, move)
    all_in = Caution(f"That puts in all that you have left: {counted(stack, 'chip')}.", "Go all-in?")
    return [POINTLESS_BET] * int(is_optional_round(state) and added > 0) + [all_in] * int(added == stack)


def translate(state: Record, typed: str) -> str:
    words = " ".join(typed.lower().split())
    if _PLACES.fullmatch(words) and not is_drawing(state):
        raise ValueError("numbers alone pick cards in a draw; to bet, put b in front")
    if _PLACES.fullmatch(words) or _are_cards(words):
        words = f"discard {words}"
    match = _VERB_AND_REST.fullmatch(words)
    assert match
    verb, rest = _VERBS.get(match[1], match[1]), match[2]

    if verb == "discard" and is_drawing(state):
        return f"discard {_cards_at(state, rest) if _PLACES.fullmatch(rest) else rest}"
    if verb in {"bet", "raise"} and rest in _SIZES and not is_drawing(state):
        least, most = _limits(state)
        return f"{verb} {min(max(betting.raise_total(state, _SIZES[rest]), least), most)}"
    rest = _THOUSANDS.sub("", rest)
    return f"{verb} {rest}".strip() if verb in _VERBS.values() else typed


def _limits(state: Record) -> tuple[int, int]:
    return int(betting.cheapest_raise(state)), int(betting.largest_raise(state))


def _verb(state: Record) -> str:
    return "raise to" if state.highest_bet else "bet"


def _are_cards(words: str) -> bool:
    try:
        return bool(parse_cards(words))
    except ValueError:
        return False


def _cards_at(state: Record, places: str) -> str:
    hand, digits = members(state.hands[state.seat]), [int(char) for char in places if char.isdigit()]
    if not all(1 <= digit <= HAND_SIZE for digit in digits):
        raise ValueError("your cards are numbered 1 to 5; to keep them all, type s")
    return " ".join(NAMES[hand[digit - 1]] for digit in digits)
