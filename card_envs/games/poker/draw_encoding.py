"""The encoder "draws". Policy files name it, so it never changes.

It adds to the features of "ranges" what those blur: the seat's exact place, and deep stacks and large bets. Its
variants are again one for each phase and class of hand, but these classes know draws and kickers.
"""

import math

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.jit import Array, rule
from card_envs.engine.layout import Layout
from card_envs.games.poker import encoding
from card_envs.games.poker import observation as seen
from card_envs.games.poker.encoding import amount, read_strength
from card_envs.games.poker.ranges.drawing import CLASSES, class_of
from card_envs.games.poker.state import ALL_IN, CALL, LAST_BETS, SETTLED

KNOTS, LEAST_KNOT = 13, -3  # of a scale, at the powers of two from an eighth

LAYOUT = Layout()
LAYOUT.add("ranges", encoding.FEATURES)
SEATS = LAYOUT.add("seats", MAX_SEATS)
BUTTON = LAYOUT.add("button", MAX_SEATS)
YET_TO_ACT = LAYOUT.add("yet_to_act", MAX_SEATS)
NOT_ON_OFFER = LAYOUT.add("not_on_offer", ALL_IN - CALL)
BET = LAYOUT.add("bet", KNOTS)
DEPTH = LAYOUT.add("depth", KNOTS)
POT = LAYOUT.add("pot", KNOTS)

FEATURES = LAYOUT.size
VARIANTS = SETTLED * CLASSES


@rule
def write_scale(features: Array, start: int, first: float, second: float) -> None:
    """The ratio of two amounts, shared between the two knots around it. Nothing for a first amount of 0."""
    if first > 0:
        place = min(max(math.log2(first / max(second, 1e-3)) - LEAST_KNOT, 0.0), KNOTS - 1.001)
        knot = min(max(int(place), 0), KNOTS - 2)  # a caller's observation may hold NaN
        features[start + knot], features[start + knot + 1] = knot + 1 - place, place - knot


@rule
def encode(observation: Array, features: Array) -> int:
    phase, seats = encoding.encode(observation, features) // CLASSES, 0
    for place in range(MAX_SEATS):
        seats += observation[seen.SEATED + place] > 0
        features[BUTTON + place] = observation[seen.BUTTON + place]
    features[SEATS + max(seats - 1, 0)] = 1
    features[YET_TO_ACT + min(max(int(observation[seen.YET_TO_ACT] * (MAX_SEATS - 1) + 0.5), 0), MAX_SEATS - 1)] = 1
    for size in range(ALL_IN - CALL):  # the rarer case, since an input of 0 costs no time
        features[NOT_ON_OFFER + size] = features[encoding.RAISE] * (observation[seen.PRICES + 1 + size] == 0)

    pot, owed = amount(observation, seen.POT), amount(observation, seen.TO_CALL)
    forced = amount(observation, seen.BLINDS) + amount(observation, seen.BLINDS + 1)
    write_scale(features, BET, owed, pot - owed)
    write_scale(features, DEPTH, amount(observation, seen.EFFECTIVE_STACK) - owed, pot + owed)
    write_scale(features, POT, pot - owed, 4 * (forced + seats * amount(observation, seen.ANTE)))

    hand = 0 if phase == LAST_BETS else seen.read_hand(observation)
    return phase * CLASSES + class_of(hand, read_strength(observation), phase == LAST_BETS)
