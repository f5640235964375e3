"""The examples in agents/."""

import re
import runpy
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import card_envs
from agents import advisor, cfr, language_model, modeller, recurrent, sb3_model, search
from card_envs.sb3 import export, make_vec_env
from tests.constants import CALL, DRAW, FOLD, IDS, POINTS, POKER, SET
from tests.playing import spots
from tests.policies import randomise


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (POKER, {}),
        (POKER, {"final_call": "required", "advice": False, "min_bet": 5}),
        (DRAW, {"players": 6, "stacks": "random"}),
    ],
)
def test_the_example_advisor_chooses_as_the_built_in_one(env_id, options):
    env = gym.make(env_id, **options)
    observations, masks = spots(env_id, steps=20, games_at_once=40, **options)
    expected = card_envs.make_agent("advisor", env)(observations, masks)
    assert advisor.Advisor(env, simulations=None)(observations, masks) == expected.tolist()
    assert expected.min() < FOLD and {FOLD, CALL} <= set(expected) and expected.max() > CALL


def test_the_example_advisor_ties_with_the_built_in_one_on_every_deal():
    agent = advisor.Advisor(gym.make(DRAW), simulations=None)
    returns = card_envs.evaluate(DRAW, agent, episodes=200, seed=0, on_illegal="raise", details=True).returns
    assert returns.any() and not returns.sum(axis=1).any()


def test_more_simulations_come_closer_to_the_exact_discard():
    env, (observations, masks) = gym.make(POKER), spots(POKER, steps=1, games_at_once=100)
    exact = card_envs.make_agent("advisor", env)(observations, masks)
    few, many = (np.mean(advisor.Advisor(env, count, seed=0)(observations, masks) == exact) for count in (5, 2000))
    assert few < 0.4 and many > 0.7


@pytest.mark.slow
def test_search_beats_the_advisor_that_it_rolls_out_with():
    rules = {"players": 2, "ante": 5, "stacks": 40}
    agent = search.Search(gym.make(DRAW, **rules), "advisor", deals=4, seed=0)
    assert card_envs.evaluate(DRAW, agent, opponents="advisor", episodes=120, seed=0, **rules).ci95[0] > 0


@pytest.mark.slow
def test_search_beats_the_greedy_agent_that_it_rolls_out_with():
    agent = search.Search(gym.make(SET), "greedy", deals=2, seed=0)
    greedy = card_envs.evaluate(SET, "greedy", episodes=20_000, seed=0)
    assert card_envs.evaluate(SET, agent, episodes=12, seed=0).ci95[0] > greedy.ci95[1]


@pytest.mark.parametrize("env_id", IDS)
def test_search_moves_legally_and_repeatably_in_any_game(env_id):
    game = card_envs.new_game(env_id, seed=1, **({"max_games": 1} if env_id == POINTS else {}))
    if env_id == POINTS:
        game.play("draw"), game.play("draw")
    before = game.clone()
    first, second = (card_envs.make_agent("agents.search:make", game, seed=0).choose(game) for _ in range(2))
    assert first == second and game.action_mask()[first]
    assert game.state.tobytes() == before.state.tobytes()


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO])
@pytest.mark.filterwarnings("ignore:a masked-out action")
def test_a_live_model_plays_as_its_export(algorithm, tmp_path):
    env = VecNormalize(make_vec_env(POKER, 8))
    model = algorithm("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(64)
    export(model, tmp_path / "policy.safetensors", sample=False)
    observations, masks = spots(POKER)
    masks = masks if algorithm is MaskablePPO else np.ones_like(masks)
    exported = card_envs.make_agent(tmp_path / "policy.safetensors", env)
    assert (sb3_model.ModelAgent(model, deterministic=True)(observations, masks) == exported(observations, masks)).all()

    state = torch.get_rng_state()
    first, again, other = (sb3_model.ModelAgent(model, seed=seed)(observations, masks) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    assert torch.equal(state, torch.get_rng_state())


def test_a_recurrent_model_remembers_each_seat_as_its_own_predict_does():
    model = RecurrentPPO("MlpLstmPolicy", make_vec_env(POKER), policy_kwargs={"lstm_hidden_size": 8}, seed=0)
    randomise(model.policy, 0.3)
    agent, states, generator = recurrent.RecurrentAgent(model, deterministic=True), {}, np.random.default_rng(0)
    mattered = 0
    for observations in spots(POKER, steps=12, games_at_once=3)[0].reshape(12, 3, -1):
        ids, starts = generator.permutation(4)[:3], generator.random(3) < 0.2
        actions = agent.act_with_memory(observations, np.ones((3, 39), np.int8), ids, starts)
        for observation, seat, start, action in zip(observations, ids, starts, actions, strict=True):
            expected, states[seat] = model.predict(observation, states.get(seat), np.array([start]), True)
            assert action == expected
            mattered += action != model.predict(observation, deterministic=True)[0]
    assert mattered
    assert card_envs.evaluate(POKER, agent, opponents=agent, episodes=40, seed=0, on_illegal="raise").episodes == 40


@pytest.mark.filterwarnings("ignore:an agent's illegal move")
def test_a_language_model_is_told_of_its_mistakes():
    prompts, replies = [], iter(["Hm.\nraise 1000", "So: **raise 7**"])
    agent = language_model.LanguageModelAgent(lambda prompt: prompts.append(prompt) or next(replies))
    game = card_envs.new_game(DRAW, 0)
    assert agent.choose(game) == "raise 7" and prompts[0].endswith(game.prompt())
    assert prompts[1].endswith(
        "You answered 'raise 1000', but the most you can put in this round is 100. Answer again."
    )

    silent = language_model.LanguageModelAgent(lambda prompt: "")
    assert card_envs.evaluate(POKER, silent, opponents="caller", episodes=4, seed=0).illegal == 16


@pytest.mark.filterwarnings("ignore:.*found in sys.modules", "ignore:an agent's illegal move")
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("advisor", []),
        ("cfr", ["2"]),
        ("search", ["draw", "4"]),
        ("sb3_model", []),
        ("recurrent", []),
        ("language_model", []),
        ("modeller", ["2", "3"]),
    ],
)
def test_the_examples_run(name, arguments, monkeypatch, capsys):
    evaluate = card_envs.evaluate
    monkeypatch.setattr(card_envs, "evaluate", lambda *given, **named: evaluate(*given, **named | {"episodes": 4}))
    monkeypatch.setattr(sb3_model, "STEPS", 1)
    monkeypatch.setattr(recurrent, "STEPS", 1)
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_module(f"agents.{name}", run_name="__main__")
    assert "95% interval" in capsys.readouterr().out


def test_cfr_learns_which_hands_to_fold_and_is_seated():
    agent = cfr.Cfr(gym.make(DRAW, **cfr.TABLE), iterations=200, seed=0)

    weak_folds, strong_folds = (
        cfr.normalised(sum(agent.average[hand, 32, 33, 34] for hand in classes))[0] for classes in ([0], [3, 4, 5])
    )
    assert strong_folds < 0.05 and weak_folds > 0.2  # on the button; both start at a third
    result = card_envs.evaluate(DRAW, agent, opponents="random", episodes=200, seed=0, on_illegal="raise", **cfr.TABLE)
    assert result.ci95[0] > 0
    with pytest.raises(ValueError, match="players=2 and limit=fixed"):
        card_envs.make_agent("agents.cfr:make", DRAW)


def test_cfrs_strategy_is_what_it_plays():
    agent, game = cfr.Cfr(gym.make(DRAW, **cfr.TABLE), iterations=20, seed=0), card_envs.new_game(DRAW, 0, **cfr.TABLE)
    strategy, moves = agent.strategy(game), [agent.choose(game) for _ in range(1000)]
    assert {move: moves.count(move) / 1000 for move in game.legal_actions()} == pytest.approx(strategy, abs=0.05)
    assert max(strategy.values()) < 1


@pytest.mark.slow
@pytest.mark.parametrize("style", ["bluffer", "advisor"])
def test_the_modeller_names_its_rival_and_then_plays_the_best_response(style):
    env = gym.make(DRAW, opponents=style, limit="fixed", max_hands=25, **modeller.TABLE)
    agent, players = modeller.make(env, 0), []
    agent.new_player = lambda: players.append(modeller.Player(agent)) or players[-1]
    options = {"opponents": style, "episodes": 2, "seed": 0, "on_illegal": "raise", **env.unwrapped.ruleset.options}
    card_envs.evaluate(DRAW, agent, **options)
    assert [player.belief[modeller.STYLES.index(style)] > modeller.SURE for player in players] == [True, True]
    game = card_envs.new_game(DRAW, 0, setup={"button": 1}, **env.unwrapped.ruleset.options)
    cards = re.search(r"Your hand: (.*) \(", game.text())[1]
    assert players[0].strategy(game) == card_envs.solve(game, against=style).for_hand(cards)
