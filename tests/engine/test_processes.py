"""What shows only in a fresh process: the weight of an import, a fork, and rules that run as Python."""

import os

import pytest

from tests.programs import run


def test_importing_is_light_and_only_the_game_in_use_is_loaded():
    program = """
import sys, card_envs, gymnasium
print(sorted({"numba", "torch"} & set(sys.modules)))
gymnasium.make("CardEnvs/Points27-v0").reset()
print("torch" in sys.modules, {name.split(".")[2] for name in sys.modules if name.startswith("card_envs.games.")})
"""
    assert run("-c", program).splitlines() == ["[]", "False {'points27'}"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_steps_after_its_parent_did():
    program = """
import os, signal, gymnasium, numpy, card_envs
envs = gymnasium.make_vec("CardEnvs/Poker-v0", 1024, threads=2)
envs.reset(seed=0)
def step():
    return envs.step(envs.action_masks().argmax(axis=1))[0].sum()
step()
if child := os.fork():
    assert os.waitpid(child, 0)[1] == 0
else:
    signal.alarm(60)
print(step())
"""
    child, parent = run("-c", program).splitlines()
    assert child == parent


def test_the_rules_run_as_python_and_give_the_same_games(tmp_path):
    program = """
import gymnasium, card_envs
rivals = ["advisor", "random", "trained:1"]
for game, spec, opponents in [("Points27", "expert", "expert"), ("Set", "greedy", None), ("Poker", "random", rivals)]:
    envs = gymnasium.make_vec(f"CardEnvs/{game}-v0", 2, opponents=opponents)
    agent, (observations, infos) = card_envs.make_agent(spec, envs, seed=0), envs.reset(seed=0)
    for _ in range(12):
        observations, rewards, _, _, infos = envs.step(agent(observations, infos["action_mask"]))
        print(rewards, infos["action_mask"].sum(), observations.sum().round(1))
"""
    assert run("-c", program, NUMBA_DISABLE_JIT=1, NUMBA_CACHE_DIR=tmp_path) == run("-c", program)
