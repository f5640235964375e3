"""The agent `solver`, agents with `strategy`, and matches with `top_up`."""

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.games.poker.cards import names
from card_envs.solving import solution
from tests.constants import DRAW
from tests.playing import stay_in


def positions(env_id, seeds, **options):
    for seed in seeds:
        game = card_envs.new_game(env_id, seed, **options)
        trained = card_envs.make_agent("trained", game, seed)
        while not game.done:
            yield game.clone()
            game.play(trained(game.observation(), game.action_mask()))


@pytest.mark.parametrize(("env_id", "players"), [("draw", 2), ("draw", 3), ("poker", 2)])
def test_it_reads_nothing_hidden_and_plays_the_solution(env_id, players):
    solver = card_envs.make_agent("solver", env_id)
    for game in positions(env_id, range(6), players=players, stacks=8):
        strategy, spot = solver.strategy(game), card_envs.solve(game)
        assert all(solver.strategy(game.resample(game.seat, seed)) == strategy for seed in range(2))
        if spot.solved:
            assert strategy == spot.for_hand(names(game.state.hands[game.seat]))
        else:
            trained = card_envs.make_agent("trained", game).probabilities(game.observation(), game.action_mask())
            assert strategy == {game.move_text(action): chance for action, chance in enumerate(trained) if chance}


def test_a_seed_repeats_its_play_and_it_beats_random_play():
    table = {"opponents": "random", "players": 2, "limit": "fixed", "episodes": 600, "seed": 0}
    first, second = (card_envs.evaluate(DRAW, "solver", **table) for _ in range(2))
    assert first == second and first.ci95[0] > 0 and first.illegal == 0


def test_it_sits_in_an_environment_and_only_at_poker():
    env = gym.make(DRAW, players=2, stacks=8, episode="tournament", max_hands=6, opponents="solver", on_illegal="raise")
    _, info = env.reset(seed=0)
    while not any((step := env.step(stay_in(info["action_mask"])))[2:4]):
        info = step[4]
    assert env.unwrapped.game.done
    with pytest.raises(ValueError, match="unknown agent 'solver'"):
        card_envs.make_agent("solver", "27")


def test_the_cache_is_bounded_and_last_rounds_never_push_out_earlier_ones():
    each, solved = solution.Solution([0], [1, 1], *np.zeros((3, 1, 64), np.float32), 0), []
    cache = solution.Cache(2 * each.size(), 2 * each.size())

    def ask(keys, kept):
        for key in keys:
            assert cache.get(key, lambda key=key: solved.append(key) or kept, None) is kept

    ask("AB", each)
    ask("abcbca", each._replace(is_whole=True))
    ask("ABCA", each)
    assert "".join(solved) == "ABabcaCA"


def test_a_last_round_that_was_packed_comes_back_the_same_without_a_solve(monkeypatch):
    def last_round():
        spot = card_envs.solve("draw", ["call", "check", "discard 3", "discard 2"], stacks=30)
        return spot.strategy, spot.values, spot.after("check").strategy

    before = last_round()
    monkeypatch.setattr(solution.KEPT, "_recent", solution.Cache(solution.RECENT_BYTES, 0)._recent)
    monkeypatch.setattr("card_envs.solving.resolving.Cfr", None)
    np.testing.assert_equal(last_round(), before)


class Mixer:
    def __init__(self, strategy):
        self.given = strategy

    def strategy(self, game):
        return self.given


def test_an_agent_with_only_a_strategy_makes_each_move_that_often():
    result = card_envs.evaluate("kuhn", Mixer({"pass": 0.25, 1: 0.75}), opponents=Mixer({0: 1}), episodes=2000, seed=0)
    assert result.mean == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize(
    ("strategy", "cause"), [({0: 0.5}, "sum to 0.5"), ({0: float("nan")}, "not finite"), (0, "dict")]
)
def test_a_strategy_that_is_none_is_refused_at_the_table(strategy, cause):
    with pytest.raises(ValueError, match=cause):
        card_envs.evaluate("kuhn", Mixer(strategy), episodes=2)


@pytest.mark.parametrize("stacks", [5, [3, 9, 4], "random"])
def test_top_up_puts_every_stack_back_and_plays_all_the_hands(stacks):
    game = card_envs.new_game(DRAW, 0, players=3, stacks=stacks, episode="match", top_up=True, max_hands=30)
    first, hands, bluffer = game.state.stacks + game.state.staked, set(), card_envs.make_agent("bluffer", game)
    while not game.done:
        assert (game.state.stacks + game.state.staked == first).all() and not any(map(game.is_out, range(3)))
        hands.add((int(game.state.hands_played), int(game.state.button)))
        game.play(bluffer(game.observation(), game.action_mask()))
    assert game.truncated and sum(game.returns) == 0 and any(game.returns) and len(hands) == 30
    assert len({(button - hand) % 3 for hand, button in hands}) == 1
    assert "top_up" not in card_envs.new_game(DRAW, top_up=False).ruleset.options
