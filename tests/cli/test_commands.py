"""`card-envs advise` and `card-envs eval`."""

import json
from dataclasses import asdict

import pytest

from card_envs import evaluate
from card_envs.games.poker import advise
from tests.commands import command, refusal
from tests.constants import POINTS
from tests.policies import random_policy
from tests.programs import run


def test_advise_prints_a_table_in_any_encoding():
    lines = run("-m", "card_envs", "advise", "a♠", "k♠,Q♠ J♠2d", "--dead", "9s", PYTHONIOENCODING="ascii").splitlines()
    assert lines[0] == "You hold ace high. Discard 2d."
    best = next(line for line in lines if "As Ks Qs Js" in line).replace("|", " ").split()
    assert best[-4] == f"{100 * 7 / 46:.1f}" and best[-1] == f"{100 / 46:.1f}"


def test_advise_prints_json():
    status, output, _ = command("advise", "Ah Qs Jd 7h 5c", "--simulations", 100, "--seed", 3, "--json")
    expected = [choice._asdict() for choice in advise("Ah Qs Jd 7h 5c", 100, seed=3)]
    assert (status, json.loads(output)) == (0, json.loads(json.dumps(expected)))


def test_eval_gives_what_evaluate_gives(tmp_path):
    random_policy().save(path := tmp_path / "a policy, new.safetensors")
    arguments = ["eval", "draw", path, "--opponents", "caller,advisor:3", "--episodes", 50, "--seed", 1]
    arguments += ["-o", "players=3", "-o", "stacks=[20, 30, 40]", "-o", "blinds=2,4"]
    rules = {"players": 3, "stacks": [20, 30, 40], "blinds": [2, 4]}
    expected = evaluate("draw", path, opponents=["caller", "advisor:3"], episodes=50, seed=1, **rules)
    printed = json.loads(command(*arguments, "--json").out)
    assert (printed["mean"], tuple(printed["ci95"]), printed["episodes"]) == (expected.mean, expected.ci95, 51)
    assert str(expected) in command(*arguments).out


def test_an_infinite_interval_is_valid_json():
    assert json.loads(command("eval", "poker", "random", "--episodes", 1, "--json").out)["ci95"] == [None, None]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["advise", "As As Kd 7c 2h"], "As appears twice"),
        (["advise", "As Kd 7c 2h \x1b[2J"], "is not a card"),
        (["advise", "As Kd 7c 2h 3h", "--simulations", "0"], "from 1 to"),
        (["advise", "As Kd 7c 2h 3h", "--simulations", "many"], "--simulations"),
        (["advise"], "Missing argument"),
        (["eval", "bridge", "random"], "the games are poker"),
        (["eval", "poker", "nobody"], "unknown agent 'nobody'"),
        (["eval", "poker", "missing.safetensors"], "there is no such file"),
        (["eval", "poker", "random", "--episodes", "0"], "episodes must be"),
        (["eval", "poker", "random", "--seed", "-1"], "seed must be"),
        (["eval", "poker", "random", "--opponents", "caller,caller"], "each of the 3 other seats"),
        (["eval", "poker", "random", "-o", "players"], "KEY=VALUE"),
        (["eval", "poker", "random", "-o", "players=9"], "from 2 to 6"),
        (["eval", "poker", "random", "-o", "seed=1"], "the valid ones are players"),
    ],
)
def test_an_error_is_one_line(arguments, problem):
    errors = refusal(*arguments)
    assert errors.startswith("error: ") and errors[:-1].isprintable() and problem in errors


def test_eval_prints_the_details():
    expected = evaluate(POINTS, "random", episodes=10, seed=0, details=True)
    printed = json.loads(command("eval", "27", "random", "--episodes", 10, "--seed", 0, "--details", "--json").out)
    assert printed == asdict(expected) | {"ci95": list(expected.ci95), "returns": expected.returns.tolist()}
    lines = command("eval", "draw", "caller", "--opponents", "caller", "--episodes", 40, "--details").out
    assert ["plays", "1.000", "1.000", "0.000", "1.000"] in [line.split() for line in lines.splitlines()]
