"""The course of a game and of a match."""

from card_envs.engine import rng
from card_envs.engine.bits import count, has, lowest
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.state import TERMINATED, TRUNCATED, pay
from card_envs.games.points27.cards import KING, MOST_SUITS, NO_CARD, suits_for
from card_envs.games.points27.order import draw_for_order
from card_envs.games.points27.state import DRAW, MOST_PLAYERS, ROUNDS, TARGET, still_in


@rule
def begin(state: Record, tables: Record) -> None:
    if state.staged_order:
        state.staged_order, state.lot_rounds = False, 0
    else:
        draw_for_order(state)
    for seat in range(MOST_PLAYERS):
        state.games_won[seat] = 0
    state.games_played = state.last_players = state.last_winners = 0
    state.last_drawn = NO_CARD
    start_game(state)


@rule
def start_game(state: Record) -> None:
    rng.start_deal(state.streams)
    suits = suits_for(count(still_in(state)))
    for value in range(1, KING + 1):
        state.pool[value] = suits
    if state.staged_cards == 0:
        for suit in range(MOST_SUITS):
            for value in range(1, KING + 1):
                state.deck[suit * KING + value - 1] = value
    state.scripted, state.staged_cards = state.staged_cards, 0
    state.deck_top, state.deck_end = 0, suits * KING
    for seat in range(MOST_PLAYERS):
        state.totals[seat] = 0
        for value in range(KING + 1):
            state.hands[seat, value] = 0
    state.rounds_played = 0
    state.waiting = still_in(state)
    give_turn(state, 0)


@rule
def give_turn(state: Record, position: int) -> None:
    """To the first seat from that position on that has yet to move in this round."""
    while not has(state.waiting, state.order[position]):
        position += 1
    state.seat = state.order[position]


@rule
def take_card(state: Record) -> int:
    card = rng.take_card(state.streams, state.deck, state.deck_top, state.deck_end, state.scripted)
    state.deck_top += 1
    state.pool[card] -= 1
    return card


@rule
def play(state: Record, tables: Record, move: int) -> None:
    seat = state.seat
    if move == DRAW:
        card = state.last_drawn = take_card(state)
        state.hands[seat, card] += 1
        state.totals[seat] += card
    else:
        state.last_drawn = NO_CARD
        state.hands[seat, move] -= 1
        state.totals[seat] -= move

    state.waiting &= ~(1 << seat)
    if state.waiting:
        give_turn(state, state.positions[seat] + 1)
        return
    state.rounds_played += 1
    if state.rounds_played == ROUNDS:
        finish_game(state)
    else:
        state.waiting = still_in(state)
        give_turn(state, 0)


@rule
def finish_game(state: Record) -> None:
    players, winners = still_in(state), 0
    for seat in range(MOST_PLAYERS):
        state.last_totals[seat] = state.totals[seat]
        for value in range(KING + 1):
            state.last_hands[seat, value] = state.hands[seat, value]
        winners |= (state.totals[seat] == TARGET) << seat
    state.last_players, state.last_winners = players, winners
    state.games_played += 1

    for seat in range(state.players):
        if has(winners, seat):
            state.games_won[seat] += 1
        elif has(players, seat):
            if state.nearness:  # never a gain, or it would pay to drag a match out
                miss = abs(state.totals[seat] - TARGET)
                pay(state, seat, -state.nearness * miss / (miss + 1))
            if winners:
                pay(state, seat, -1 / (state.players - 1))
                state.out |= 1 << seat

    if count(winners) == 1:
        pay(state, lowest(winners), 1.0)
        state.status = TERMINATED
    elif state.games_played == state.max_games:
        state.status = TRUNCATED
    else:
        start_game(state)


@rule
def write_mask(state: Record, mask: Array) -> None:
    hand = state.hands[state.seat]
    mask[DRAW] = 1  # the pool outlasts every game
    for value in range(1, KING + 1):
        mask[value] = hand[value] > 0


@rule
def passive_move(state: Record) -> int:
    return DRAW
