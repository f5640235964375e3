"""`play --resume`."""

import json
import sys

import pytest

from card_envs.agents import PRETRAINED
from tests.commands import command
from tests.console.shared import lines_of, recorded, replayed

FOLDS = ["f", "f"]


def play(arguments, typed=FOLDS, game="poker"):
    return command("play", game, "--no-rules", "--record", "r", *arguments.split(), typed=typed)


@pytest.mark.parametrize(
    ("first", "again", "agents"),
    [
        ("--opponents caller,trained -o stacks=30", "", None),
        ("--opponents caller --seed 4 -o ante=2", "--opponents caller --seed 4 -o ante=2", None),
        ("--simulations 20 --players 2 --names Zoë", "", ["human", "advisor:20"]),
        ("--level easy --players 3", "--level easy", ["human", "easy Station", "easy Rock"]),
        ("--opponents caller,trained:1", "", ["human", "caller", "trained:1"]),
        ("--opponents caller,caller.safetensors", "--opponents caller.safetensors", ["human", "caller", ""]),
        ("--opponents caller,mine.safetensors", "--opponents caller,mine.safetensors", None),
    ],
)
def test_a_match_goes_on_with_its_options_and_opponents(tmp_path, first, again, agents):
    for name in ("caller", "mine"):
        (tmp_path / f"{name}.safetensors").write_bytes((PRETRAINED / "poker.safetensors").read_bytes())
    play(f"{first} -o max_hands=4 -o limit=fixed")
    with (tmp_path / "r").open("a") as file:
        file.write('{"format": "card-envs rec')  # a crash
    result = play(f"{again} --resume")
    assert (result.status, result.err) == (0, "")
    assert "in 4 hands" in result.out
    deals = replayed("r")["deals"]
    assert [deal["deal"] for deal in deals] == [1, 2, 3, 4]
    assert all((deal["names"], deal.get("agents")) == (deals[0]["names"], agents) for deal in deals)
    assert "its last match is finished" in play("--resume").err


@pytest.mark.parametrize(
    ("game", "again", "cause"),
    [
        ("draw", "", "no finished deal of draw"),
        ("poker", "-o stacks=5", "played with stacks=100"),
        ("poker", "-o limit=pot", "played with limit=none"),
        ("poker", "--opponents advisor", "played by 'You' and 'caller'"),
        ("poker", "--names Other", "played by"),
        ("poker", "--players 3", "played by"),
        ("poker", "--watch", "played by"),
    ],
)
def test_a_match_cannot_be_changed(tmp_path, game, again, cause):
    play("--opponents caller --players 2")
    result = play(f"{again} --resume", game=game)
    assert (result.status, result.out) == (1, "")
    assert cause in result.err
    assert len(lines_of(tmp_path / "r")) == 2


@pytest.mark.parametrize("spec", ["this:s", "this:1", str(PRETRAINED / "poker.safetensors")])
def test_a_record_never_has_a_module_or_a_file_loaded(tmp_path, spec):
    play("--opponents caller --players 2", ["f"])
    (tmp_path / "r").write_text(json.dumps(lines_of(tmp_path / "r")[0] | {"agents": ["human", spec]}))
    assert "name 'caller' again with --opponents" in play("--resume").err
    assert "this" not in sys.modules


def test_a_match_of_the_first_release_goes_on_and_counts_its_earlier_games(tmp_path):
    first = recorded("27").read_text("utf-8").splitlines()[0]
    (tmp_path / "r").write_text(f"{first}\n", "utf-8")
    result = play("--resume", ["d"] * 18, game="27")
    assert "Game 1 " in result.out
    assert [line["deal"] for line in lines_of(tmp_path / "r")][:2] == [1, 2]
    assert lines_of(tmp_path / "27-results.jsonl")[0]["game"] == 2
