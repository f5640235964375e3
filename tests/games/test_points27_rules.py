"""The rules of 27 points."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.games.points27.state import DRAW
from tests.constants import POINTS
from tests.playing import fields

# Six draws each. All six fit in three suits, and any two but the last two misses fit in two.
HITS = ["A 2 3 4 7 10", "A 2 3 5 7 9", "A 2 3 6 6 9"]
MISSES = ["4 5 8 10 J Q", "8 9 10 J Q K", "8 J Q K K 5"]


def deck_for(*hands):
    """The deck that gives these hands, in the order of play, to players who only draw."""
    return " ".join(card for cards in zip(*map(str.split, hands), strict=True) for card in cards)


def after_one_game(*hands, **options):
    setup = {"order": list(range(len(hands))), "deck": deck_for(*hands)}
    game = card_envs.new_game(POINTS, 0, players=len(hands), setup=setup, **options)
    for _ in range(6 * len(hands)):
        game.play("draw")
    return game


def seen(game, field, seat=None):
    return fields(game, seat)[field].tolist()


def pool(game):
    return [round(3 * share) for share in seen(game, "pool")]


def turns(game, count):
    game, seats = game.clone(), []
    for _ in range(count):
        seats.append(game.seat)
        game.play("draw")
    return seats


def games_won(game):
    return game.state.games_won[: game.players].tolist()


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_highest_number_plays_first_and_only_tied_players_draw_again(players):
    longest, numbers, orders = 0, set(), Counter()
    for seed in range(600):
        game = card_envs.new_game(POINTS, seed, players=players)
        lots = game.state.lots[: game.state.lot_rounds, :players].T.tolist()
        for own in lots:
            for done, lot in enumerate(own):
                assert (lot > 0) == (sum(other[:done] == own[:done] for other in lots) > 1)
        assert len(set(map(tuple, lots))) == players
        order = sorted(range(players), key=lots.__getitem__, reverse=True)
        assert turns(game, 2 * players) == 2 * order
        longest, numbers = max(longest, len(lots[0])), numbers | {own[0] for own in lots}
        orders[order[0]] += 1
    assert longest >= 3 and numbers == set(range(1, 11))
    assert min(orders.values()) > 0.8 * 600 / players


@pytest.mark.parametrize(("players", "suits"), [(2, 2), (3, 3), (4, 3)])
def test_the_pool_is_sized_for_the_players(players, suits):
    assert pool(card_envs.new_game(POINTS, 0, players=players)) == [suits] * 13


def test_a_discard_leaves_the_hand_and_does_not_return_to_the_pool():
    game = card_envs.new_game(POINTS, 0, setup={"order": [1, 0], "deck": "K 5 A 10"})
    assert game.action_mask().tolist() == [1] + [0] * 13
    for _ in range(4):
        game.play("draw")
    assert np.flatnonzero(game.action_mask()).tolist() == [DRAW, 1, 13]
    game.play("discard k")
    assert "  seat 1: A = 1\n  seat 0 (you): 5 10 = 15" in game.text()
    assert pool(game) == [1, 2, 2, 2, 1, 2, 2, 2, 2, 1, 2, 2, 1]


def test_27_counts_only_after_the_sixth_round():
    game = after_one_game("K Q 2 A A 2", MISSES[0])
    assert not game.done and games_won(game) == [0, 0]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_sole_winner_takes_the_match(players):
    game = after_one_game(*MISSES[: players - 1], HITS[0])
    assert game.done and not game.truncated
    assert game.returns == [-1 / (players - 1)] * (players - 1) + [1]
    assert games_won(game) == [0] * (players - 1) + [1]
    assert f"Seat {players - 1} wins the match" in game.text(0)


def test_with_nobody_on_27_all_play_again_from_a_fresh_pool():
    game = after_one_game(*MISSES)
    assert (game.done, game.returns, games_won(game)) == (False, [0, 0, 0], [0, 0, 0])
    assert pool(game) == [3] * 13 and not any(seen(game, "hand") + seen(game, "rival_hands"))
    assert turns(game, 6) == [0, 1, 2, 0, 1, 2]
    assert "Last game: seat 0 had 50, seat 1 had 63, seat 2 had 62" in game.text()


@pytest.mark.parametrize(
    ("hands", "replaying", "suits"),
    [
        ([MISSES[0], HITS[0], MISSES[1], HITS[1]], [1, 3], 2),
        ([HITS[0], HITS[1], MISSES[0], HITS[2]], [0, 1, 3], 3),
        (HITS, [0, 1, 2], 3),
    ],
)
def test_with_several_on_27_only_they_play_again_with_a_pool_for_their_number(hands, replaying, suits):
    game = after_one_game(*hands)
    seats = range(len(hands))
    assert turns(game, 6 * len(replaying)) == 6 * replaying
    assert pool(game) == [suits] * 13
    assert games_won(game) == [seat in replaying for seat in seats]
    assert [game.is_out(seat) for seat in seats] == [seat not in replaying for seat in seats]
    assert game.returns == [0 if seat in replaying else -1 / 3 for seat in seats]


def test_a_player_left_out_of_a_tie_break_stays_out_and_pays_once():
    game = after_one_game(HITS[0], MISSES[0], HITS[1])
    expert = card_envs.make_agent("expert", game)
    while game.state.games_played < 3:  # two games that nobody can win, since they end with empty hands
        game.play(int(np.flatnonzero(game.action_mask())[-1]))
    while not game.done:
        assert game.seat != 1
        game.play(expert(game.observation(), game.action_mask()))
    winner = game.returns.index(1)
    assert sorted(game.returns) == [-0.5, -0.5, 1]
    assert games_won(game)[1] == 0 and games_won(game)[winner] == games_won(game)[2 - winner] + 1


def test_a_learner_who_is_knocked_out_is_paid_at_once():
    env = gym.make(POINTS, players=3, opponents=lambda observations, masks: np.full(len(masks), DRAW))
    env.reset(seed=0, options={"order": [1, 0, 2], "deck": deck_for(HITS[0], MISSES[0], HITS[1])})
    assert [env.step(DRAW)[1:4] for _ in range(6)] == [(0, False, False)] * 5 + [(-0.5, True, False)]
    assert not env.unwrapped.game.done


def test_the_limit_of_games_truncates_unless_the_last_one_has_a_sole_winner():
    assert after_one_game(*MISSES[:2], max_games=1).truncated
    assert not after_one_game(HITS[0], MISSES[0], max_games=1).truncated
    env = gym.make(POINTS, max_games=3, opponents=lambda observations, masks: 13 - masks[:, ::-1].argmax(axis=1))
    env.reset(seed=0)
    steps = [env.step(np.flatnonzero(env.unwrapped.action_masks())[-1])[1:4] for _ in range(18)]
    assert steps == [(0, False, False)] * 17 + [(0, False, True)]


def test_nearness_charges_for_the_distance_from_27_and_evaluation_refuses_it():
    game = after_one_game("A 2 3 4 7 9", MISSES[0], nearness=2)
    assert game.returns == pytest.approx([-2 * 1 / 2, -2 * 23 / 24])
    assert after_one_game(HITS[0], MISSES[0], nearness=2).returns == pytest.approx([1, -1 - 2 * 23 / 24])
    with pytest.raises(ValueError, match="training aid"):
        card_envs.evaluate(POINTS, "expert", nearness=0.1)


def test_the_observation_lists_the_players_in_the_order_of_play_from_the_observer():
    game = card_envs.new_game(POINTS, 0, players=3, setup={"order": [2, 0, 1], "deck": "K Q 2 5 Q"})
    for _ in range(5):
        game.play("draw")
    assert seen(game, "hand", 0) == pytest.approx([0] * 11 + [2 / 3, 0])
    assert seen(game, "total", 0) + seen(game, "rival_totals", 0) == pytest.approx([24 / 78, 2 / 78, 18 / 78, 0])
    assert np.flatnonzero(seen(game, "rival_hands", 0)).tolist() == [1, 13 + 4, 13 + 12]
    assert [seen(game, "distance", seat).index(1) - 14 for seat in range(3)] == [-3, -14, -9]
    assert [seen(game, "position", seat).index(1) for seat in range(3)] == [1, 2, 0]
    assert seen(game, "round", 0) == [0, 1, 0, 0, 0, 0]
    assert (seen(game, "still_in", 0), seen(game, "has_moved", 0)) == ([1, 1, 1, 0], [1, 0, 1, 0])

    game = after_one_game(MISSES[0], HITS[0], HITS[1], max_games=4)
    assert (seen(game, "still_in", 1), seen(game, "games_won", 1)) == ([1, 1, 0, 0], [0.5, 0.5, 0, 0])
    assert (seen(game, "position", 1), seen(game, "games_left", 1)) == ([1, 0, 0, 0], [0.75])


def test_a_setup_holds_for_the_first_game_and_is_gone_from_a_resampled_one():
    setup = {"order": [1, 0], "deck": deck_for(*MISSES[:2])}
    game = card_envs.new_game(POINTS, 0, setup=setup)

    def draws(game):
        return [game.play("draw") or int(game.state.last_drawn) for _ in range(12)]

    resampled, first, second = draws(game.resample(0, seed=1)), draws(game), draws(game)
    assert first[:4] == [4, 8, 5, 9] and first not in (resampled, second)
    env = gym.make(POINTS)
    for seed in range(5):
        env.reset(options=setup)
        assert np.array_equal(env.reset(seed=seed)[0], gym.make(POINTS).reset(seed=seed)[0])


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("discard K", "you hold no K"),
        (13, "you hold no K"),
        ("discard", "needs one card"),
        ("discard 14", "not a card"),
        ("pass", "not a move"),
        ("draw 2", "not a move"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, reason):
    game = card_envs.new_game(POINTS, 0)
    before = game.state.tobytes()
    with pytest.raises(ValueError, match=reason):
        game.play(move)
    assert game.state.tobytes() == before


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"players": 5}, "from 2 to 4"),
        ({"max_games": 0}, "from 1 to"),
        ({"nearness": -1}, "from 0 to"),
        ({"setup": {"order": [0, 0]}}, "each of the seats 0 to 1 once"),
        ({"setup": {"order": [0, "1"]}}, "each of the seats 0 to 1 once"),
        ({"setup": {"deck": "K K K"}}, "names K 3 times, but the pool has only 2"),
        ({"setup": {"deck": [14]}}, "from 1 to 13"),
        ({"setup": {"deck": "Ks"}}, "not a card"),
    ],
)
def test_bad_options_name_the_limit(options, reason):
    with pytest.raises(ValueError, match=reason):
        card_envs.new_game(POINTS, **options)
