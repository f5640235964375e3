"""Random hands, played move for move here and in PokerKit.

Its rules differ from ours in five places. In PokerKit:

- a short big blind lowers what the others owe;
- a first all-in below the smallest bet lets those who have checked or called raise;
- one winner gets all the odd chips;
- the last player with chips may be asked to check;
- with equal blinds, two players speak in the other order.
"""

import random
import re
from collections import Counter

import pokerkit
import pytest
from pokerkit import Automation

import card_envs
from tests.constants import ALL_IN, CALL, DRAW, FOLD, POKER, SMALLEST_RAISE, STAND
from tests.poker.spots import deck_with_ties, hand_of

HANDS = 1000
STRUCTURES = {
    "none": pokerkit.BettingStructure.NO_LIMIT,
    "pot": pokerkit.BettingStructure.POT_LIMIT,
    "fixed": pokerkit.BettingStructure.FIXED_LIMIT,
}

# It warns of folds that cost nothing, and of cards that come back from the discards in an order of our choosing.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pokerkit")


class DocumentedDifference(Exception):
    """One of those listed above. The two hands part here."""


class Twin:
    """PokerKit's copy of a hand. Its player 0 sits left of the button."""

    def __init__(self, game, button, stacks, ante, blinds, min_bet, limit):
        self.seats = [(button + 1 + place) % game.players for place in range(game.players)]
        draws = 2 if game.env_id == POKER else 1
        streets = []
        for draw in range(1 + draws):
            size, cap = min_bet, None
            if limit == "fixed":
                size, cap = min_bet * (1 + (draw == draws)), 4 - bool(blinds and not draw)
            cards = () if draw else (False,) * 5
            streets.append(pokerkit.Street(False, cards, 0, bool(draw), pokerkit.Opening.POSITION, size, cap))
        self.state = pokerkit.State(
            tuple(set(Automation) - {Automation.HOLE_DEALING}),
            pokerkit.Deck.STANDARD,
            (pokerkit.StandardHighHand,),
            tuple(streets),
            STRUCTURES[limit],
            True,
            ante,
            blinds or 0,
            0,
            [stacks[seat] for seat in self.seats],
            game.players,
            mode=pokerkit.Mode.CASH_GAME,
        )
        for player, seat in enumerate(self.seats):
            self.state.deal_hole("".join(hand_of(game, seat)), player)
        while draws == 2 and self.state.actor_index is not None:  # PokerKit always bets before its first draw
            self.state.check_or_call()
        self.owed_cards, self.acted = {}, set()
        if blinds and stacks[self.seats[game.players > 2]] - ante < blinds[1]:
            raise DocumentedDifference("a short big blind")

    def draw(self, game, discard):
        state, seat = self.state, game.seat
        player = state.stand_patter_or_discarder_index
        assert player is not None and self.seats[player] == seat
        self.acted.clear()
        before = hand_of(game, seat)
        game.play(discard)
        state.stand_pat_or_discard("".join(card for place, card in enumerate(before) if discard >> place & 1))
        if discard:
            self.owed_cards[player] = "".join(card for card in hand_of(game, seat) if card not in before)
        if state.stand_patter_or_discarder_index is None:  # it deals only when everyone has thrown
            for player in sorted(self.owed_cards):
                state.deal_hole(self.owed_cards.pop(player), player)

    def bet(self, game, chooser):
        state, mask = self.state, game.action_mask()
        assert state.actor_index is not None and self.seats[state.actor_index] == game.seat
        assert game.move_text(CALL) == ("call" if state.checking_or_calling_amount else "check")
        may_raise = mask[SMALLEST_RAISE:].any()
        largest_so_far = state.completion_betting_or_raising_amount
        no_full_bet = 0 < largest_so_far < state.street.min_completion_betting_or_raising_amount
        if no_full_bet and state.can_complete_bet_or_raise_to() and not may_raise:
            assert state.actor_index in self.acted
            raise DocumentedDifference("an all-in below the smallest bet")
        assert may_raise == state.can_complete_bet_or_raise_to()
        self.acted.add(state.actor_index)
        luck = chooser.random()
        if luck < 0.15 and mask[FOLD]:
            game.play("fold")
            state.fold()
            self.skip_empty_turn()
        elif luck < 0.6 or not may_raise:
            game.play("call")
            state.check_or_call()
            self.skip_empty_turn()
        else:
            least = state.min_completion_betting_or_raising_to_amount
            most = state.max_completion_betting_or_raising_to_amount
            for total in (least - 1, most + 1):
                assert not is_legal(game, f"raise {total}")
            total = chooser.choice([least, most, min(least + chooser.randrange(9), most), chooser.randint(least, most)])
            for action in mask[SMALLEST_RAISE:ALL_IN].nonzero()[0] + SMALLEST_RAISE:
                assert least <= int(game.move_text(action).split()[1]) <= most
            assert mask[ALL_IN] == (most == state.bets[state.actor_index] + state.stacks[state.actor_index])
            assert is_legal(game, f"raise {total}")
            game.play(f"raise {total}")
            state.complete_bet_or_raise_to(total)

    def skip_empty_turn(self):
        """PokerKit can ask the last player with chips to check, with nothing else to choose. Our rules give no turn."""
        state = self.state
        with_chips = [player for player in state.player_indices if state.statuses[player] and state.stacks[player]]
        if with_chips == [state.actor_index] and state.checking_or_calling_amount == 0:
            assert not state.can_complete_bet_or_raise_to()
            state.check_or_call()


def odd_chips(game):
    """PokerKit gives all of a pot's to one winner, and first merges pots that have the same winners."""
    return sum(int(chips) % winners.count("seat") for chips, winners in re.findall(r"of (\d+) to (.*)", game.text()))


def is_legal(game, move):
    try:
        game.read(move)
    except ValueError:
        return False
    return True


def compare_one_hand(env_id, limit, seed):
    chooser = random.Random(seed)
    players, min_bet = chooser.randint(2, 6), chooser.choice([1, 2, 2, 5])
    stacks = [chooser.randint(1, chooser.choice([20, 60, 300])) for _ in range(players)]
    ante = chooser.randint(1, 3) if env_id == POKER else chooser.choice([0, 0, 1])
    blinds = None if env_id == POKER else chooser.choice([[1, 2], [1, 2], [2, 5], [1, 3]])
    button, ties = chooser.randrange(players), chooser.random() < 0.3
    if blinds and seed % 2:  # a short big blind ends the comparison, so deal fewer of them
        stacks[(button + 1 + (players > 2)) % players] += blinds[1]
    rules = {"stacks": stacks, "ante": ante, "blinds": blinds, "min_bet": min_bet, "limit": limit}
    setup = {"button": button, "deck": deck_with_ties(chooser) if ties else ""}
    game = card_envs.new_game(env_id, seed, setup=setup, players=players, final_call="required", **rules)
    try:
        twin = Twin(game, button, **rules)
        while not game.done:
            if game.action_mask()[STAND]:
                twin.draw(game, STAND if ties else chooser.randrange(32))
            else:
                twin.bet(game, chooser)
        assert not twin.state.status
        gaps = [game.returns[seat] - payoff for seat, payoff in zip(twin.seats, twin.state.payoffs, strict=True)]
        if any(gaps) and odd_chips(game) > 1:
            assert sum(gaps) == 0 and max(map(abs, gaps)) < players
            return "several odd chips"
        assert not any(gaps)
    except DocumentedDifference as difference:
        return str(difference)
    except AssertionError as error:
        error.add_note(f"seed {seed}")
        raise
    return "same"


@pytest.mark.slow
@pytest.mark.parametrize("limit", STRUCTURES)
@pytest.mark.parametrize("env_id", [POKER, DRAW])
def test_random_hands_have_the_same_turns_amounts_and_payoffs(env_id, limit):
    outcomes = Counter(compare_one_hand(env_id, limit, seed) for seed in range(HANDS))
    assert outcomes["a short big blind"] + outcomes["an all-in below the smallest bet"] < 0.06 * HANDS, outcomes
    assert outcomes["several odd chips"] < 0.04 * HANDS, outcomes
