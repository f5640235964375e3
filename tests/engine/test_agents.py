"""The kinds of agent at a table, what built-in agents tell of themselves, and specs."""

import dataclasses
import shutil
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import VecNormalize

import card_envs
from card_envs import games, pettingzoo
from card_envs.agents import PRETRAINED, Seated, _trained, best_spec, has_trained, is_agents_fault, make_agent
from card_envs.policy import Policy
from card_envs.sb3 import make_vec_env
from tests.commands import command, refusal
from tests.constants import ALL_IN, DRAW, POKER, SET, STAND
from tests.modules import write_module
from tests.playing import passive, spots
from tests.poker.spots import deal
from tests.policies import random_policy


class Diarist:
    """Stands and calls, and keeps the observations of each episode under its id."""

    def __init__(self):
        self.episodes = defaultdict(list)

    def act_with_memory(self, observations, masks, ids, starts):
        assert len(set(ids)) == len(ids) and starts.dtype == bool
        for observation, key, start in zip(observations, ids.tolist(), starts, strict=True):
            if start:
                self.episodes[key].append([])
            self.episodes[key][-1].append(observation)
        return passive(observations, masks)


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_an_id_follows_one_seat_of_one_game_and_a_start_its_first_decision(mode):
    agent = Diarist()
    envs = gym.make_vec(POKER, 3, mode, players=3, opponents=agent, episode="match", max_hands=2)
    _, info = envs.reset(seed=0)
    for _ in range(17):  # two matches of eight decisions, and the reset between them
        *_, info = envs.step(passive(None, info["action_mask"]))
    assert [[len(episode) for episode in episodes] for episodes in agent.episodes.values()] == [[8, 8]] * 6
    ranks = games.load(POKER).layout.fields["ranks"]
    for episode in (episode for episodes in agent.episodes.values() for episode in episodes):
        assert all(np.array_equal(seen[ranks], episode[0][ranks]) for seen in episode[:4])


def test_an_agent_with_memory_is_evaluated_and_asked_move_by_move():
    results = [card_envs.evaluate(DRAW, agent, episodes=40, seed=0) for agent in (Diarist(), passive)]
    assert results[0].mean == results[1].mean
    game, seated = deal(POKER), Seated(Diarist())
    while not game.done:
        game.play(seated.move(game, 0))
    assert [list(map(len, episodes)) for episodes in seated.agent.episodes.values()] == [[4], [4]]


@pytest.mark.parametrize("move", ["dance", "raise 1000", 99, None])
def test_a_bad_choice_is_replaced_and_counted(move):
    class Clumsy:
        def choose(self, game):
            return move

    env = gym.make(POKER, players=2, opponents=Clumsy()).unwrapped
    env.reset(seed=0, options={"button": 1})
    with pytest.warns(UserWarning, match="an agent's illegal move .* was replaced"):
        assert not env.step(STAND)[4]["illegal_action"]
    env.step(ALL_IN)
    assert env.game.history() == [(0, "stand"), (1, "stand"), (0, "all-in"), (1, "fold")]
    assert env.table.replaced[0, :2].tolist() == [0, 2]


@pytest.mark.parametrize("method", ["__call__", "choose", "act_with_memory"])
def test_stop_iteration_from_an_agent_is_an_error(method):
    agent = type("Exhausted", (), {method: lambda *arguments: next(iter([]))})()
    with pytest.raises(RuntimeError, match="StopIteration"):
        card_envs.evaluate(DRAW, agent, episodes=8)


@pytest.mark.parametrize(
    ("source", "is_bug"),
    [
        ("int('x')", True),
        ("def make(env, seed): int('x')", True),
        ("def make(env, seed): return lambda observations, masks: open('absent')", True),
        ("class make:\n def __init__(*given): pass\n def choose(self, game):\n  raise ValueError('x')", True),
        ("def make(env, seed):\n raise ValueError('only for SET')", False),
        ("def make(env, seed): return lambda observations, masks: []", False),
        ("import absent", False),
    ],
)
def test_a_bug_in_a_users_agent_is_told_from_a_refusal(source, is_bug, importable):
    write_module(importable, importable.name, source)
    with pytest.raises((ValueError, OSError)) as caught:
        card_envs.evaluate(DRAW, f"{importable.name}:make", episodes=8)
    assert is_agents_fault(caught.value) == is_bug


@pytest.mark.parametrize("entry", games.OWN_GAMES, ids=lambda entry: entry.name)
def test_probabilities_are_those_of_what_an_agent_plays(entry):
    batch = card_envs.AllSeats(entry.env_id, 64)
    first = batch.reset(0)
    _, observations, masks, *_ = batch.step(make_agent("random", batch, 0)(first.observations, first.masks))
    for spec in ["random", *batch.ruleset.bots, best_spec(batch.ruleset)]:
        agent = make_agent(spec, batch, 0)
        chances = agent.probabilities(observations, masks)
        assert np.allclose(chances.sum(axis=1), 1, atol=1e-5) and not chances[masks == 0].any()
        np.testing.assert_allclose(agent.probabilities(observations[3], masks[3]), chances[3], atol=1e-5)
        if spec == "random":
            np.testing.assert_allclose(chances * masks.sum(axis=1, keepdims=True), masks, rtol=1e-6)
        elif spec not in ("trained", "equilibrium"):
            np.testing.assert_equal(chances, np.eye(masks.shape[1])[agent(observations, masks)])


def test_a_bot_that_simulates_estimates_its_probabilities_without_changing_its_play():
    game = deal(POKER)
    asked, unasked = (make_agent("advisor:3", game, 0) for _ in range(2))
    chances = asked.probabilities(game.observation(), game.action_mask())
    many = np.tile(game.observation(), (4000, 1)), np.tile(game.action_mask(), (4000, 1))
    np.testing.assert_equal(actions := asked(*many), unasked(*many))
    assert chances.max() < 0.5 and chances == pytest.approx(np.bincount(actions, minlength=39) / 4000, abs=0.04)


def test_trained_is_the_newest_generation_for_the_options(tmp_path, monkeypatch):
    first = Policy.load(shutil.copy(PRETRAINED / "draw.safetensors", tmp_path))
    for stem in ("2/draw", "2/draw-fixed", "10/draw"):
        (tmp_path / stem).parent.mkdir(exist_ok=True)
        dataclasses.replace(first, settings={"stem": stem}).save(tmp_path / f"{stem}.safetensors")
    monkeypatch.setattr(_trained, "PRETRAINED", tmp_path)

    def stem(spec, limit):
        return make_agent(spec, deal(DRAW, limit=limit)).policy.settings.get("stem")

    assert [stem("trained", "pot"), stem("trained", "fixed")] == ["10/draw", "2/draw-fixed"]
    assert [stem("trained:2", "none"), stem("trained:1", "fixed")] == ["2/draw", None]
    assert stem("trained:10", "fixed") == "2/draw-fixed"  # nothing better was made
    for spec in ("trained:3", "trained:0", "trained:"):
        with pytest.raises(ValueError, match="use trained or trained:10 or trained:2 or trained:1"):
            stem(spec, "fixed")
    assert has_trained(games.load(DRAW)) and not has_trained(games.load(POKER))


def test_no_trained_policy_fits_the_large_deck_of_set():
    assert has_trained(games.load("set")) and not has_trained(games.load("set", attributes=4))


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(PRETRAINED / "draw.safetensors", tmp_path / "mine.safetensors")
    mine, shipped = (
        card_envs.evaluate(DRAW, "caller", opponents=[spec, "caller", "caller"], episodes=40, seed=0).mean
        for spec in ("~/mine.safetensors", "trained:1")
    )
    assert mine == shipped
    assert Policy.load("~/mine.safetensors").env_id == DRAW


@pytest.mark.parametrize("error", ["ValueError", "FileNotFoundError"])
def test_a_bug_in_a_users_agent_keeps_its_traceback(error, importable):
    write_module(
        importable, name := f"raises_{error}", f"def make(env, seed): return bug\ndef bug(*_): raise {error}('oops')"
    )
    with pytest.raises((ValueError, OSError), match="oops") as raised:
        command("eval", "poker", f"{name}:make")
    assert raised.traceback[-1].name == "bug"


def test_a_factory_gets_an_env_with_its_fields_wherever_it_is_seated():
    observations, masks = spots(POKER, steps=1)
    places = [
        POKER,
        gym.make(POKER),
        gym.make_vec(POKER, 2),
        gym.make_vec(POKER, 2, vectorization_mode="sync"),
        VecNormalize(make_vec_env(POKER, 2)),
        pettingzoo.env(POKER),
        card_envs.AllSeats(POKER, 2),
        card_envs.new_game(POKER),
    ]
    moves = {card_envs.make_agent("agents.advisor:make", place, seed=0)(observations[0], masks[0]) for place in places}
    assert len(moves) == 1


def test_a_spec_that_cannot_be_seated_gets_one_line(importable):
    write_module(importable, "half_written", "def make(env, seed): pass")
    assert "No module named 'absent'" in refusal("eval", "poker", "absent:make")
    assert "has no function build" in refusal("eval", "poker", "half_written:build")
    assert "must return a callable" in refusal("eval", "poker", "half_written:make")
    assert "only poker" in refusal("eval", "set", "agents.advisor:make")


@pytest.mark.parametrize("trained_with", [True, False])
def test_a_policy_gets_the_advice_that_it_was_trained_with_at_any_table(trained_with):
    policy = random_policy(options={"advice": trained_with}, sample=False)
    results = [
        card_envs.evaluate(POKER, agent, opponents=[policy, "advisor", "random"], episodes=400, seed=0, advice=advice)
        for advice in (True, False)
        for agent in (policy, card_envs.make_agent(policy, gym.make(POKER, advice=not advice)))
    ]
    assert len(set(results)) == 1


@pytest.mark.parametrize("game", ["poker", "set", "27"])
def test_the_random_agent_chooses_alike_for_a_batch_and_row_by_row(game):
    together, alone = (card_envs.make_agent("random", game, seed=0) for _ in range(2))
    masks = np.random.default_rng(0).random((200, alone.ruleset.action_count)) < np.linspace(0, 1, 200)[:, None]
    observations = np.zeros((200, alone.ruleset.layout.size))
    assert together(observations, masks).tolist() == list(map(alone, observations, masks))


def test_a_policy_samples_legal_actions_by_their_chances():
    game = card_envs.new_game(DRAW, 0)
    agent = card_envs.make_agent(random_policy(hidden=2), game, seed=0)
    observations, masks = np.tile(game.observation(), (20_000, 1)), np.tile(game.action_mask(), (20_000, 1))
    shares = np.bincount(agent(observations, masks), minlength=39) / 20_000
    assert np.array_equal(shares > 0, game.action_mask())
    assert shares == pytest.approx(agent.probabilities(observations[:1], masks[:1])[0], abs=0.015)
    for luck in (0, np.nextafter(1, 0)):
        assert game.action_mask()[agent.act_with(observations[:1], masks[:1], np.array([luck]))]


def test_an_agent_for_one_deck_is_refused_by_the_other():
    small = card_envs.make_agent("greedy", gym.make(SET))
    with pytest.raises(ValueError, match=r"made for (.+), not for (?!\1$)"):
        card_envs.make_agent(small, gym.make(SET, attributes=4))


@pytest.mark.parametrize(("env_id", "options"), [(DRAW, {"limit": "fixed"}), (POKER, {})])
def test_trained_warns_at_a_table_for_which_another_file_ships(env_id, options):
    with pytest.warns(UserWarning, match=r"plays draw\.safetensors where .* fits: seat the spec 'trained' itself"):
        card_envs.evaluate(env_id, make_agent("trained", DRAW), episodes=4, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("spec", "options"), [("trained", {"players": 2}), ("trained:1", {"limit": "fixed"})])
def test_trained_is_silent_where_its_file_is_the_right_one(spec, options):
    assert card_envs.evaluate(DRAW, make_agent(spec, DRAW), episodes=12, **options).episodes == 12
