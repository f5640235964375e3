"""What the player to move may believe: the others' ranges, given that they bet and draw as some agent does."""

from typing import Any

import numpy as np

from card_envs.engine import rng
from card_envs.engine.bits import count, has, members
from card_envs.engine.jit import Array, Record, kernel, rule
from card_envs.games.poker import deck
from card_envs.games.poker.abstraction import Abstraction, classes
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.state import NOT_YET
from card_envs.solving.asking import ByProbabilities
from card_envs.solving.beliefs import belief_in

TREMBLE = 0.0002  # the chance of any move by any hand, so that none is impossible; more would water down rare ones
MOST_TRIES = 10_000  # to find a hand of a range among the cards that are left


def rival_ranges(game: Any, agent: Any) -> Array:
    """Seats × classes, as a `Spot` has them, with zeros for all but the rivals. Only the public moves are read."""
    abstraction = Abstraction(game.ruleset)
    asker, position = ByProbabilities(abstraction, agent), abstraction.position_of(game)
    ranges = np.zeros((game.players, len(abstraction.names)))
    for seat in members(game.state.in_hand & ~(1 << game.seat)):
        belief = belief_in(asker, position, seat, TREMBLE)
        ranges[seat] = abstraction.named.gather(abstraction.stage(position, seat), belief.range)
    return ranges


def possible_deals(game: Any, ranges: Array, number: int, seed: int) -> Array:
    """States that the player to move can't tell from the real one, with the others' hands drawn from `ranges`."""
    states = np.frombuffer(bytearray(game.state.tobytes() * number), game.state.dtype)
    states["streams"] = np.random.default_rng(seed).integers(2**64, size=states["streams"].shape, dtype=np.uint64)
    abstraction = Abstraction(game.ruleset)
    stages = abstraction.stages(states[:1].repeat(len(ranges)), np.arange(len(ranges)))
    fine = [abstraction.named.spread(stage, held) for stage, held in zip(stages, ranges, strict=True)]
    _deal_unseen(states, tables.load(), classes.load(), np.cumsum(fine, axis=1))
    return states


@rule
def _filled(state: Record, cards: int, size: int, used: int) -> int:
    """`cards`, with unused ones added at random until there are `size`."""
    while count(cards) < size:
        cards |= 1 << rng.below(state.streams, rng.BOTS, DECK_SIZE) & ~used
    return cards


@rule
def _hand_from(state: Record, examples: Array, cumulative: Array, used: int) -> int:
    """Turning down the hands that hold a used card allows for card removal, which the ranges leave out."""
    for _ in range(MOST_TRIES):
        number, uniform = 0, rng.uniform(state.streams, rng.BOTS) * cumulative[-1]
        while cumulative[number] <= uniform and number < classes.FINE - 1:
            number += 1
        hand = examples[number, rng.below(state.streams, rng.BOTS, classes.EXAMPLES)]
        if not hand & used:
            return hand
    return 0


@kernel
def _deal_unseen(states: Array, all_tables: Array, all_classes: Array, cumulative: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        used = state.hands[state.seat] | state.muck[state.seat]
        for seat in range(state.players):
            if seat != state.seat and has(state.in_hand, seat):
                examples = all_classes[0].examples[int(state.drawn[1, seat] != NOT_YET)]
                hand = _filled(state, _hand_from(state, examples, cumulative[seat], used), HAND_SIZE, used)
                deck.hold(state, all_tables[0], seat, hand)
                used |= hand
        for seat in range(state.players):
            if seat != state.seat:
                state.muck[seat] = _filled(state, 0, count(state.muck[seat]), used)
                state.thrown[seat] = state.muck[seat]
                used |= state.muck[seat]
        place, state.shuffled, state.scripted = state.deck_top, state.deck_top, 0
        for card in range(DECK_SIZE):
            if not has(used, card):
                state.deck[place] = card
                place += 1
