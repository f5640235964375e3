"""Moves as text."""

import re
from typing import Any

from card_envs import checks
from card_envs.engine.bits import members
from card_envs.engine.jit import Record
from card_envs.games.poker import betting
from card_envs.games.poker.cards import DISCARD_CHOICES, NAMES, cards_at, names, parse_cards
from card_envs.games.poker.state import ALL_IN, CALL, FOLD, RAISE_TO, STAND, is_drawing, is_optional_round, owes

_MOVES = "fold, check, call, bet N, raise N, all-in, discard CARDS and stand"
_AMOUNT = re.compile(r"(?:to )?([0-9]{1,12})")


def parse(state: Record, text: str) -> int:
    words = " ".join(text.split())
    verb, _, rest = words.partition(" ")
    verb, words = verb.lower(), words.lower()
    if words == "fold":
        if not betting.may_fold(state):
            raise ValueError("you can fold only when facing a bet")
        return FOLD
    if verb == "discard" or words in {"stand", "stand pat"}:
        if not is_drawing(state):
            raise ValueError("this is a betting round, not a draw")
        return _discard(state, rest) if verb == "discard" else STAND
    if verb not in {"bet", "raise", "call"} and words not in {"check", "all-in", "all in", "allin"}:
        raise ValueError(f"{checks.brief(text)} is not a move; the moves are {_MOVES}")
    if is_drawing(state):
        raise ValueError("this is a draw, not a betting round: discard cards or stand")

    owed = owes(state, state.seat)
    if verb == "check" and owed:
        raise ValueError(f"you can't check: it is {owed} to call")
    if verb == "call" and rest not in ("", str(owed), str(state.highest_bet)):
        raise ValueError(f"a call costs {owed} here, so say call")
    if verb in {"check", "call"} or (verb.startswith("all") and owed == state.stacks[state.seat]):
        return CALL
    if verb.startswith("all"):
        return _raise(state, int(betting.all_in_total(state, state.seat)))
    least = int(betting.cheapest_raise(state))
    if not rest and not raises_on_offer(state)[0][1:]:  # there is one size, or `_raise` says why there is none
        return _raise(state, least)
    amount = _AMOUNT.fullmatch(rest.lower())
    if not amount:
        raise ValueError(f"{verb} needs a whole number of chips, your total for this round, as in '{verb} {least}'")
    return _raise(state, int(amount[1]))


def raises_on_offer(state: Record) -> tuple[range, bool]:
    """The totals to offer for a bet or raise, and whether to offer all-in.

    Raises that no rival could top are legal, but all come to the same, so only one of them is offered.
    """
    if not betting.may_raise(state):
        return range(0), False
    least, most = int(betting.cheapest_raise(state)), int(betting.largest_raise(state))
    may_go_all_in = most == int(betting.all_in_total(state, state.seat))
    enough = most if is_optional_round(state) else max(least, min(most, int(betting.deepest_rival(state, state.seat))))
    all_in_stands_for_it = may_go_all_in and (enough < most or least == most)
    return range(least, enough + 1 - all_in_stands_for_it), may_go_all_in


def _discard(state: Record, text: str) -> int:
    hand, cards = members(state.hands[state.seat]), parse_cards(text)
    if not cards:
        raise ValueError("name the cards to discard, or stand")
    for card in cards:
        if card not in hand:
            raise ValueError(f"you don't hold {NAMES[card]}")
    return sum(1 << hand.index(card) for card in cards)


def _raise(state: Record, total: int) -> int:
    all_in = int(betting.all_in_total(state, state.seat))
    if not betting.may_raise(state):
        if all_in <= state.highest_bet:
            raise ValueError("you can't raise: a call takes all your chips")
        if not betting.is_reopened(state):
            raise ValueError("you can't raise again: the bet hasn't grown by a full raise since your last turn")
        if betting.is_capped(state):
            raise ValueError(f"you can't raise: the limit is {betting.MOST_FIXED_BETS} bets a round")
        raise ValueError("you can't raise: nobody else could put in more")
    if total > (most := betting.largest_raise(state)):
        cause = "" if most == all_in else ", by the limit"
        raise ValueError(f"the most you can put in this round is {most}{cause}")
    least = int(betting.cheapest_raise(state))
    if total < least:
        raise ValueError(f"the smallest raise is to {least}" if state.highest_bet else f"the smallest bet is {least}")
    return ALL_IN if total == all_in else RAISE_TO + total


def move_text(state: Record, move: int) -> str:
    if move < DISCARD_CHOICES:
        thrown = cards_at(int(state.hands[state.seat]), move)
        return f"discard {names(thrown)}" if thrown else "stand"
    if move == FOLD:
        return "fold"
    if move == CALL:
        return "call" if owes(state, state.seat) else "check"
    if move == ALL_IN:
        return "all-in"
    return f"{_raising_verb(state)} {betting.raise_total(state, move)}"


def public_text(move: int) -> str | None:
    return f"discard {move.bit_count()}" if STAND < move < DISCARD_CHOICES else None


def cards_drawn(words: str) -> int | None:
    """By a move of a history, one's own or another's. None for a bet or a fold."""
    verb, *cards = words.split()
    if verb not in ("discard", "stand"):
        return None
    return int(cards[0]) if cards and cards[0].isdigit() else len(cards)


def label(game: Any, move: int) -> str:
    """For a move that stands for any hand's: a discard is named by its size."""
    return f"draw {move.bit_count()}" if STAND < move < DISCARD_CHOICES else game.move_text(move)


def describe_legal(state: Record) -> list[str]:
    legal = ["fold"] if betting.may_fold(state) else []
    if is_drawing(state):
        return [*legal, "stand", f"discard CARDS (any of {names(state.hands[state.seat])})"]
    owed = owes(state, state.seat)
    legal.append(f"call (it costs {owed})" if owed else "check")
    verb, (totals, all_in) = _raising_verb(state), raises_on_offer(state)
    if totals[1:]:
        legal.append(f"{verb} N (your total for this round, from {totals[0]} to {totals[-1]})")
    elif totals:
        legal.append(f"{verb} {totals[0]}")
    return legal + ["all-in"] * all_in


def _raising_verb(state: Record) -> str:
    return "raise" if state.highest_bet else "bet"
