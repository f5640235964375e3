"""Values on the command line, as people type them."""

import pytest

from card_envs import games
from card_envs.cli import arguments
from tests.commands import command
from tests.policies import random_policy


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("blinds=10/20", [10, 20]),
        ("blinds=50,100", [50, 100]),
        ("blinds=None", None),
        ("limit=None", "none"),
        ("final_call=Required", "required"),
        ("stacks=RANDOM", "random"),
        ("stacks=[1,500]", [1, 500]),
        ("stacks=10,50", [10, 50]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*min_bet")
def test_an_option_is_read_as_it_was_meant(typed, value, capsys):
    settled = games.load("draw", players=2, **arguments.parse_options("draw", [typed])).options
    assert settled == games.load("draw", players=2, **{typed.partition("=")[0]: value}).options
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("word", ["none", "None", "null"])
def test_none_lifts_the_limit_on_steps(word):
    assert games.load("set", **arguments.parse_options("set", [f"max_steps={word}"])).options["max_steps"] is None


def test_a_list_that_looks_like_one_number_is_remarked_on(capsys):
    assert arguments.parse_options("draw", ["stacks=1,500"]) == {"stacks": [1, 500]}
    assert capsys.readouterr().err == "note: stacks=1,500 is read as the list [1, 500]; for one number, write 1500\n"


@pytest.mark.parametrize("opponents", ["caller, ~/p.safetensors", "~/p,q.safetensors"])
def test_a_tilde_is_the_home_folder(opponents, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    random_policy().save(opponents[opponents.index("~") :])
    status, _, errors = command("eval", "poker", "caller", f"--opponents={opponents}", "-o", "players=3")
    assert (status, errors, len(list(tmp_path.glob("p*.safetensors")))) == (0, "", 1)


@pytest.mark.parametrize(
    ("typed", "value"),
    [("3", 3), (" -0.5 ", -0.5), ("False", False), ("none", None), ("'random'", "random"), ("1,2", [1, 2]),
     ("[10, 20, 30]", [10, 20, 30]), ("(1, 2)", [1, 2]), ("[]", [])],
)  # fmt: skip
def test_option_values_as_people_type_them(typed, value):
    assert arguments.parse_pairs([f"final-call = {typed}"]) == {"final_call": value}
