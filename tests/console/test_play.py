"""`card-envs play`, piped."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from card_envs import _story as story
from card_envs import games, make_agent, new_game
from card_envs._display.presentation import Presentation
from card_envs._util.limits import MAX_TEXT
from card_envs.games.set.show import SetCoach
from tests.commands import command, environment
from tests.console.shared import lines_of
from tests.constants import NAMES
from tests.modules import write_module


def play(game, *arguments, typed=()):
    opponents = [] if {"--opponents", "--simulations"} & set(arguments) else ["--opponents", "random"]
    return command("play", game, "--no-rules", "--seed", 1, *opponents, *arguments, typed=typed)


@pytest.mark.parametrize("game", NAMES)
def test_nonsense_prompts_again_and_the_end_of_input_leaves(game):
    nonsense = ["[/]", "", "abc", "99", "\x1b[2J", "x" * (MAX_TEXT + 1)]
    result = play(game, "--names", "[bold]Zoë", typed=["y"] * (game == "set") + nonsense)
    assert (result.status, result.err) == (0, "")
    assert result.out.count("[bold]Zoë > ") == len(nonsense) + 1
    assert "at most 4,096 characters" in result.out
    assert "\x1b" not in result.out
    assert max(map(cell_len, result.out.splitlines())) <= 80


@pytest.mark.parametrize("game", NAMES)
def test_the_rules_come_first_unless_skipped(game):
    assert command("play", game, "--opponents", "random").out.split("\n")[0].count("rules") == 1
    assert "At any prompt" not in play(game).out


@pytest.mark.parametrize("game", NAMES)
def test_ascii_is_ascii(game):
    result = play(game, "--names", "A very long name indeed", "--ascii", typed=["y", "help", "hint", "rules", "d", "s"])
    assert result.status == 0
    assert result.out.isascii()


def test_control_characters_in_names_never_reach_the_screen():
    result = play("27", "--names", "a\x1b[31m\u202eb\x9b,:smile:", "--players", 3)
    assert "a?[31m?b?" in result.out
    assert ":smile:" in result.out


@pytest.mark.parametrize("opponents", ["random", "advisor:20", "trained"])
def test_the_seed_fixes_cards_agents_and_hints(opponents):
    first, second = (play("poker", "--opponents", opponents, typed=["h", "s", "c"] * 6).out for _ in range(2))
    assert first == second
    assert "hand 2" in first


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("poker", ["You", "trained 1", "trained 2", "trained 3"]),
        ("poker --simulations 50 --players 3", ["You", "advisor 1", "advisor 2"]),
        ("draw --opponents caller,bluffer", ["You", "caller", "bluffer"]),
        ("poker --names A,B --opponents caller", ["A", "B", "caller 1", "caller 2"]),
        ("poker --names A,B --opponents caller,human", ["A", "caller", "B"]),
        ("poker --names A,B,C,D,E", list("ABCDE")),
        ("poker --opponents caller -o players=2", ["You", "caller"]),
        ("27 --opponents expert", ["You", "expert"]),
        ("draw --level Easy --players 6", ["You", "Station", "Rock", "Maniac", "Mouse", "Gambler"]),
        ("draw --level hard --players 3", ["You", "trained 1", "trained 2"]),
        ("27 --level normal", ["You", "Careless"]),
        ("draw --watch --opponents caller,advisor -o max_hands=2", ["caller", "advisor"]),
        ("set --watch -o attributes=4", ["greedy"]),
        ("27 --names A", ["A", "trained"]),
        ("27 --names A,B --opponents expert", ["A", "B", "expert"]),
    ],
)
def test_seating(tmp_path, arguments, names):
    typed = ["", "f", "d"] * 40
    assert command("play", *arguments.split(), "--seed", 1, "--record", "r", typed=typed).status == 0
    assert lines_of(tmp_path / "r")[0]["names"] == names


def test_missing_names_are_asked_for_and_enter_seats_the_computer(tmp_path):
    command("play", "27", "--record", "r", typed=["3", "One", "", "Two", *["d"] * 12])
    assert lines_of(tmp_path / "r")[0]["names"] == ["One", "trained", "Two"]
    assert "Name of player 2 > Two" in command("play", "draw", "--opponents", "human,caller", typed=["One", "Two"]).out


def test_people_take_turns_with_the_same_set_deck():
    result = command("play", "set", "--names", "A,B", typed=["y", *["d"] * 6, "s", "y", *["d"] * 6, "s"])
    assert "Are you ready, B?" in result.out
    assert "A and B tied, on the same deck." in result.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("chess", "unknown game"),
        ("poker --players 7", "from 1 to 6"),
        ("poker --players 1", "can't be filled"),
        ("27 --players 5", "from 2 to 4"),
        ("poker --names A,B,C --players 2", "can't be filled"),
        ("poker --opponents caller,caller --players 4", "can't be filled"),
        ("poker --names A,A", "two players are called 'A'"),
        ("poker --names A,,B", "can't be empty"),
        ("poker --opponents nobody", "unknown agent"),
        ("poker --simulations 0", "simulations must be"),
        ("set --simulations 5", "has none"),
        ("poker --seed -1", "seed must be"),
        ("poker -o colour=red", "unknown option"),
        ("poker --players 3 -o players=2", "contradicts"),
        ("poker --level easy", "give one of them"),
        ("poker --level master", "level must be"),
        ("poker --watch --names A", "agents only"),
        ("poker --pace nan", "pace must be"),
        ("poker --resume", "add --record"),
        ("poker --resume --record r", "No such file"),
        ("poker --results r", "keeps no results"),
        ("27 --record r --results r", "a file each"),
        ("poker --record nowhere/r", "No such file"),
        ("27 --results nowhere/r", "No such file"),
    ],
)
def test_a_bad_command_is_one_line_before_anything_is_shown(arguments, cause):
    game, *rest = arguments.split()
    result = play(game, *rest)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err


def test_27_points_is_played_without_its_default_results_file_if_that_cannot_be_written(tmp_path):
    (tmp_path / "27-results.jsonl").mkdir()
    result = play("27", "--names", "A", typed=["d"] * 6)
    assert result.status == 0
    assert "No results file" in result.out
    assert "game 1 · over" in result.out


@pytest.mark.parametrize(("answer", "finished"), [("y", True), ("n", False)])
def test_a_bankrupt_person_may_watch_or_leave(tmp_path, answer, finished):
    table = ["--opponents", "caller", "-o", "stacks=1,9,9,9", "-o", "ante=3", "--record", "r"]
    result = play("poker", *table, typed=["f", answer])
    assert "You ran out of chips." in result.out
    assert lines_of(tmp_path / "r")[-1]["done"] == finished == ("won all the chips" in result.out)
    assert "Another game?" in result.out


def test_agents_are_given_only_what_their_seat_can_see(importable):
    source = """
games = []
class Searcher:
    def choose(self, game):
        games.append(game)
        return "fold"
def make(env, seed):
    return Searcher()
"""
    write_module(importable, "console_searcher", source)
    assert play("poker", "--opponents", "console_searcher:make", typed=["s"]).status == 0
    real, handed = new_game("poker", 1), __import__("console_searcher").games[0]
    assert handed.text(real.seat) == real.text(real.seat)
    assert handed.text(0) != real.text(0)
    assert handed.seed == 0


def test_people_have_no_limit_on_steps_in_set():
    result = command("play", "set", "--seed", 1, typed=["y", *["1 2 3"] * 60])
    assert result.out.count("You missed") == 60


@settings(max_examples=12)
@given(name=st.sampled_from(NAMES), content=st.binary(max_size=200))
def test_any_bytes_on_the_input_end_cleanly(name, content):
    result = play(name, typed=content)
    assert (result.status, result.err) == (0, "")
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", result.out)


def test_a_game_without_a_presentation_is_played_plainly(monkeypatch):
    monkeypatch.setattr(games.Entry, "part", lambda entry, name: None)
    assert story.presentation_of("poker") is Presentation
    result = play("poker", "--opponents", "caller", typed=["hint", "stand", "check", "stand", "check"])
    assert "Your hand:" in result.out
    assert "The advisor agent's move: discard" in result.out
    assert "caller 1 moved." in result.out
    assert "Another game?" in result.out


def test_a_script_meets_no_question_that_a_terminal_would_ask(tmp_path):
    typed = ["f", "s", "c", "s", "b 5", "s", "a"]
    result = play("poker", "--opponents", "caller", "--players", 2, "--record", "r", typed=typed)
    hands = lines_of(tmp_path / "r")
    moves = [move for hand in hands for seat, move in hand["moves"] if seat == 0]
    assert moves == ["fold", "stand", "check", "stand", "bet 5"]  # the third hand is unfinished
    assert len(hands) > 1
    assert hands[0]["options"]["episode"] == "match"
    assert "You bet 5." in result.words
    assert result.words.count("money given away") == 1
    assert "?" not in result.out.replace("? help", "")


def test_the_help_says_whether_anything_is_saved():
    assert "no record is being kept" in play("poker", typed=["?"]).words
    assert "each finished hand is in the record" in play("poker", "--record", "r", typed=["?"]).words


def test_a_tournament_takes_its_smallest_bet_from_the_blinds(tmp_path):
    result = play("draw", "--watch", "-o", "episode=tournament", "-o", "blinds=5,10", "--record", "r")
    assert (result.err, lines_of(tmp_path / "r")[0]["options"]["min_bet"]) == ("", 10)


def test_one_command_draws_until_the_last_round(tmp_path):
    result = play("27", "--opponents", "expert", "--record", "r", typed=["d", "dd", "d"])
    assert [move for seat, move in lines_of(tmp_path / "r")[0]["moves"] if seat == 0] == ["draw"] * 6
    assert re.findall(r"game 1 · round (.)", result.out) == ["1", "2", "6"]


def test_set_ends_when_the_last_card_is_taken():
    game, typed = new_game("set", 3), ["y"]
    expert = SetCoach(make_agent("expert", game))
    while not game.done:
        (moves,) = expert.choices(game)
        typed.append(expert.words(game, moves))
        for move in moves:
            game.play(move)
    result = command("play", "set", "--seed", 3, typed=typed)
    assert "You found 9 SETs." in result.out
    assert "Another game?" in result.out


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_narrow_encodings_get_plain_cards_and_torch_stays_unloaded(encoding):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "card_envs", "play", "poker", "--seed", "1", "--names", "Zoë山"],
        input=b"\xff\x81\nhint\nfold\n",
        capture_output=True,
        env=environment(PYTHONIOENCODING=encoding),
    )
    assert run.returncode == 0, run.stderr[-500:]
    text = run.stdout.decode(encoding)
    assert re.search(r"Your hand: (.{14})", new_game("poker", 1).text(0))[1] in text
    assert {"ascii": "Zoe?", "cp1252": "Zoë?"}[encoding] in text
    assert "trained 3" in text
    assert "\x1b" not in text
    assert not re.search(rb"\| +(torch|PIL)\b", run.stderr)
