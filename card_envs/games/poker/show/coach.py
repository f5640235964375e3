"""Poker for the coach: the moves worth comparing, the hands that the others may hold, and the kinds of mistake."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from card_envs._display.coach import Coach, Findings, Reasons
from card_envs.engine.bits import count, members
from card_envs.engine.jit import Array
from card_envs.games.poker import betting
from card_envs.games.poker.cards import DISCARD_CHOICES, names
from card_envs.games.poker.ranges import belief
from card_envs.games.poker.ranking.advice import Choice, advise
from card_envs.games.poker.ranking.hands import CATEGORIES, STRAIGHT
from card_envs.games.poker.show import reasons
from card_envs.games.poker.state import (
    CALL,
    FIRST_BETS,
    FOLD,
    SMALLEST_RAISE,
    STAND,
    is_drawing,
    is_optional_round,
    to_call,
)
from card_envs.games.poker.statistics import SHARES

BEST_DISCARDS = 2
REAL_DRAW = 0.08  # the chance of a straight or better; an inside straight draw has a little more
ROUTINE = 0.8


class PokerCoach(Coach):
    reference = "trained"
    ending_fields = ("bets", "profiles")
    small_tables = ({"players": 3, "stacks": 6}, {"players": 2, "stacks": 4})

    def effect(self, game: Any, play: Sequence[int]) -> Hashable:
        """Raises that nobody could match in full are one move."""
        state, move = game.state, play[0]
        if move <= CALL:
            return move
        total = int(betting.raise_total(state, move))
        return "to", total if is_optional_round(state) else min(total, int(betting.deepest_rival(state, state.seat)))

    def family(self, game: Any, play: Sequence[int]) -> Hashable:
        return min(play[0], SMALLEST_RAISE)

    def choices(self, game: Any) -> list[list[int]]:
        if not is_drawing(game.state):
            return [[action] for action in game.legal_actions() if action != FOLD or to_call(game.state)]
        advice = _advice(game)
        big_draw = max(advice, key=_chance_of_big_hand)
        draws = [*advice[:BEST_DISCARDS], *[big_draw] * (_chance_of_big_hand(big_draw) > REAL_DRAW)]
        return [*([choice.action] for choice in draws), [STAND]]

    def solver_choices(self, game: Any, spot: Any) -> list[list[int]]:
        if is_drawing(game.state):
            return self.choices(game)
        return [play for play in super().solver_choices(game, spot) if play != [FOLD] or to_call(game.state)]

    def rivals(self, game: Any) -> list[int]:
        return members(game.state.in_hand & ~(1 << game.seat))

    def possible_deals(self, game: Any, number: int, seed: int) -> Array:
        return reasons.deals_from(game, belief.rival_ranges(game, self.agent), number, seed)

    def deals_against(self, game: Any, agents: Sequence[Any], number: int, seed: int) -> Array:
        ranges = belief.rival_ranges(game, self.agent)
        for seat in (seat for seat in self.rivals(game) if agents[seat] is not self.agent):
            ranges[seat] = belief.rival_ranges(game, agents[seat])[seat]
        return reasons.deals_from(game, ranges, number, seed)

    def solver_cards(self, game: Any) -> str | None:
        return names(game.state.hands[game.seat]) if count(game.state.in_hand) == 2 else None

    def solver_value(self, game: Any, spot: Any, play: Sequence[int]) -> float:
        """A size off the menu is answered by a solve of its own, which may happen to punish this very hand.

        So it is worth at least what the sizes on either side of it suggest.
        """
        state, value_of = game.state, functools.partial(super().solver_value, game, spot)
        if play[0] <= CALL or is_optional_round(state) or self.as_move(game, play) in spot.moves:
            return value_of(play)
        raises = [move for [move] in self.solver_choices(game, spot) if move > CALL]
        menu = {int(state.highest_bet): CALL} | {int(betting.raise_total(state, move)): move for move in raises}
        sizes, size = sorted(menu), betting.raise_total(state, play[0])
        between = np.interp(size, sizes, [value_of([menu[each]]) for each in sizes], right=-np.inf)
        return max(value_of(play), float(between))

    def least_mistake(self, game: Any) -> float:
        return int(game.state.min_bet) / 2

    def stake(self, game: Any) -> tuple[float, str]:
        state = game.state
        stakes = (state.big_blind, "big blinds"), (state.ante, "antes"), (state.min_bet, "smallest bets")
        return next((int(size), name) for size, name in stakes if size)

    def situation(self, game: Any) -> str:
        state, owed = game.state, to_call(game.state)
        return f"{names(state.hands[state.seat])}, pot {state.pot:,}" + (f", {owed:,} to call" if owed else "")

    def kind(self, game: Any) -> str:
        state = game.state
        if is_drawing(state):
            return "drawing"
        if state.phase == FIRST_BETS:
            return "facing an early bet" if betting.raises_so_far(state) else "opening"
        return "facing a last bet" if to_call(state) else "betting at the end"

    def fault(self, game: Any, played: Sequence[int], better: Sequence[int]) -> str:
        move, right = played[0], better[0]
        if move == FOLD:
            return "folding too much"
        if move < DISCARD_CHOICES:
            return "keeping the wrong cards"
        if move == CALL:
            return "calling too much" if right == FOLD else "betting too seldom"
        if right <= CALL:
            return "betting too often"
        is_larger = betting.raise_total(game.state, move) > betting.raise_total(game.state, right)
        return "betting too big" if is_larger else "betting too small"

    def note(self, game: Any, play: Sequence[int]) -> str:
        """The advisor's odds."""
        if not STAND < play[0] < DISCARD_CHOICES:
            return ""
        chances = next(choice.chances for choice in _advice(game) if choice.action == play[0])
        return ", ".join(f"{name} {chances[name]:.0%}" for name in CATEGORIES[1:] if chances[name] >= 0.01)

    def explain(self, game: Any, findings: Findings) -> Reasons:
        return reasons.explain(game, findings, self.deals, self.least_mistake(game))

    def is_routine(self, game: Any) -> bool:
        """A draw that the advisor and the agent agree on, or a fold or check that the agent seldom varies."""
        state, ([move], chance) = game.state, max(self.usual_plays(game), key=lambda pair: pair[1])
        if is_drawing(state):
            return chance > ROUTINE and count(move) == count(_advice(game)[0].action)
        is_passive = move == FOLD or (move == CALL and not to_call(state))
        return bool(is_optional_round(state)) or (is_passive and chance > ROUTINE)

    @staticmethod
    def style_in_words(summary: dict[str, Any]) -> str:
        if not summary.get("hands"):
            return ""
        words = ", ".join(f"{name.replace('_', ' ')} {summary[name]:.0%}" for name in SHARES)
        wins = f", and wins {summary['wins_at_showdown']:.0%} of those" if summary["shows_down"] else ""
        return f"Style, in shares of all hands: {words}{wins}."


def _advice(game: Any) -> list[Choice]:
    return _advised(names(game.state.hands[game.seat]), names(game.state.muck[game.seat]))


@functools.lru_cache(maxsize=1)
def _advised(hand: str, dead: str) -> list[Choice]:
    return advise(hand, dead=dead)


def _chance_of_big_hand(choice: Choice) -> float:
    return sum(choice.chances[name] for name in CATEGORIES[STRAIGHT:])
