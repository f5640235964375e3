"""The `human` agent."""

import io

import gymnasium as gym
import pytest

from card_envs import make_agent
from tests.constants import DRAW, SET
from tests.playing import episode, folder


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def play_by_hand(env, **reset):
    return episode(env, make_agent("human", env), **reset)


@pytest.mark.parametrize("render_mode", ["human", None])
def test_the_human_agent_plays_in_a_gym_loop(typing, capsys, render_mode):
    env = gym.make(DRAW, players=2, opponents="caller", render_mode=render_mode)
    typing("raise 5", "raise 6", "hint", "5", "check")
    setup = {"button": 0, "deck": "As Ah Ad Ac 2c 3c 4d 8h 9s Jd"}
    assert play_by_hand(env, seed=0, options=setup) == ([36, 16, 33], 6)
    out = " ".join(capsys.readouterr().out.split())
    assert "r N raise to 4, 6 or 10 a all-in" in out and "only the sizes on offer" in out and "4-100" not in out
    assert out.count("Seat 1 called 4.") == 1
    assert out.count("hand 1 · draw") == 1


def test_the_human_agent_makes_a_claim_in_three_steps(typing):
    env = gym.make(SET, max_steps=3, render_mode="human")
    typing("1 2 3")
    assert play_by_hand(env, seed=0, options={"deck": "1ec 1es 1et"}) == ([0, 1, 2], 1)


def test_the_human_agent_is_not_asked_when_the_hand_is_already_over(typing):
    env = gym.make(DRAW, players=2, opponents=folder)
    typing()
    assert play_by_hand(env, seed=0, options={"button": 1}) == ([33], 1)


def test_the_human_agent_takes_another_seat_and_any_amount(typing, capsys):
    env = gym.make(DRAW, players=2, opponents="human")
    typing("r 7")
    env.reset(seed=0, options={"button": 1, "deck": "As Ah Ad Ac Kc 3c 4d 8h 9s Jd"})
    assert "bet 7" in env.unwrapped.game.text(0)
    out = capsys.readouterr().out
    assert "jack high" in out
    assert "│A " not in out
    env.step(33)
    with pytest.raises(SystemExit):
        env.step(0)
