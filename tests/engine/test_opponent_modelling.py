"""Agents that learn about their rivals, and pools of opponents."""

import copy
import pickle
import re
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs.agents import is_agents_fault
from card_envs.evaluation._evaluate import Contest
from card_envs.game import ends_deal
from card_envs.sb3 import make_vec_env
from tests.commands import command
from tests.constants import ALL_IN, CALL, DRAW, LEDUC, POINTS, POKER, STAND
from tests.modules import write_module
from tests.playing import Blind, episode, folder, passive, rollout

MATCH = {"episode": "match", "max_hands": 6}
POOL = {"caller": 1, "advisor": 3}


class Listener:
    """Makes players that keep all that they are told, and otherwise play at random."""

    def __init__(self):
        self.players, self.deals, self.generator = [], [], np.random.default_rng(0)

    def __call__(self, observations, masks):
        raise AssertionError("`new_player` ranks first")

    def new_player(self):
        self.players.append(player := Listener())
        player.generator = np.random.default_rng(len(self.players))
        return player

    def choose(self, game):
        return self.generator.choice([action for action in game.legal_actions() if action != ALL_IN])

    def deal_ended(self, deal):
        self.deals.append(deal)


def cards_in(*told):
    return set(re.findall(r"\b[2-9TJQKA][shdc]\b", repr(told)))


class Witness:
    """A table's watcher that sees every card. For each seat it notes what a deal's end may and must tell."""

    def __init__(self):
        self.episodes = []

    def dealt(self, game):
        self.start, self.moves = game, []
        self.episodes.append([[] for _ in range(game.players)])

    def moved(self, before, move, after):
        self.moves.append((before.seat, before.move_text(move)))
        if ends_deal(before, after):
            rewards = np.subtract(after.returns, self.start.returns).tolist()
            for seat, deals in enumerate(self.episodes[-1]):
                history = [(by, self.as_seen(words) if by != seat else words) for by, words in self.moves]
                deals += [(seat, history, after.ruleset.shown(after.state), rewards)] * (not self.start.is_out(seat))
            self.start, self.moves = after, []

    @staticmethod
    def as_seen(words):
        return f"discard {len(cards_in(words))}" if cards_in(words) else words


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (DRAW, {"players": 2, **MATCH}),
        (POKER, {"players": 4, "stacks": [500, 3, 9, 50], **MATCH}),
        (DRAW, {"players": 3}),
        (POINTS, {"players": 3, "max_games": 3}),
        (LEDUC, {}),
    ],
)
def test_in_the_single_env_a_player_hears_of_each_of_its_deals_as_its_seat_saw_it(env_id, options):
    env = gym.make(env_id, opponents=(listener := Listener()), **options)
    env.unwrapped.table.watch(witness := Witness())
    for seed in range(12):
        episode(env, card_envs.make_agent("random", env, seed), seed=seed)
    assert [player.deals for player in listener.players] == [deals for seats in witness.episodes for deals in seats[1:]]
    assert all(player.deals for player in listener.players)


def check_what_was_heard(deals):
    """Cards are named only in the seat's own discards and at a showdown, which is among those who haven't folded."""
    for deal in deals:
        assert not cards_in([words for by, words in deal.history if by != deal.seat])
        folded = {by for by, words in deal.history if words == "fold"}
        assert not folded & set(deal.shown) and len(deal.shown) != 1 and sum(deal.rewards) == 0
        assert len(deal) == 4 and deal.seat == deals[0].seat


def test_a_player_hears_of_a_deal_in_which_it_had_no_turn():
    env = gym.make(DRAW, players=2, opponents=(listener := Listener()))
    episode(env, folder, seed=0, options={"button": 0})
    assert listener.players[0].deals == [(1, [(0, "fold")], {}, [-1, 1])]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_in_a_batch_each_seat_of_each_episode_has_its_own_player(mode):
    listener, options = Listener(), {"players": 3, "top_up": True, **MATCH}
    batch = gym.make_vec(DRAW, 4, opponents=[listener, "trained"], autoreset_mode=mode, **options)
    ends = sum(step[3].sum() for step in rollout(batch, 60)[1:])
    finished = [player for player in listener.players if len(player.deals) == 6]
    assert 4 < ends <= len(finished) <= len(listener.players) <= ends + 4
    for player in listener.players:
        check_what_was_heard(player.deals)
    assert any(deal.shown for player in finished for deal in player.deals)


def test_in_an_evaluation_the_players_hear_of_all_that_is_counted():
    options = {"players": 2, "top_up": True, "episodes": 40, "seed": 0, **MATCH}
    result = card_envs.evaluate(DRAW, listener := Listener(), opponents=POOL, details=True, **options)
    chips = np.array([[deal.rewards[deal.seat] for deal in player.deals] for player in listener.players])
    assert chips.shape == (40, 6) and chips.sum(axis=1).tolist() == result.returns.ravel().tolist()
    assert result.statistics["chips_by_hand"] == pytest.approx(chips.mean(axis=0))
    for player in listener.players:
        check_what_was_heard(player.deals)


def test_at_the_console_a_player_hears_of_every_hand(importable, monkeypatch):
    write_module(importable, "listening", "def make(env, seed): return LISTENER")
    monkeypatch.setattr("listening.LISTENER", listener := Listener(), raising=False)
    table = "--players=3", "-o", "top_up=true", "-o", "max_hands=6", "--opponents=listening:make,caller"
    assert command("play", "draw", *table, "--seed=1", "--no-rules", typed=["c", "s", "f"] * 60).status == 0
    (player,) = listener.players
    assert len(player.deals) == 6 and any(deal.shown for deal in player.deals)
    check_what_was_heard(player.deals)


def test_chips_by_hand_is_a_mean_over_the_matches_that_got_so_far():
    options = {"players": 2, "opponents": "caller", "details": True, "seed": 0, "episodes": 6000}
    shoves = card_envs.evaluate(DRAW, Blind(ALL_IN, CALL, STAND), **options, **MATCH).statistics["chips_by_hand"]
    assert len(shoves) < 6 and abs(shoves[0]) > 10
    assert "chips_by_hand" not in card_envs.evaluate(DRAW, passive, **options).statistics


def test_a_player_may_have_only_a_strategy_and_must_have_something():
    class Caller:
        def strategy(self, game):
            return {"call": 1.0}

    class Maker:
        new_player = Caller

    assert card_envs.evaluate(LEDUC, Maker(), episodes=8).illegal == 0
    Maker.new_player = list
    with pytest.raises(ValueError, match=r"`new_player` must return an object with `choose` or `strategy`, not \[\]"):
        card_envs.evaluate(LEDUC, Maker(), episodes=8)


def test_a_bug_in_a_specs_player_is_the_agents_fault(importable):
    source = """
        class Player:
            def new_player(self): return Player()
            def choose(self, game): return "call"
            def deal_ended(self, deal): int(deal.history[0][1])
        def make(env, seed): return Player()
    """
    write_module(importable, "forgetful", source)
    with pytest.raises(ValueError, match="invalid literal") as caught:
        card_envs.evaluate(LEDUC, "forgetful:make", episodes=8)
    assert is_agents_fault(caught.value)


def test_a_pool_fills_each_seat_by_its_weights_and_those_drawn_are_who_play():
    batch = gym.make_vec(DRAW, 4000, players=3, opponents=POOL | {"bluffer": 0})
    seen = batch.reset(seed=0)[0]
    seated = batch.get_attr("seated")
    counts = Counter(map(tuple, seated))
    for (_, *rivals), count in counts.items():
        assert count / 4000 == pytest.approx(POOL[rivals[0]] * POOL[rivals[1]] / 16, abs=0.025)
        rows = [row for row, seats in enumerate(seated) if seats[1:] == rivals]
        assert np.array_equal(gym.make_vec(DRAW, 4000, players=3, opponents=rivals).reset(seed=0)[0][rows], seen[rows])
    assert len(counts) == 4


def test_a_seed_draws_the_same_opponents_in_every_kind_of_environment():
    options = {"opponents": ["random", {"trained": 1, passive: 1}, POOL], "autoreset_mode": "SameStep"}
    batch, single = gym.make_vec(DRAW, 2, **options), gym.make(DRAW, opponents=options["opponents"])
    batch.reset(seed=[5, 6]), single.reset(seed=6)
    drawn = set()
    for _ in range(40):
        assert batch.get_attr("seated")[1] == single.unwrapped.seated
        assert copy.deepcopy(single).unwrapped.seated[3] == single.unwrapped.seated[3]
        drawn.add(tuple(single.unwrapped.seated))
        batch.reset(options={"reset_mask": np.array([False, True])}), single.reset()
    assert drawn == {(None, "random", second, third) for second in ("trained", passive) for third in POOL}
    (view := make_vec_env(DRAW, 3, seed=6, opponents=options["opponents"])).reset()
    single.reset(seed=6)
    assert view.get_attr("seated", 0) == [single.unwrapped.seated]


def test_a_deals_rotations_and_both_sides_of_a_comparison_meet_the_same_opponents():
    class Named:
        def __init__(self, name):
            self.name = name

        def new_player(self):
            met.append(self.name)
            return Listener()

    met = []
    card_envs.compare(
        DRAW, "caller", Listener(), opponents={Named("a"): 1, Named("b"): 1}, players=3, episodes=60, seed=0
    )
    first, second = np.reshape(met, (2, 20, 3, 2))  # by side, deal, rotation and seat
    first[:, 1], second[:, 1] = first[:, 1, ::-1], second[:, 1, ::-1]  # from the middle seat, seat 0 is the second
    assert (first == second).all() and (first == first[:, :1]).all() and len(set(map(tuple, first[:, 0]))) == 4


def test_a_contest_with_a_pool_can_be_sent_to_a_worker():
    contest = Contest(DRAW, "advisor", {"agents.advisor:make": 1, "caller": 1}, players=2)
    (chunk,) = contest.chunks(20, 0)
    assert np.array_equal(pickle.loads(pickle.dumps(contest)).play(chunk).returns, contest.play(chunk).returns)
    assert "agents.advisor" in contest.modules


@pytest.mark.parametrize(
    ("pool", "cause"),
    [
        ({}, "a weight above 0"),
        ({"caller": 0}, "a weight above 0"),
        ({"caller": -1}, "the weight of 'caller' in a pool must be a number"),
        ({"caller": float("nan")}, "must be a number"),
        ({"nobody": 1}, "unknown agent 'nobody'"),
    ],
)
def test_a_bad_pool_is_refused(pool, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(DRAW, opponents=pool)
