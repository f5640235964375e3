"""The poker solver: its core on a game with a known value, its trees against real deals, and its command."""

import shutil
import signal
import sys

import numpy as np
import pytest

import card_envs
from card_envs.engine.jit import record_dtype
from card_envs.games.poker.encoding import FEATURES
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.choices import MOVES
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranking import tables
from card_envs.policy import Policy
from tests.commands import command
from tests.constants import FIXTURES
from train.solve import run, sampling, stakes
from train.solve.__main__ import app
from train.solve.learner import ILLEGAL, Decisions, Learner, logits_of
from train.solve.network import forward
from train.solve.settings import Settings, for_game
from train.solve.solver import Solver
from train.solve.tree import NODE_FIELDS, NONE, back_up

HEADS_UP = ["-o", "players=2", "-o", "limit=fixed", "--set", "teaching_steps=0"]
SMALL = [*HEADS_UP, "--set", "hidden=4", "--set", "trees=2"]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(stakes, "TABLE_COUNT", 64)
    monkeypatch.setattr(run, "CURVE_NODES", 5000)
    monkeypatch.setattr(run, "CURVE_EPISODES", 2000)


def solve(folder, *arguments):
    return command("draw", "--out", folder, *arguments, app=app)


def strategy_of(learner, features, masks):
    odds = np.exp(logits_of(forward(learner.current, features)[-1], masks))
    return odds / odds.sum(axis=1, keepdims=True)


def test_the_core_finds_the_value_of_von_neumanns_game():
    """Both ante 1. The first checks or bets 1; the second may then fold or call. It is worth 0.1 to the first."""
    beats = np.sign(np.subtract.outer(range(CLASSES), range(CLASSES))) / CLASSES
    features, masks = np.eye(2, dtype=np.float32), np.full((2, MOVES, CLASSES), ILLEGAL)
    masks[:, :2] = 0
    settings = Settings(
        "draw", hidden=[8], entropy=[0.05, 0.002], pull=0.05, learning_rate=[3e-3, 1e-3], averaging=[0.01]
    )
    learner = Learner(settings, 2, np.zeros((MOVES, CLASSES)), np.random.default_rng(0))

    def valued_tree():
        """Nodes 0 and 1 are the players' turns, each as the hero. Node 2 collects the first player's value."""
        strategy = strategy_of(learner, features, masks)
        bets, calls = strategy[0, 1], strategy[1, 1]
        leaves = {
            (0, 0): beats.sum(axis=1),
            (0, 1): (1 - calls).mean() + 2 * beats @ calls,
            (1, 0): -1,
            (1, 1): 2 * beats @ bets / bets.mean(),
        }
        nodes = np.zeros(3 + len(leaves), record_dtype(NODE_FIELDS))
        nodes["parent"], nodes["passive"], nodes["transition"], nodes["weight"] = NONE, NONE, NONE, 1
        nodes["passive"][:2], nodes["tried"][:2, :2], nodes["strategy"][:2], nodes["parent"][0] = 0, 1, strategy, 2
        for node, ((parent, move), value) in zip(nodes[3:], leaves.items(), strict=True):
            node.parent, node.move, node.values[0] = parent, move, value
        back_up(nodes, np.zeros((1, CLASSES, CLASSES), np.float32), np.empty((2, CLASSES), np.float32))
        return nodes

    for progress in np.linspace(0, 1, 1500).tolist():
        values, ones = valued_tree()["values"][:2] / 2, np.ones((2, 1, 1), np.float32)
        learner.step([learner.gradient(Decisions(features, masks, ones > 0, values, ones, ones), progress)], progress)
    learner.current = learner.solution
    nodes = valued_tree()
    assert nodes["values"][2, 0].mean() == pytest.approx(0.1, abs=0.003)
    assert nodes["values"][0, :2].max(axis=0).mean() < 0.105  # and no best response wins much more


@pytest.mark.slow
@pytest.mark.parametrize("game", ["draw", "poker"])
def test_sampled_trees_value_a_seat_as_real_deals_do(game):
    options = {"players": 3, "stacks": [4, 12, 30], "limit": "pot", "final_call": "required"}
    solver = Solver(Settings(game, options, trees=64, hidden=[4], tremble=[1e-9], temperatures=[1] * 4))
    solver.pack()
    sampler, generator, sampled = solver.samplers[0], np.random.default_rng(0), []
    for _ in range(60):
        nodes = sampler.sample(generator, 0)
        for root in nodes[:64][nodes["hero"][:64] == 2]:
            passive = root.values[max(root.passive, 0)]
            tried = np.flatnonzero(root.tried) if root.passive != NONE else []
            value = passive + sum(
                root.strategy[move] * (root.values[move] - passive) / root.tried[move] for move in tried
            )
            sampled.append(value @ chances.load()[0].dealt)
    batch = card_envs.AllSeats(game, 2048, **options)
    agent, turns, paid = card_envs.make_agent(solver.policy(), batch, 0), batch.reset(0), []
    for _ in range(150):
        turns = batch.step(agent(turns.observations, turns.masks))
        paid.extend(turns.rewards[turns.terminated, 2])
    error = np.hypot(np.std(sampled) / len(sampled) ** 0.5, np.std(paid) / len(paid) ** 0.5)
    assert abs(np.mean(sampled) - np.mean(paid)) < 3.5 * error < 0.5


@pytest.mark.slow
def test_trees_grow_by_the_strategy_that_is_being_learned():
    solver, generator = Solver(Settings("poker", hidden=[70, 5, 130])), np.random.default_rng(0)
    for learner in solver.learners:
        learner.current[-1] += generator.normal(0, 0.3, learner.current[-1].shape)
    solver.pack()
    sampler = solver.samplers[0]
    turns = (nodes := sampler.sample(generator, 0))[nodes["passive"] != NONE]
    for phase, learner in enumerate(solver.learners):
        own = turns[turns["state"]["phase"] == phase]
        expected = strategy_of(learner, own["features"][:, :FEATURES], sampler.masks[own["menu"]])
        assert len(own)
        np.testing.assert_allclose(own["strategy"], expected, atol=1e-4)


@pytest.mark.slow
def test_a_range_that_has_all_but_vanished_keeps_a_tree_finite():
    solver, odds = Solver(Settings("poker", {"final_call": "required"})), chances.load()
    solver.pack()
    sampler = solver.samplers[0]
    nodes = sampler.sample(np.random.default_rng(0), 0)[: solver.settings.trees]
    nodes["ranges"] = np.where(odds[0].advised == 0, odds[0].dealt, 1e-42)  # only hands that can't draw are left
    sampler.work["size"] = len(nodes)
    sampling.grow(sampler.nodes, sampler.phases, solver.networks, tables.load(), odds, sampler.work)
    assert np.isfinite(sampler.nodes["ranges"]).all()


@pytest.mark.slow
def test_a_short_solve_is_far_less_exploitable_than_the_advisor(tmp_path):
    solve(tmp_path, "--iterations", 400, *HEADS_UP, "--set", "hidden=32", "--set", "trees=8")
    assert (tmp_path / "curve.png").stat().st_size
    solved, advisor = (
        card_envs.exploitability("draw", agent, limit="fixed", episodes=2, seed=0).model
        for agent in (tmp_path / "policy.safetensors", "advisor")
    )
    assert 0 < solved < advisor / 2


@pytest.mark.slow
def test_teaching_mends_the_heads_up_table_and_keeps_the_others(tmp_path):
    table = ["-o", "limit=fixed", "-o", "stacks=7"]  # a small tree, with all-ins in both rounds
    assert solve(tmp_path, "--iterations", 1, *table, "--set", "hidden=48", "--set", "teaching_steps=600").status == 0
    taught, untaught = tmp_path / "policy.safetensors", run.Run.resumed(tmp_path, {}).solver.policy()
    mended, before = (
        card_envs.exploitability("draw", agent, limit="fixed", stacks=7, episodes=2, seed=0).model
        for agent in (taught, untaught)
    )
    assert 0 < mended < min(0.1, before / 3)
    spot = card_envs.new_game("draw", 0, limit="fixed", stacks=7)
    new, old = (
        card_envs.make_agent(agent, spot).probabilities(spot.observation(), spot.action_mask())
        for agent in (taught, untaught)
    )
    np.testing.assert_allclose(new, old, atol=0.1)


def test_the_heads_up_table_has_even_stacks_however_random_is_typed():
    assert "stacks" not in stakes.heads_up(for_game("draw", {"stacks": "Random"}))


@pytest.mark.slow
def test_ctrl_c_while_teaching_leaves_this_runs_policy_unless_a_taught_one_is_there(tmp_path, monkeypatch):
    def interrupt_teaching(*arguments):
        monkeypatch.setattr(run, "taught", lambda *_: signal.raise_signal(signal.SIGINT))
        assert "Continue with --resume" in solve(tmp_path, *arguments).err
        return policy.read_bytes()

    (policy := tmp_path / "policy.safetensors").write_bytes(b"of another run")
    assert (
        interrupt_teaching("--overwrite", "-o", "limit=fixed", "--iterations", 1, "--set", "hidden=8")
        != b"of another run"
    )
    monkeypatch.setattr(run, "taught", lambda solver, _: solver.solution())
    assert solve(tmp_path, "--resume").status == 0
    taught = policy.read_bytes()
    assert interrupt_teaching("--resume", "--iterations", 2) == taught


def test_a_preset_follows_the_options_however_they_are_typed():
    assert for_game("poker", {"final_call": "Optional"}).revived_phases == [0]
    assert for_game("CardEnvs/Poker-v0", {}).iterations == for_game("poker", {}).iterations
    assert for_game("draw", {"limit": "Fixed"}).teaching_steps
    assert not for_game("poker", {"limit": "fixed"}).teaching_steps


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
    assert solve(tmp_path / "parts", "--iterations", 6, *SMALL).status
    assert "can change only iterations" in solve(tmp_path / "parts", "--resume", "--seed", 1).err
    assert "already holds a run" in solve(tmp_path / "parts").err
    solve(tmp_path / "parts", "--resume")
    whole, parts = (Policy.load(tmp_path / name / "policy.safetensors").tensors() for name in ("whole", "parts"))
    assert all(np.array_equal(whole[name], parts[name]) for name in whole)


@pytest.mark.slow
def test_a_checkpoint_of_format_1_resumes(tmp_path):
    shutil.copy(FIXTURES / "solver-format-1.safetensors", tmp_path / "checkpoint.safetensors")
    solve(tmp_path, "--resume", "--iterations", 3)
    resumed = run.Run.resumed(tmp_path, {})
    assert (resumed.solver.iterations, len(resumed.points), resumed.settings.hidden) == (3, 2, [1])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"game": "set"}, "for poker"),
        ({"options": {"episode": "match"}}, "single hands"),
        ({"minutes": float("nan")}, "minutes"),
        ({"hidden": [4096]}, "hidden size"),
        ({"players": [1, 0]}, "seat 2, 3, 4, 5 and 6"),
        ({"tremble": 0}, "tremble"),
        ({"revived_phases": [4]}, "revived phase"),
        ({"teaching_steps": 1}, "fixed-limit"),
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
    monkeypatch.setattr(run, "Solver", lambda settings: sys.exit(9))
    assert solve(tmp_path, "--overwrite").status == 9
    assert "can't resume" in solve(tmp_path, "--resume").err
