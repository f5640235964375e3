"""27 points for the coach: every move is set against the expert's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from card_envs._display.coach import Coach, Findings, Reasons
from card_envs.engine.jit import Array
from card_envs.games.points27.cards import KING, NAMES, held, spell
from card_envs.games.points27.state import DRAW, ROUNDS, TARGET


class Points27Coach(Coach):
    reference = "expert"

    def choices(self, game: Any) -> list[list[int]]:
        return [[action] for action in game.legal_actions()]

    def possible_deals(self, game: Any, number: int, seed: int) -> Array:
        """The deck is shuffled as it is dealt, so they differ only in their random streams."""
        states = super().possible_deals(game, 1, seed).repeat(number)
        states["streams"] = np.random.default_rng(seed).integers(2**64, size=states["streams"].shape, dtype=np.uint64)
        return states

    def least_mistake(self, game: Any) -> float:
        return 0.01  # of a win

    def situation(self, game: Any) -> str:
        cards = spell(held(game.state.hands[game.seat]))
        return f"round {game.state.rounds_played + 1}, {cards} ({game.state.totals[game.seat]})"

    def kind(self, game: Any) -> str:
        return "in the last round" if game.state.rounds_played == ROUNDS - 1 else "before the last round"

    def fault(self, game: Any, played: Sequence[int], better: Sequence[int]) -> str:
        return "discarding in place of a draw" if better[0] == DRAW else "missing the discard that makes 27"

    def explain(self, game: Any, findings: Findings) -> Reasons:
        state, rounds = game.state, ROUNDS - int(game.state.rounds_played)
        missing, pool = TARGET - int(state.totals[game.seat]), int(state.pool.sum())
        if not _can_reach(missing, rounds, held(state.hands[game.seat]), held(state.pool)):
            why = "27 is out of reach, whatever you do. If nobody else gets there, all who are still in play again."
        elif rounds > 1:
            why = "The best plan is to draw five times; then discard the excess over 27 if you can, or draw."
        elif 1 <= missing <= KING:
            outs = int(state.pool[missing])
            why = f"You need the {NAMES[missing]}: {outs} of the {pool} cards in the pool ({outs / pool:.0%})."
        else:
            why = f"Discard the {NAMES[-missing]}: that leaves exactly 27."
        return Reasons([why])


def _can_reach(missing: int, rounds: int, hand: list[int], pool: list[int]) -> bool:
    """Whether the luckiest draws and the right discards add exactly `missing` points in that many moves."""
    if not rounds or abs(missing) > rounds * KING:
        return not (missing or rounds)
    return any(
        _can_reach(missing - card, rounds - 1, [*hand, card], _without(pool, card)) for card in set(pool)
    ) or any(_can_reach(missing + card, rounds - 1, _without(hand, card), pool) for card in set(hand))


def _without(cards: list[int], card: int) -> list[int]:
    place = cards.index(card)
    return cards[:place] + cards[place + 1 :]
