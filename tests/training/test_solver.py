"""`python -m train.solve`: its trees against real deals, its gradient, and its command."""

import shutil
import signal
import sys
from dataclasses import replace

import numpy as np
import pytest

import card_envs
from card_envs.agents import PRETRAINED
from card_envs.games.poker.state import CALL, RAISE_TO
from card_envs.policy import Policy
from card_envs.solving import passes
from card_envs.solving.tree import NONE
from tests.commands import command
from tests.constants import FIXTURES
from train.solve import descent, exact, run, stakes
from train.solve.__main__ import app
from train.solve.learner import Learner
from train.solve.network import forward, new_weights
from train.solve.policies import as_policy, networks_of
from train.solve.settings import RETIRED, Settings, for_game
from train.solve.solver import Solver
from train.solve.turns import CHOICES, DRAW, View

HEADS_UP = ["-o", "players=2", "-o", "limit=fixed"]
SMALL = [*HEADS_UP, "-o", "stacks=5", "--set", "hidden=4", "--set", "solve_every=2"]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(run, "CURVE_NODES", 5000)
    monkeypatch.setattr(run, "CURVE_EPISODES", 200)


def solve(folder, *arguments):
    return command("draw", "--out", folder, *arguments, app=app)


def attacked(solver, options, attacker, width, seed, button=0):
    game = card_envs.new_game(solver.settings.game, 0, setup={"button": button}, **options)
    solver.attack.grow(
        solver.view.abstraction.rewound(game), attacker, width, solver.strategy, np.random.default_rng(seed)
    )
    return solver.attack


@pytest.mark.slow
@pytest.mark.parametrize("game", ["draw", "poker"])
def test_sampled_trees_value_a_seat_as_real_deals_do(game, monkeypatch):
    monkeypatch.setattr(descent, "HIDING_SHARE", 0)
    options = {"players": 3, "stacks": 14, "limit": "pot", "final_call": "required"}
    solver, sampled = Solver(View(game), Settings(game, hidden=[4])), []
    monkeypatch.setattr(descent, "ODD_SHARE", 0)
    monkeypatch.setattr(descent, "_on_offer", lambda turns, states: 1)
    for seed in range(90):
        attack = attacked(solver, options, 2, 500, seed, seed % 3)
        turns = attack.turns.take(attack.tree.nodes["seat"][attack.turns.rows] == 2)
        made, children = turns.children(attack.tree.nodes)
        attack.strategy[children] = solver.strategy(turns)[made]
        sampled.append(solver.view.model.dealt @ attack._run(2, range(3), passes.FOLLOW, boosts=attack.boosts))
    batch, paid = card_envs.AllSeats(game, 2048, **options), []
    agent, turns = card_envs.make_agent(solver.policy(), batch, 0), batch.reset(0)
    for _ in range(150):
        turns = batch.step(agent(turns.observations, turns.masks))
        paid.extend(turns.rewards[turns.terminated, 2])
    error = np.hypot(np.std(np.reshape(sampled, (-1, 3)).mean(axis=1)) / 30**0.5, np.std(paid) / len(paid) ** 0.5)
    assert abs(np.mean(sampled) - np.mean(paid)) < 3.5 * error < 0.7


def test_the_defences_are_the_gradient_of_the_attackers_gain(monkeypatch):
    monkeypatch.setattr(descent, "LEAST_PRIORITY", 1e-12)
    solver = Solver(View("draw"), Settings("draw", hidden=[4]))
    attack = attacked(solver, {"players": 3, "stacks": [4, 6, 7]}, 1, 10**6, 0)
    attack.respond()
    turns, values, weights = attack.defences()

    def gain():
        return solver.view.model.dealt @ attack._run(1, range(3), passes.FOLLOW, boosts=attack.boosts)

    for turn in np.argsort(-weights.sum(axis=1))[:12]:
        first, second, *_ = np.flatnonzero(turns.moves[turn] != NONE)
        row, before = attack.tree.nodes["first"][turns.rows[turn]], gain()
        shift = attack.strategy[row] * (np.arange(64) > 30)  # the strong hands make the second move for the first
        attack.strategy[row : row + 2] += [-shift, shift]
        expected = (values[turn, first] - values[turn, second]) @ (shift * weights[turn]) * attack.first_pot
        assert gain() - before == pytest.approx(expected, rel=0.01, abs=2e-5)
        attack.strategy[row : row + 2] -= [-shift, shift]


@pytest.mark.parametrize("limit", ["none", "pot", "fixed"])
def test_an_attackers_odd_sizes_are_legal(limit):
    solver = Solver(View("draw"), Settings("draw", hidden=[4]))
    tree, abstraction = attacked(solver, {"players": 2, "limit": limit}, 0, 40, 1).tree, solver.view.abstraction
    opening, odd = abstraction.opening(card_envs.new_game("draw", 0, players=2, limit=limit, setup={"button": 0})), 0
    for row in np.flatnonzero(tree.nodes["move"] > CALL):
        *line, move = (move for move in tree.lines_to(np.array([row]))[0].tolist() if move != NONE)
        position = opening.after(*line)
        assert abstraction.read(position, f"raise {move - RAISE_TO}") == move
        odd += move not in solver.view.turns(np.zeros(1), position.states, np.zeros(1), False, None).moves
    assert (odd > 0) == (limit != "fixed")


def test_examples_are_what_the_solver_does():
    view, examples = View("draw"), exact.Examples.blank(256, View("draw").encoder.size)
    game = card_envs.new_game("draw", 0, players=2, stacks=4, setup={"button": 0})
    exact.solve(view, view.abstraction.rewound(game), examples, np.random.default_rng(0))
    features = view.encoder(game.observation()[None])[0].astype(np.float16)
    first = examples.chances[(examples.features == features).all(axis=1)][0] / exact.CERTAIN
    spot = card_envs.solve(game)
    assert first[0] @ view.dealt[0] == pytest.approx(spot.ranges[0] @ spot.strategy[:, 0], abs=0.05)
    assert first[0, -20:].max() < 0.01 and 0.02 < first[0] @ view.dealt[0] < 0.5
    np.testing.assert_allclose(examples.chances.sum(axis=1) / exact.CERTAIN, 1, atol=0.02)
    np.testing.assert_allclose(examples.weights.sum(axis=1), 1, atol=0.01)
    draws = examples.take(examples.menus == DRAW)
    assert len(draws.menus) and not (draws.chances * draws.weights[:, None] * (view.masks[DRAW] < 0)).any()


def test_units_that_never_fire_start_anew_without_changing_the_outputs():
    generator = np.random.default_rng(0)
    learner, inputs = Learner(new_weights([5, 8, 8, CHOICES * 64], generator)), generator.normal(size=(200, 5))
    learner.current[-1] += generator.normal(size=learner.current[-1].shape)
    learner.current[1][-1, :6] = -100
    *hidden, before = forward(learner.current, inputs)[1:]
    learner.fired = [outputs.max(axis=0) for outputs in hidden]
    learner._recycle(generator)
    *hidden, after = forward(learner.current, inputs)[1:]
    np.testing.assert_allclose(after, before, atol=1e-5)
    assert hidden[1].any(axis=0).sum() > 6


def chances_in_play(*agents):
    games = card_envs.AllSeats("draw", 256)
    agents, turns, found = [card_envs.make_agent(agent, games, 0) for agent in agents], games.reset(0), []
    for _ in range(12):
        found.append([agent.probabilities(turns.observations, turns.masks) for agent in agents])
        turns = games.step(agents[0](turns.observations, turns.masks))
    return np.concatenate(found, axis=1)


@pytest.mark.parametrize(("generation", "gap"), [(2, 0.06), (3, 1e-5)])
def test_a_start_plays_like_the_policy_that_it_was_made_from(generation, gap):
    view, policy = View("draw"), Policy.load(PRETRAINED / f"{generation}/draw.safetensors")
    theirs, ours = chances_in_play(policy, as_policy(view, networks_of(view, policy), {}))
    assert np.abs(theirs - ours).sum(axis=1).mean() / 2 < gap


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set=start=trained:1"], "only from a policy that python -m train.solve made"),
        (["--set=start=typo"], "no such file"),
        (["--set=start=trained:2", "--set=hidden=8"], "only one of start and hidden"),
    ],
)
def test_a_bad_start_is_refused_before_anything_is_overwritten(flags, cause, tmp_path):
    (earlier := tmp_path / "checkpoint.safetensors").write_text("of an earlier run")
    assert cause in solve(tmp_path, "--overwrite", *flags).err
    assert earlier.exists()


@pytest.mark.slow
def test_a_short_solve_is_far_less_exploitable_than_the_advisor(tmp_path):
    solve(tmp_path, "--iterations", 250, *HEADS_UP, "--set", "hidden=32", "--set", "solve_every=250")
    assert (tmp_path / "curve.png").stat().st_size
    solved, advisor = (
        card_envs.exploitability("draw", agent, limit="fixed", episodes=2, seed=0).model
        for agent in (tmp_path / "policy.safetensors", "advisor")
    )
    assert 0 < solved < advisor / 2


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("draw", {"stacks": 1}),
        ("draw", {"stacks": [1, 3, 2], "players": 3}),
        ("draw", {"blinds": None, "stacks": 3, "players": 3}),
        ("poker", {"stacks": 1}),
        ("poker", {"stacks": 3, "ante": 0, "final_call": "optional", "players": 6}),
    ],
    ids=str,
)
def test_it_learns_at_tables_with_hardly_a_choice_or_a_pot(game, options):
    solver = Solver(View(game), Settings(game, options, hidden=[4], width=[5], solve_every=3))
    for _ in range(4):
        solver.iterate(0)
    assert all(np.isfinite(tensor).all() for tensor in solver.tensors().values())


@pytest.mark.parametrize(("players", "share", "responses"), [(3, 1, 0), (3, 0, 3), (2, 1, 3)])
def test_only_full_tables_learn_by_self_play(players, share, responses, monkeypatch):
    settings = Settings("poker", {"players": players, "stacks": 9}, hidden=[4], width=[9], distillation=[0])
    solver, calls, respond = Solver(View("poker"), replace(settings, self_play=share)), [], descent.Attack.respond
    monkeypatch.setattr(descent.Attack, "respond", lambda attack: calls.append(respond(attack)))
    for _ in range(3):
        solver.iterate(0)
    assert len(calls) == responses
    assert not np.array_equal(solver.learners[0].current[-1], solver.start[0][-1])


def test_tables_vary_in_all_but_what_the_options_set():
    view, generator = View("draw"), np.random.default_rng(0)
    free, fixed = (
        np.concatenate([stakes.deal(view, Settings("draw", options), generator) for _ in range(200)])
        for options in ({}, {"stacks": 30, "players": 3})
    )
    depths = free["first_stacks"][:, 0] / free["big_blind"].clip(1)
    assert set(free["players"]) == {2, 3, 4, 5, 6} and depths.min() < 3 and depths.max() > 500
    assert (fixed["first_stacks"] == [30, 30, 30, 0, 0, 0]).all() and (fixed["big_blind"] == 2).all()


def test_tables_can_be_kept_for_short_stacks():
    view, generator = View("draw"), np.random.default_rng(0)
    states = np.concatenate([stakes.deal(view, Settings("draw", short_stacks=1), generator) for _ in range(50)])
    assert 4 <= states["first_stacks"][:, 0].min() < 8 < 16 < states["first_stacks"].max() <= 24


def test_the_heads_up_table_has_even_stacks_however_random_is_typed():
    assert "stacks" not in stakes.heads_up(for_game("draw", {"stacks": "Random"}))


def test_a_preset_follows_the_options_however_they_are_typed():
    assert for_game("poker", {"final_call": "Optional"}).hidden != for_game("poker", {}).hidden
    assert for_game("CardEnvs/Poker-v0", {}).iterations == for_game("poker", {}).iterations
    assert for_game("draw", {"limit": "Fixed"}).iterations < for_game("draw", {}).iterations


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_solve_resumes_to_the_same_policy(stop, tmp_path, monkeypatch):
    solve(tmp_path / "whole", "--iterations", 6, *SMALL)
    iterate = Solver.iterate

    def interrupted(solver, progress):
        iterate(solver, progress)
        if solver.iterations == 3:
            signal.raise_signal(stop)

    monkeypatch.setattr(Solver, "iterate", interrupted)
    assert "Stopped after 3 iterations" in solve(tmp_path / "parts", "--iterations", 6, *SMALL).err
    assert "can change only iterations" in solve(tmp_path / "parts", "--resume", "--seed", 1).err
    assert "already holds a run" in solve(tmp_path / "parts").err
    solve(tmp_path / "parts", "--resume")
    whole, parts = (Policy.load(tmp_path / name / "policy.safetensors").tensors() for name in ("whole", "parts"))
    assert all(np.array_equal(whole[name], parts[name]) for name in whole)


@pytest.mark.slow
def test_a_checkpoint_of_format_1_is_migrated(tmp_path):
    old = FIXTURES / "solver-format-1.safetensors"
    shutil.copy(old, tmp_path / "checkpoint.safetensors")
    before = run.Run.resumed(tmp_path, {})
    assert "the optimiser starts anew" in solve(tmp_path, "--resume", "--iterations", 3).err
    after = run.Run.resumed(tmp_path, {})
    assert (after.solver.iterations, after.settings.hidden, after.points[:1]) == (3, [1], before.points)
    assert len(after.points) == 2 and after.minutes > before.minutes > 0
    assert np.abs(np.subtract(*chances_in_play(before.solver.policy(), tmp_path / "policy.safetensors"))).max() < 0.05
    assert (tmp_path / "format-1/checkpoint.safetensors").read_bytes() == old.read_bytes()
    assert "migrated" not in solve(tmp_path, "--resume").err


@pytest.mark.parametrize("name", sorted(Policy.load(PRETRAINED / "2/draw.safetensors").settings.keys() - {"game"}))
def test_a_setting_of_an_earlier_release_is_still_accepted(name, recwarn):
    Settings("draw").changed({name: Policy.load(PRETRAINED / "2/draw.safetensors").settings[name]})
    assert any(f"no longer have any effect: {name}" in str(each.message) for each in recwarn) == (name in RETIRED)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"game": "set"}, "for poker"),
        ({"options": {"episode": "match"}}, "single hands"),
        ({"minutes": float("nan")}, "minutes"),
        ({"hidden": [4096]}, "hidden size"),
        ({"players": [1, 0]}, "seat 2, 3, 4, 5 and 6"),
        ({"width": 0}, "width"),
        ({"solve_every": 0}, "solve_every"),
        ({"self_play": 2}, "self_play"),
        ({"start": 3}, "start"),
        ({"steps": 1}, "unknown setting"),
    ],
)
def test_a_bad_setting_is_refused_at_once(changes, cause):
    with pytest.raises(ValueError, match=cause):
        Settings("draw").changed(changes)


@pytest.mark.parametrize(
    "flags",
    [["--iterations=10", "--set=minutes=5"], ["--minutes=5", "--set=iterations=10"], ["--minutes=5", "--iterations=1"]],
)
def test_minutes_and_iterations_are_refused_together_however_they_are_given(flags, tmp_path):
    assert "choose one of --minutes and --iterations" in solve(tmp_path, *flags).err


def test_after_an_overwrite_that_died_early_nothing_resumes_the_old_solve(tmp_path, monkeypatch):
    shutil.copy(FIXTURES / "solver-format-1.safetensors", tmp_path / "checkpoint.safetensors")
    monkeypatch.setattr(Solver, "iterate", lambda *_: sys.exit(9))
    assert solve(tmp_path, "--overwrite").status == 9
    assert "can't resume" in solve(tmp_path, "--resume").err
