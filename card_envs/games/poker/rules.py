"""The course of a hand and of a match."""

from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.engine.bits import count
from card_envs.engine.jit import Array, Record, rarely, rule
from card_envs.engine.state import TERMINATED, TRUNCATED
from card_envs.games.poker import betting, deck, pots, tournament
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.state import (
    CALL,
    FIRST_BETS,
    FIRST_DRAW,
    FOLD,
    LAST_BETS,
    NOT_YET,
    ROUNDS,
    SMALLEST_RAISE,
    STAND,
    is_drawing,
    left_of,
    owes,
    whose_turn,
)


@rule
def split_chips_at_random(state: Record) -> None:
    """Every way to share the chips that leaves each seat at least one is equally likely."""
    stacks = state.stacks
    chips = stacks[0] * state.players
    stacks[0] = chips
    for piles in range(1, state.players):
        cut = rng.below(state.streams, rng.DEALS, chips - piles)  # at one of the gaps inside the piles
        pile = 0
        while cut >= stacks[pile] - 1:
            cut -= stacks[pile] - 1
            pile += 1
        for later in range(piles, pile, -1):
            stacks[later] = stacks[later - 1]
        stacks[pile] = cut + 1
        stacks[pile + 1] -= cut + 1


@rule
def begin(state: Record, tables: Record) -> None:
    for seat in range(MAX_SEATS):
        state.stacks[seat] = state.first_stacks[seat]
    if rarely(state.random_stacks):
        split_chips_at_random(state)
    state.with_chips = (1 << state.players) - 1
    state.button = rng.below(state.streams, rng.DEALS, state.players)
    if state.staged_button != NOT_YET:
        state.button, state.staged_button = state.staged_button, NOT_YET
    state.hands_played = state.pot_count = state.pot = 0
    deal_hand(state, tables)


@rule
def deal_hand(state: Record, tables: Record) -> None:
    if rarely(state.level_hands != 0):
        tournament.set_stakes(state)
    state.dealt_in = state.in_hand = state.with_chips
    for seat in range(MAX_SEATS):
        state.hands[seat] = state.thrown[seat] = state.muck[seat] = 0
        state.staked[seat] = state.drawn_since_reshuffle[seat] = 0
        for round_ in range(ROUNDS):
            state.bets[round_, seat] = state.raises[round_, seat] = 0
            state.drawn[round_, seat] = NOT_YET
    deck.deal(state, tables)
    state.phase = FIRST_DRAW if state.two_draws else FIRST_BETS
    betting.post_forced_bets(state)
    if rarely(not open_phase(state)):  # the forced bets left nothing to bet on
        betting.return_unmatched_bet(state)
        state.phase += 1
        open_phase(state)


@rule
def open_phase(state: Record) -> bool:
    """Give the first turn of the phase. Returns whether anyone gets one."""
    after = state.button
    if is_drawing(state):
        state.waiting = state.in_hand
    else:
        betting.open_round(state)
        betting.spare_lone_player(state)
        if state.phase == FIRST_BETS and state.big_blind:
            after = betting.big_blind_seat(state)
    if state.waiting:
        state.seat = left_of(after, state.waiting)
    return state.waiting != 0


@rule
def pass_turn(state: Record) -> bool:
    """Go on to the next turn. Returns whether the hand has one."""
    contested = count(state.in_hand) > 1
    if not is_drawing(state):
        betting.spare_lone_player(state)
    if contested and state.waiting:
        state.seat = left_of(state.seat, state.waiting)
        return True
    while True:
        if not is_drawing(state):
            betting.return_unmatched_bet(state)
        if not contested or state.phase == LAST_BETS:
            return False
        state.phase += 1
        if open_phase(state):
            return True


@rule
def finish_hand(state: Record, tables: Record) -> None:
    pots.settle(state)
    if not state.is_match:
        state.status = TERMINATED
        return
    if state.top_up:
        state.with_chips = state.dealt_in
    state.out = ((1 << state.players) - 1) & ~state.with_chips
    if count(state.with_chips) == 1:
        state.status = TERMINATED
    elif state.hands_played == state.max_hands:
        state.status = TRUNCATED
    else:
        for seat in range(MAX_SEATS if state.top_up else 0):
            state.stacks[seat] -= state.net[seat]
        if state.level_hands and state.big_blind:
            tournament.pass_big_blind(state)
        else:
            state.button = left_of(state.button, state.with_chips)
        deal_hand(state, tables)


@rule
def play(state: Record, tables: Record, move: int) -> None:
    seat = whose_turn(state)
    if move < DISCARD_CHOICES:
        deck.draw(state, tables, seat, move)
    elif move == FOLD:
        state.in_hand &= ~(1 << seat)
        deck.throw_away(state, seat, state.hands[seat])
        state.hands[seat] = 0
    elif move == CALL:
        betting.call(state, seat)
    else:
        betting.raise_to(state, seat, betting.raise_total(state, move))
    state.waiting &= ~(1 << seat)
    if not pass_turn(state):
        finish_hand(state, tables)


@rule
def write_mask(state: Record, mask: Array) -> None:
    mask[FOLD] = betting.may_fold(state)
    if is_drawing(state):
        for discard in range(DISCARD_CHOICES):
            mask[discard] = 1
        return
    mask[CALL] = 1
    if betting.may_raise(state):
        totals = betting.offered_totals(state)
        for size in range(len(totals)):
            mask[SMALLEST_RAISE + size] = totals[size] > 0


@rule
def passive_move(state: Record) -> int:
    if is_drawing(state):
        return STAND
    return FOLD if owes(state, state.seat) else CALL
