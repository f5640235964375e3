"""A betting round: who may bet what, and who is next."""

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.bits import count, lowest
from card_envs.engine.jit import Record, rule
from card_envs.games.poker.state import (
    ALL_IN,
    CALL,
    FIXED_LIMIT,
    HALF_POT,
    NO_LIMIT,
    NOT_YET,
    POT,
    RAISE_TO,
    SMALLEST_RAISE,
    TWICE_POT,
    bet_of,
    is_drawing,
    is_optional_round,
    left_of,
    owes,
    round_of,
    whose_turn,
)

MOST_FIXED_BETS = 4  # in a round


@rule
def put_in(state: Record, seat: int, chips: int) -> None:
    """Move chips to the pot or, if negative, back."""
    state.stacks[seat] -= chips
    state.pot += chips
    if not is_optional_round(state):
        state.staked[seat] += chips
    state.with_chips = state.with_chips & ~(1 << seat) | (state.stacks[seat] > 0) << seat


@rule
def add_to_bet(state: Record, seat: int, chips: int) -> None:
    put_in(state, seat, chips)
    state.bets[round_of(state), seat] += chips


@rule
def small_blind_seat(state: Record) -> int:
    return state.button if count(state.dealt_in) == 2 else left_of(state.button, state.dealt_in)


@rule
def big_blind_seat(state: Record) -> int:
    return left_of(small_blind_seat(state), state.dealt_in)


@rule
def post_forced_bets(state: Record) -> None:
    for seat in range(MAX_SEATS):
        put_in(state, seat, min(state.ante, state.stacks[seat]))
    if state.big_blind:
        small, big = small_blind_seat(state), big_blind_seat(state)
        add_to_bet(state, small, min(state.small_blind, state.stacks[small]))
        add_to_bet(state, big, min(state.big_blind, state.stacks[big]))
    state.highest_bet = state.big_blind  # even if the big blind is short


@rule
def open_round(state: Record) -> None:
    state.full_raise = state.min_bet << (round_of(state) if state.limit == FIXED_LIMIT else 0)
    for seat in range(MAX_SEATS):
        state.acted_at[seat] = NOT_YET
    state.waiting = state.in_hand & state.with_chips
    if is_optional_round(state) and count(state.waiting) < 2:
        state.waiting = 0


@rule
def spare_lone_player(state: Record) -> None:
    """The only player left with chips gets no turn, unless they owe something."""
    able = state.in_hand & state.with_chips
    if count(able) == 1 and not is_optional_round(state) and owes(state, left_of(0, able)) == 0:
        state.waiting = 0


@rule
def return_unmatched_bet(state: Record) -> None:
    if is_optional_round(state):
        return
    owner = highest = second = 0
    for seat in range(MAX_SEATS):
        bet = bet_of(state, seat)
        second = max(second, min(bet, highest))
        owner = seat if bet > highest else owner
        highest = max(highest, bet)
    add_to_bet(state, owner, second - highest)
    state.highest_bet = 0


@rule
def may_fold(state: Record) -> bool:
    return state.two_draws or (not is_drawing(state) and owes(state, whose_turn(state)) > 0)


@rule
def all_in_total(state: Record, seat: int) -> int:
    return bet_of(state, seat) + state.stacks[seat]


@rule
def is_reopened(state: Record) -> bool:
    """Whether the player has yet to act, or the bet has grown by a full raise since."""
    acted_at = state.acted_at[whose_turn(state)]
    return acted_at == NOT_YET or state.highest_bet - acted_at >= state.full_raise


@rule
def deepest_rival(state: Record, seat: int) -> int:
    """The most that another player in the hand could have in this round."""
    deepest, rivals = 0, state.in_hand & ~(1 << seat)
    while rivals:
        deepest = max(deepest, all_in_total(state, lowest(rivals)))
        rivals &= rivals - 1
    return deepest


@rule
def rival_could_call_more(state: Record) -> bool:
    rivals = state.in_hand & ~(1 << whose_turn(state))
    while rivals and all_in_total(state, lowest(rivals)) <= state.highest_bet:
        rivals &= rivals - 1
    return rivals != 0


@rule
def raises_so_far(state: Record) -> int:
    raises = 0
    for seat in range(MAX_SEATS):
        raises += state.raises[round_of(state), seat]
    return raises


@rule
def is_capped(state: Record) -> bool:
    """Whether a fixed-limit round has had all its bets. The big blind is one, and so is any all-in raise."""
    if state.limit != FIXED_LIMIT:
        return False
    return raises_so_far(state) + (round_of(state) == 0 and state.big_blind > 0) >= MOST_FIXED_BETS


@rule
def may_raise(state: Record) -> bool:
    if is_optional_round(state):
        return True
    return (
        all_in_total(state, whose_turn(state)) > state.highest_bet
        and is_reopened(state)
        and rival_could_call_more(state)
        and not is_capped(state)
    )


@rule
def smallest_raise(state: Record) -> int:
    return state.highest_bet + state.full_raise


@rule
def cheapest_raise(state: Record) -> int:
    """The smallest raise, or all-in for less."""
    return min(smallest_raise(state), all_in_total(state, whose_turn(state)))


@rule
def raise_total(state: Record, move: int) -> int:
    """What the player would have in this round after a raising move, legal or not."""
    if move >= RAISE_TO:
        return move - RAISE_TO
    if move == ALL_IN:
        return all_in_total(state, whose_turn(state))
    if move == SMALLEST_RAISE:
        return smallest_raise(state)
    pot_after_call = int(state.pot + owes(state, whose_turn(state)))  # in Python, an int32 would overflow below
    return state.highest_bet + (pot_after_call << (move - HALF_POT) >> 1)


def chips_added(state: Record, move: int) -> int:
    """By a call or a raise. For Python only."""
    return owes(state, state.seat) if move == CALL else raise_total(state, move) - bet_of(state, state.seat)


@rule
def largest_raise(state: Record) -> int:
    """The most that the limit and the player's chips allow."""
    all_in = all_in_total(state, whose_turn(state))
    if state.limit == NO_LIMIT:
        return all_in
    pot_raise = 0 if state.limit == FIXED_LIMIT else raise_total(state, POT)
    return min(max(pot_raise, smallest_raise(state)), all_in)


@rule
def within(total: int, least: int, most: int) -> int:
    """`total` or 0, without a branch, which the processor could never predict."""
    return total * ((least <= total) & (total <= most))


@rule
def offered_totals(state: Record) -> tuple[int, ...]:
    """For a player who may raise: the totals of the five raises, with 0 for one that is illegal or repeats another."""
    smallest, largest, all_in = smallest_raise(state), largest_raise(state), raise_total(state, ALL_IN)
    most = min(largest, all_in - 1)
    return (
        within(smallest, 0, most),
        within(raise_total(state, HALF_POT), smallest + 1, most),
        within(raise_total(state, POT), smallest + 1, most),
        within(raise_total(state, TWICE_POT), smallest + 1, most),
        within(all_in, 0, largest),
    )


@rule
def call(state: Record, seat: int) -> None:
    add_to_bet(state, seat, owes(state, seat))
    state.acted_at[seat] = state.highest_bet


@rule
def raise_to(state: Record, seat: int, total: int) -> None:
    add_to_bet(state, seat, total - bet_of(state, seat))
    state.raises[round_of(state), seat] = min(state.raises[round_of(state), seat] + 1, 2**15 - 1)
    if not is_optional_round(state):  # there, nobody has to answer
        state.full_raise = max(state.full_raise, total - state.highest_bet)
        state.highest_bet = state.acted_at[seat] = total
        state.waiting = state.in_hand & state.with_chips
