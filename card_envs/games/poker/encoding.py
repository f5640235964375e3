"""The encoder "ranges". Policy files name it, so it never changes.

Its features describe what is public, in ratios that mean the same at any stakes. The seat's own cards only pick the
variant: one for each phase and class of hand.
"""

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.jit import Array, rule
from card_envs.engine.layout import Layout
from card_envs.games.poker import observation as seen
from card_envs.games.poker.cards import HAND_SIZE
from card_envs.games.poker.ranges.classes import CLASSES, classify
from card_envs.games.poker.ranking.hands import STRENGTHS
from card_envs.games.poker.state import ALL_IN, CALL, FIRST_DRAW, LAST_BETS, LAST_DRAW, ROUNDS, SETTLED

PLAYER = Layout()
BETS = PLAYER.add("bets", ROUNDS)
RAISED = PLAYER.add("raised once, twice", 2 * ROUNDS)
DRAWN = PLAYER.add("drawn", ROUNDS * (HAND_SIZE + 1))
STACK = PLAYER.add("stack", 2)
IS_ALL_IN = PLAYER.add("is_all_in")
POSITION = PLAYER.add("position")
ACTS_LATER = PLAYER.add("acts_later")
PLAYER_SIZE = PLAYER.size
RIVAL_PLACES = 3  # by threat; the last holds the sum of all who are left

LAYOUT = Layout()
RULES = LAYOUT.add("rules", 4)
TO_CALL = LAYOUT.add("to_call", 4)
EFFECTIVE_STACK = LAYOUT.add("effective_stack", 3)
RAISE = LAYOUT.add("raise", 3)
RIVALS = LAYOUT.add("rivals", MAX_SEATS - 1)
SEATS = LAYOUT.add("seats", 3)
RAISES = LAYOUT.add("raises", 4)
PLAYERS = LAYOUT.add("players", (1 + RIVAL_PLACES) * PLAYER_SIZE)

FEATURES = LAYOUT.size
VARIANTS = SETTLED * CLASSES


@rule
def unsquash(value: float, halfway: float) -> float:
    return halfway * value / max(1 - value, 1e-7)


@rule
def amount(observation: Array, place: int) -> float:
    """In smallest bets."""
    return unsquash(observation[place], seen.HALFWAY_BETS)


@rule
def read_strength(observation: Array) -> int:
    return max(min(int(observation[seen.STRENGTH] * STRENGTHS + 0.5), STRENGTHS), 1)


@rule
def ratio(first: float, second: float) -> float:
    """From 0 to 2, and 1 for equal amounts."""
    return 2 * first / (first + second + 1e-9)


@rule
def is_rival(observation: Array, place: int) -> bool:
    return place > 0 and observation[seen.SEATED + place] > observation[seen.FOLDED + place]


@rule
def threat(observation: Array, place: int) -> float:
    """Raises count most, then small draws and bets. No two places tie."""
    total = -1e-5 * place
    for round_ in range(ROUNDS):
        at = round_ * MAX_SEATS + place
        small_draw = (observation[seen.DRAWN + at] > 0) * (1.1 - observation[seen.DRAWN + at])
        total += (1 + round_) * (4 * observation[seen.RAISES + at] + small_draw + observation[seen.BETS + at])
    return total


@rule
def write_player(observation: Array, place: int, pot: float, features: Array) -> None:
    for round_ in range(ROUNDS):
        at = round_ * MAX_SEATS + place
        features[BETS + round_] += 3 * amount(observation, seen.BETS + at) / pot
        features[RAISED + 2 * round_] += observation[seen.RAISES + at] > 0
        features[RAISED + 2 * round_ + 1] += observation[seen.RAISES + at] > 0.6
        drawn = min(int(observation[seen.DRAWN + at] * (HAND_SIZE + 1) + 0.5), HAND_SIZE + 1)
        if drawn > 0:
            features[DRAWN + round_ * (HAND_SIZE + 1) + drawn - 1] += 1
    stack = amount(observation, seen.STACKS + place)
    features[STACK] += ratio(stack, pot)
    features[STACK + 1] += ratio(stack, 10 * pot)
    features[IS_ALL_IN] += stack == 0


@rule
def write_players(observation: Array, seats: int, pot: float, features: Array) -> None:
    button = 0
    for place in range(seats):
        button += place * (observation[seen.BUTTON + place] > 0)
    for place in range(seats):
        if place == 0 or is_rival(observation, place):
            rank = int(place > 0)
            for other in range(1, seats * rank):
                if other != place and is_rival(observation, other):
                    rank += threat(observation, other) > threat(observation, place)
            own = features[PLAYERS + min(rank, RIVAL_PLACES) * PLAYER_SIZE :]
            write_player(observation, place, pot, own)
            own[POSITION] += 1 - 0.3 * ((button + seats - place) % seats)
            own[ACTS_LATER] += 0 < place <= button


@rule
def write_betting(observation: Array, seats: int, pot: float, last_round: bool, features: Array) -> None:
    blinds = amount(observation, seen.BLINDS) + amount(observation, seen.BLINDS + 1)
    forced = blinds + seats * amount(observation, seen.ANTE)
    features[RULES] = observation[seen.FINAL_CALL_REQUIRED]
    features[RULES + 1] = ratio(blinds, forced)
    features[RULES + 2] = ratio(forced, pot)
    features[RULES + 3] = ratio(2, pot)

    owed, at_risk = amount(observation, seen.TO_CALL), amount(observation, seen.EFFECTIVE_STACK)
    features[TO_CALL] = owed > 0
    features[TO_CALL + 1] = 2 * ratio(owed, pot)
    features[TO_CALL + 2] = ratio(owed, 6 * max(pot - owed, 0))
    features[TO_CALL + 3] = owed >= at_risk
    for step in range(3):
        features[EFFECTIVE_STACK + step] = ratio(max(at_risk - owed, 0), (pot + owed) * (0.5 + 3 * step * step))

    smallest, all_in = amount(observation, seen.PRICES + 1), amount(observation, seen.PRICES + ALL_IN - CALL)
    features[RAISE] = smallest + all_in > 0
    features[RAISE + 1] = smallest > 0 and all_in == 0  # which tells that there is a limit
    features[RAISE + 2] = ratio(max(smallest - amount(observation, seen.PRICES), 0), pot + owed)
    raises = 0.5
    for place in range(seats):
        raises += unsquash(observation[seen.RAISES + last_round * MAX_SEATS + place], 1)
    for least in range(1, 5):
        features[RAISES + least - 1] = raises > least


@rule
def encode(observation: Array, features: Array) -> int:
    phase = seen.read_phase(observation, FIRST_DRAW)
    seats = rivals = advised = 0
    for place in range(MAX_SEATS):
        seats += observation[seen.SEATED + place] > 0
        rivals += is_rival(observation, place)
    pot = max(amount(observation, seen.POT), 1e-3)
    write_betting(observation, seats, pot, phase >= LAST_DRAW, features)
    write_players(observation, seats, pot, features)
    features[RIVALS + max(rivals - 1, 0)] = 1
    features[SEATS] = (seats - 2) / 2
    features[SEATS + 1] = 3 * observation[seen.YET_TO_ACT]
    features[SEATS + 2] = observation[seen.YET_TO_ACT] == 0

    for place in range(HAND_SIZE):
        advised += observation[seen.ADVISED_DISCARD + place] > 0
    strength = read_strength(observation)
    return phase * CLASSES + classify(strength, advised, observation[seen.EXPECTED_VALUE], phase == LAST_BETS)
