"""Narrower masks for policies. Policy files name them, so a released one never changes."""

import numpy as np

from card_envs.engine.bits import count
from card_envs.engine.inputs import Restriction
from card_envs.engine.jit import Array, rule
from card_envs.engine.lanes import flags, store_first
from card_envs.games.poker import observation as seen
from card_envs.games.poker.cards import DISCARD_CHOICES, DISCARD_SIZES, HAND_SIZE
from card_envs.games.poker.encoding import read_strength
from card_envs.games.poker.ranges.drawing import discards_of
from card_envs.games.poker.state import ACTIONS, CALL, FOLD, LAST_DRAW, SMALLEST_RAISE, STAND

# By number of cards, the set of such discards.
_OF_SIZE = np.equal(DISCARD_SIZES, np.arange(HAND_SIZE + 1)[:, None]) @ (1 << np.arange(DISCARD_CHOICES))


@rule
def _allow(observation: Array, mask: Array, discards: int) -> None:
    """No fold for free, and only this set of discards."""
    if not (observation[seen.TO_CALL] > 0 and mask[CALL] > 0):
        mask[FOLD] = 0
    legal = 0
    for discard in range(DISCARD_CHOICES):
        legal |= (mask[discard] & 1) << discard
    store_first(mask, 0, flags(legal & discards), DISCARD_CHOICES)  # far quicker than byte by byte


@rule
def _advised(observation: Array) -> int:
    advised = 0
    for place in range(HAND_SIZE):
        advised |= int(observation[seen.ADVISED_DISCARD + place] > 0) << place
    return advised


@rule
def _ends_the_contest(observation: Array) -> bool:
    """Whether this is the draw before the optional round, where a disguise is pointless."""
    return observation[seen.FINAL_CALL_REQUIRED] == 0 and observation[seen.PHASE + LAST_DRAW] > 0


@rule
def _narrow(observation: Array, mask: Array, may_mislead: bool) -> None:
    """Only the advised discard or, to mislead, what is left as its highest cards are kept."""
    advised = _advised(observation)
    allowed = 1 << advised
    if may_mislead:
        for kept in range(HAND_SIZE):
            allowed |= 1 << (advised >> kept << kept)
        allowed |= 1 << STAND
    _allow(observation, mask, allowed)


@rule
def _spare_optional_round(observation: Array, mask: Array) -> None:
    if seen.read_optional_round(observation):
        for action in range(SMALLEST_RAISE, ACTIONS):
            mask[action] = 0


@rule
def _sensible(observation: Array, mask: Array) -> None:
    """Never fold for free, and never throw a card that the advisor keeps.

    Drawing fewer cards than advised can only serve to mislead, so it is left open while a betting round is to come.
    """
    _narrow(observation, mask, observation[seen.EFFECTIVE_STACK] > 0)


@rule
def _sound(observation: Array, mask: Array) -> None:
    """As `sensible`, for opponents who never fold for free: no bets and no disguises for the optional round."""
    _narrow(observation, mask, observation[seen.EFFECTIVE_STACK] > 0 and not _ends_the_contest(observation))
    _spare_optional_round(observation, mask)


@rule
def _counted(observation: Array, mask: Array) -> None:
    """The policy picks how many cards to draw, and never breaks two pair or better. It makes no pointless bets.

    Before the optional round it draws as many as advised, which spares a batch a quarter of its network calls.
    """
    discards = discards_of(seen.read_hand(observation), read_strength(observation)) if mask[STAND] else 0
    if _ends_the_contest(observation):
        discards = discards & _OF_SIZE[count(_advised(observation))] or discards
    _allow(observation, mask, discards)
    _spare_optional_round(observation, mask)


sensible = Restriction(_sensible, seen.LAYOUT.size, ACTIONS)
sound = Restriction(_sound, seen.LAYOUT.size, ACTIONS)
counted = Restriction(_counted, seen.LAYOUT.size, ACTIONS)
