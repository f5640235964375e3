"""What the player to move may believe: the others' ranges, given that they bet and draw as some agent does."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.engine.bits import count, has
from card_envs.engine.jit import Array, Record, kernel, rule
from card_envs.games.poker import betting, deck, pots, rules
from card_envs.games.poker.cards import DECK_SIZE, DISCARD_CHOICES, DISCARD_SIZES, HAND_SIZE
from card_envs.games.poker.moves import cards_drawn
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.asking import ask
from card_envs.games.poker.ranges.choices import move_for
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.ranking.lookup import discard_in
from card_envs.games.poker.state import (
    ACTIONS,
    CALL,
    FIRST_BETS,
    LAST_DRAW,
    NOT_YET,
    SMALLEST_RAISE,
    cost_so_far,
    left_of,
)

TREMBLE = 0.0002  # the chance of any move by any hand, so that none is impossible; more would water down rare ones
MOST_TRIES = 10_000  # to find a hand of a range among the cards that are left
SHOWDOWNS = 4000


def rival_ranges(game: Any, agent: Any) -> Array:
    """Each seat's chance of each class of hand. Only the public moves of the `Game` are read."""
    known, ranges = chances.load()[0], np.zeros((MAX_SEATS, CLASSES))
    ranges[:] = known.dealt
    rivals = game.state.in_hand & ~(1 << game.seat)
    if not (turns := [turn for turn in _public_turns(game) if has(rivals, turn[0].seat)]):
        return ranges
    masks = np.array([spot.action_mask() for spot, _ in turns])
    observations = np.array([spot.observation() for spot, _ in turns])
    answers = ask(agent, observations, masks, advice=bool(game.state.advice))
    for (spot, move), mask, answer in zip(turns, masks, answers, strict=True):
        before = ranges[spot.seat]
        if move < DISCARD_CHOICES:
            final, alike = int(spot.state.phase == LAST_DRAW), np.equal(DISCARD_SIZES, move.bit_count())
            after = np.einsum(
                "c,cd,dce->e", before, answer[:, :DISCARD_CHOICES][:, alike], known.after_discard[final, alike]
            )
            after += TREMBLE * before @ known.after_count[final, move.bit_count()]
        else:
            after = before * (answer[:, _nearest_action(spot.state, mask, move)] + TREMBLE)
        ranges[spot.seat] = after / after.sum()
    return ranges


def possible_deals(game: Any, ranges: Array, number: int, seed: int) -> Array:
    """States that the player to move can't tell from the real one, with the others' hands drawn from `ranges`."""
    states = np.frombuffer(bytearray(game.state.tobytes() * number), game.state.dtype)
    states["streams"] = np.random.default_rng(seed).integers(2**64, size=states["streams"].shape, dtype=np.uint64)
    _deal_unseen(states, tables.load(), chances.load(), ranges.cumsum(axis=1))
    return states


def chance_of_best_hand(game: Any, agent: Any, seed: int) -> float:
    """In a betting round: if all who are in stay to the showdown, and draw as the advisor does. Ties are shared."""
    states = possible_deals(game, rival_ranges(game, agent), SHOWDOWNS, seed)
    return _showdowns_won(states, tables.load(), game.seat) / SHOWDOWNS


def _public_turns(game: Any) -> Iterator[tuple[Any, int]]:
    """The hand so far, played again with other cards: each position and its move."""
    slots = game.ruleset.new_slots(1)
    slots["game"] = game.state
    _rewind(slots, tables.load())
    spot = game.from_slot(game.ruleset, slots.tobytes())
    for _, words in game.history():
        move = move_for(True, cards) if (cards := cards_drawn(words)) else spot.read(words)[0]
        yield spot.clone(), move
        spot.play(spot.move_text(move))


def _nearest_action(state: Record, mask: Array, move: int) -> int:
    """A bet of any size is read as the nearest on the menu."""
    if move <= CALL:
        return move
    total, offered = betting.raise_total(state, move), SMALLEST_RAISE + np.flatnonzero(mask[SMALLEST_RAISE:ACTIONS])
    return min(offered.tolist(), key=lambda action: abs(math.log(betting.raise_total(state, action) / total)))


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
        number, uniform = 0, rng.uniform(state.streams, rng.BOTS) * cumulative[CLASSES - 1]
        while cumulative[number] <= uniform:
            number += 1
        hand = examples[number, rng.below(state.streams, rng.BOTS, chances.EXAMPLES)]
        if not hand & used:
            return hand
    return 0


@kernel
def _deal_unseen(states: Array, all_tables: Array, all_chances: Array, cumulative: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        used = state.hands[state.seat] | state.muck[state.seat]
        for seat in range(state.players):
            if seat != state.seat and has(state.in_hand, seat):
                examples = all_chances[0].examples[int(state.drawn[1, seat] != NOT_YET)]
                hand = _filled(state, _hand_from(state, examples, cumulative[seat], used), HAND_SIZE, used)
                deck.hold(state, all_tables[0], seat, hand)
                used |= hand
        for seat in range(state.players):
            if seat != state.seat:
                state.muck[seat] = _filled(state, 0, count(state.muck[seat]), used)
                state.thrown[seat] = state.muck[seat]
                used |= state.muck[seat]
        place, state.scripted = state.deck_top, 0
        for card in range(DECK_SIZE):
            if not has(used, card):
                state.deck[place] = card
                place += 1


@kernel
def _showdowns_won(states: Array, all_tables: Array, viewer: int) -> float:
    won = 0.0
    for row in range(len(states)):
        state = states[row]
        seat = state.button
        for _ in range(count(state.in_hand) if state.phase == FIRST_BETS else 0):
            seat = left_of(seat, state.in_hand)
            deck.draw(state, all_tables[0], seat, discard_in(state.profiles[seat]))
        winners = pots.best_hands(state, state.in_hand)
        won += has(winners, viewer) / count(winners)
    return won


@kernel
def _rewind(slots: Array, all_tables: Array) -> None:
    """Give everyone's chips back, and deal the hand anew."""
    state = slots[0].game
    for seat in range(state.players):
        state.stacks[seat] += cost_so_far(state, seat)
    state.pot, state.with_chips = 0, state.dealt_in
    rules.deal_hand(state, all_tables[0])
