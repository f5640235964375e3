"""One player's game as a table of transitions, for dynamic programming."""

from dataclasses import dataclass, field
from typing import NamedTuple

from card_envs import checks
from card_envs.games.points27.cards import MOST_SUITS, NAMES
from card_envs.games.points27.state import DRAW, ROUNDS, TARGET

Transition = tuple[float, int, float, bool]
"""The chance, the next state, the reward, and whether the game is over."""

END, START = range(2)


class SoloState(NamedTuple):
    """Card values, lowest first."""

    hand: tuple[int, ...] = ()
    discards: tuple[int, ...] = ()

    @property
    def moves_made(self) -> int:
        return len(self.hand) + 2 * len(self.discards)


@dataclass(frozen=True)
class SoloModel:
    P: dict[int, dict[int, list[Transition]]] = field(repr=False)
    """By state and legal action, as in Gymnasium's toy text environments."""
    states: list[SoloState | None] = field(repr=False)
    """What each state's number stands for. Every game ends in state 0, which is None."""
    start: int = START


def solo_model(suits: int = 2) -> SoloModel:
    """Six moves alone with a pool of that many suits. Ending on 27 pays 1."""
    suits = checks.whole("suits", suits, 1, MOST_SUITS + 1)
    states, numbers = [SoloState()], {SoloState(): START}

    def transition(chance: float, hand: list[int], discards: list[int]) -> Transition:
        state = SoloState(tuple(sorted(hand)), tuple(sorted(discards)))
        if state.moves_made == ROUNDS:
            return chance, END, float(sum(hand) == TARGET), True
        if state not in numbers:
            numbers[state] = START + len(states)
            states.append(state)
        return chance, numbers[state], 0.0, False

    table = {END: {DRAW: [(1.0, END, 0.0, True)]}}
    for number, (hand, discards) in enumerate(states, START):  # the list grows as states are reached
        pool = {card: suits - (hand + discards).count(card) for card in NAMES}
        size = sum(pool.values())
        draws = [transition(copies / size, [*hand, card], [*discards]) for card, copies in pool.items() if copies]
        table[number] = {DRAW: draws} | {
            card: [transition(1.0, [*hand[:place], *hand[place + 1 :]], [*discards, card])]
            for place, card in enumerate(hand)
        }
    return SoloModel(table, [None, *states])
