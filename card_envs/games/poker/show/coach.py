"""Poker in a review: the others' hands are drawn from their ranges, and a choice is played to the end of the hand."""

from typing import Any

import numpy as np

from card_envs._display.coach import Coach
from card_envs.engine.jit import Array
from card_envs.games.poker.cards import DISCARD_CHOICES, names
from card_envs.games.poker.ranges import belief
from card_envs.games.poker.ranking.advice import advise
from card_envs.games.poker.state import FOLD, STAND, is_drawing, owes, to_call
from card_envs.games.poker.statistics import SHARES

BEST_DISCARDS, USUAL_DISCARD = 2, 0.05


class PokerCoach(Coach):
    def situation(self, game: Any) -> str:
        state, owed = game.state, to_call(game.state)
        return f"{names(state.hands[state.seat])}, pot {state.pot:,}" + (f", {owed:,} to call" if owed else "")

    def choices(self, game: Any) -> list[list[int]]:
        state, actions = game.state, game.legal_actions()
        if is_drawing(state):
            advice = advise(names(state.hands[state.seat]), dead=names(state.muck[state.seat]))[:BEST_DISCARDS]
            usual = self.agent.probabilities(game.observation(), game.action_mask())[:DISCARD_CHOICES] > USUAL_DISCARD
            actions = sorted({STAND, *(choice.action for choice in advice), *np.flatnonzero(usual).tolist()})
        return [[action] for action in actions if action != FOLD or owes(state, state.seat)]

    def possible_deals(self, game: Any, number: int, seed: int) -> Array:
        states = belief.possible_deals(game, belief.rival_ranges(game, self.agent), number, seed)
        states["max_hands"] = game.state.hands_played + 1
        return states

    def least_mistake(self, game: Any) -> float:
        return game.state.min_bet / 2

    @staticmethod
    def style_in_words(summary: dict[str, Any]) -> str:
        if not summary.get("hands"):
            return ""
        words = ", ".join(f"{name.replace('_', ' ')} {summary[name]:.0%}" for name in SHARES)
        wins = f", and wins {summary['wins_at_showdown']:.0%} of those" if summary["shows_down"] else ""
        return f"Style, in shares of all hands: {words}{wins}."
