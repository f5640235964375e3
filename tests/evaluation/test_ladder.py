"""`ladder`, and its command."""

import json
from dataclasses import asdict

import pytest

import card_envs
from card_envs import games
from tests.commands import command, refusal
from tests.constants import NAMES
from tests.policies import random_policy


def ladder(*arguments):
    status, output, errors = command("ladder", *arguments)
    assert (status, errors) == (0, "")
    return output


@pytest.mark.parametrize("game", NAMES)
def test_by_default_all_of_a_games_agents_play_within_80_columns(game):
    rules = games.load(game)
    agents = {"random", *rules.bots, *["trained"] * (game not in ("kuhn", "leduc"))}
    lines = ladder(game, "--episodes", 12, "--seed", 0).splitlines()
    assert max(map(len, lines)) <= 80
    assert agents <= {line.split()[0] for line in lines if line}
    assert sum(line.count("±") for line in lines) == len(agents) ** (1 if rules.players == 1 else 2)


def test_each_result_is_what_evaluate_gives():
    arguments = "poker", "bluffer", "advisor", "--episodes", 300, "-o", "players=3"
    report = json.loads(ladder(*arguments, "--json"))
    assert (report["agents"], report["options"]["players"], len(report["results"])) == (["advisor", "bluffer"], 3, 4)
    for entry in report["results"]:
        agent, opponents = entry.pop("agent"), entry.pop("opponents")
        result = card_envs.evaluate("poker", agent, opponents=opponents, episodes=300, seed=report["seed"], players=3)
        assert entry == json.loads(json.dumps(asdict(result)))

    result = card_envs.evaluate("poker", "advisor", opponents="bluffer", episodes=300, seed=1, players=3)
    heading, first_row, _ = ladder(*arguments, "--seed", 1).splitlines()[-3:]
    assert heading.split() == ["advisor", "bluffer"]
    assert first_row.split() == [
        "advisor",
        "+0.00",
        "±0.00",
        f"{result.mean:+.2f}",
        f"±{max(abs(bound - result.mean) for bound in result.ci95):.2f}",
    ]


def test_a_game_played_alone_has_one_column():
    report = json.loads(ladder("set", "random", "greedy", "--episodes", 20, "--json"))
    assert [(entry["agent"], entry["opponents"]) for entry in report["results"]] == [("random", None), ("greedy", None)]
    assert report["agents"] == ["greedy", "random"]


def test_the_defaults_leave_out_a_policy_that_does_not_exist():
    assert set(card_envs.ladder("set", episodes=2, attributes=4).agents) == {"random", *games.load("set").bots}


def test_agents_without_names_are_refused():
    for agents in ("advisor", [lambda observations, masks: masks.argmax(axis=1)]):
        with pytest.raises(ValueError, match="a list of specs, or a dict"):
            card_envs.ladder("poker", agents)


@pytest.mark.parametrize("name", ["agent", "details", "opponents"])
def test_the_arguments_that_only_evaluate_takes_are_refused(name):
    with pytest.raises(ValueError, match=f"{name} is an argument of evaluate"):
        card_envs.ladder("27", **{name: True})


def test_many_agents_and_long_names_still_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_policy().save(name := "[bold]a rather long name.safetensors")
    agents = [name, *(f"advisor:{number}" for number in range(1, 7))]
    output = ladder("poker", *agents, "--episodes", 1, "-o", "stacks=100000000")
    assert max(map(len, output.splitlines())) <= 80
    assert (output.count("±inf"), output.count(name)) == (49, 1)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["chess"], "unknown game"),
        (["poker", "advisor", "greedy"], "unknown agent 'greedy'"),
        (["poker", "advisor", "--episodes", 0], "episodes must be"),
        (["poker", "advisor", "--seed", -1], "seed must be"),
        (["poker", "advisor", "-o", "colour=red"], "unknown option"),
    ],
)
def test_bad_input_gets_one_line(arguments, reason):
    assert reason in refusal("ladder", *arguments)
