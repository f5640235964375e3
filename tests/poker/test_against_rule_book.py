"""What PokerKit can't check: the optional round, folds in a draw, short all-ins, the action menu and matches."""

import random

import pytest

import card_envs
from tests.constants import ALL_IN, CALL, DRAW, FOLD, POKER, SMALLEST_RAISE
from tests.poker import rule_book
from tests.poker.spots import deck_with_ties, hand_of

EPISODES = 500


def follow_hand(game, hand, chooser, stand_pat):
    """Play one hand in both. The cards of a match's showdown are gone with the next deal, so they are read as text."""
    turns = hand.turns()
    hand.cards = {seat: hand_of(game, seat) for seat in hand.remaining}
    turn = next(turns, None)
    while turn:
        assert (game.done, game.seat) == (False, turn.seat)
        offered = {action: total for action, total in enumerate(turn.menu, SMALLEST_RAISE) if total}
        assert game.legal_actions() == [
            *range(32 * turn.drawing),
            *[FOLD] * turn.may_fold,
            *[CALL] * (not turn.drawing),
            *offered,
        ]

        luck = chooser.random()
        if turn.may_fold and luck < 0.1:
            game.play(FOLD)
            move = "fold"
        elif turn.drawing:
            game.play(0 if stand_pat else chooser.randrange(32))
            shown = [line for line in game.text(0).splitlines() if f"seat {turn.seat} shows" in line]
            settled = game.returns != hand.returns_before or game.done or game.text(0).split()[1] != hand.number
            hand.cards[turn.seat] = shown[0].split()[3:8] if settled else hand_of(game, turn.seat)
            move = "draw"
        elif luck < 0.6 or not offered:
            assert game.move_text(CALL) == ("call" if turn.owed else "check")
            game.play(CALL)
            move = "call"
        elif luck < 0.85:
            action, move = chooser.choice(list(offered.items()))
            assert action == ALL_IN or game.move_text(action).split()[1] == str(move)
            game.play(action)
        else:
            for total in (turn.raises[0] - 1, turn.raises[-1] + 1):
                with pytest.raises(ValueError, match=r"smallest|most"):
                    game.play(f"raise {total}")
            move = chooser.choice(turn.raises[: chooser.choice([3, None])])
            game.play(f"raise {move}")
        try:
            turn = turns.send(move)
        except StopIteration:
            return


def follow_episode(env_id, episode, seed):
    chooser = random.Random(seed)
    players = chooser.randint(2, 6)
    first_stacks = [chooser.randint(1, chooser.choice([4, 15, 100])) for _ in range(players)]
    rules = {
        "ante": chooser.choice([0, 1, 1, 3]),
        "blinds": chooser.choice([None, None, [1, 2], [0, 3], [4, 4], [5, 10]]),
        "min_bet": chooser.choice([1, 2, 2, 7]),
        "final_call": chooser.choice(["optional", "required"]),
    }
    button, ties, max_hands = chooser.randrange(players), chooser.random() < 0.3, 1 if episode == "hand" else 5
    setup = {"button": button, "deck": deck_with_ties(chooser) if ties else ""}
    game = card_envs.new_game(
        env_id, seed, setup=setup, players=players, stacks=first_stacks, episode=episode, max_hands=max_hands, **rules
    )
    stacks = list(first_stacks)
    for number in range(1, max_hands + 1):
        hand = rule_book.Hand(stacks, button, env_id == POKER, **rules)
        hand.returns_before, hand.number = game.returns, f"{number},"
        follow_hand(game, hand, chooser, stand_pat=ties and number == 1)
        assert game.returns == [now - first for now, first in zip(stacks, first_stacks, strict=True)]
        if episode == "match":
            assert [game.is_out(seat) for seat in range(players)] == [stack == 0 for stack in stacks]
        if sum(map(bool, stacks)) == 1:
            break
        button = next(seat for seat in hand.clockwise(button) if stacks[seat])
    assert game.done
    assert game.truncated == (episode == "match" and sum(map(bool, stacks)) > 1)


@pytest.mark.parametrize("episode", ["hand", "match"])
@pytest.mark.parametrize("env_id", [POKER, DRAW])
def test_random_episodes_follow_the_rules(env_id, episode):
    for seed in range(EPISODES if episode == "hand" else EPISODES // 3):
        try:
            follow_episode(env_id, episode, seed)
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
