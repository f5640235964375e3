"""Whole games through a real pseudo-terminal, on which no screen may scroll its top away."""

import re
import signal
import sys
from itertools import combinations

import pytest

from card_envs import new_game
from tests.commands import command
from tests.console.shared import cards_named, lines_of
from tests.console.terminal import Terminal
from tests.playing import is_set

MATCH = ("-o", "episode=match")


def play_poker(terminal):
    while "Another game?" not in terminal.prompt:
        if "Watch" in terminal.prompt or "all-in?" in terminal.prompt or "anyway?" in terminal.prompt:
            terminal.type("y")
        elif "Enter" in terminal.prompt:
            terminal.type("")
        else:
            terminal.type("Stand" if "s stand" in terminal.text else "ALL-IN" if "a all-in" in terminal.text else "c")


@pytest.mark.parametrize(("game", "players"), [("poker", 4), ("draw", 6)])
def test_poker_is_played_until_one_has_all_the_chips(tmp_path, game, players):
    table = f"--players {players} --opponents caller -o stacks=10 -o ante=2 --seed 1 --record r.jsonl"
    terminal = Terminal(tmp_path, "play", game, *table.split())
    terminal.type("f")
    assert "straight flush, four of a kind" in terminal.text
    terminal.type("")
    assert re.search("[♠♥♦♣]", terminal.text)
    assert any(cell.fg not in ("default", "black") for row in terminal.screen.buffer.values() for cell in row.values())
    play_poker(terminal)

    hands = lines_of(tmp_path / "r.jsonl")
    totals = [sum(hand["rewards"][seat] for hand in hands) for seat in range(players)]
    assert sorted(totals) == [-10] * (players - 1) + [10 * (players - 1)]
    winner = hands[0]["names"][totals.index(max(totals))]
    assert f"{winner} won all the chips in {len(hands)} hand" in terminal.text
    terminal.type("y")
    assert "hand 1" in terminal.lines[0]
    terminal.type("quit")
    assert terminal.status == 0
    assert command("replay", "r.jsonl").status == 0


def find_set(text):
    places, cards = re.findall(r"╭ (\d+) ", text), re.findall(r" (\d[efs][cst]) ╯", text)
    for trio in combinations(zip(places, cards, strict=True), 3):
        if is_set([card for _, card in trio]):
            return " ".join(place for place, _ in trio)
    return None


def test_set_is_played_to_its_end_and_compared_with_an_agent(tmp_path):
    terminal = Terminal(tmp_path, "play", "set", "--seed", "3", "--opponents", "greedy", "--record", "r.jsonl")
    assert "Are you ready?" in terminal.prompt
    terminal.type("no")
    assert "Are you ready?" in terminal.prompt
    terminal.type("yes")
    assert re.findall(r"╭ (\d+) ", terminal.text) == list("123456789")
    found = 0
    while (claim := find_set(terminal.text)) or "deck is empty" not in terminal.prompt:
        terminal.type(claim or "deal")
        found += bool(claim)

    assert found < 9, "this deck must leave cards without a SET"
    assert "No SET" not in terminal.text
    terminal.type("n")
    assert "Stop?" in terminal.prompt
    terminal.type("y")
    assert f"You found {found} SETs." in terminal.text
    assert "No SET was left" in terminal.text
    terminal.type("", "")
    mine, theirs = lines_of(tmp_path / "r.jsonl")
    assert mine["seed"] == theirs["seed"] == 3
    assert re.search(rf"You +{found} .*\ngreedy +{theirs['rewards'][0]:g} ", terminal.text)
    assert "on the same deck" in terminal.text
    terminal.type("n")
    assert terminal.status == 0


def test_27_points_asks_who_plays_and_keeps_each_result_as_it_happens(tmp_path):
    terminal = Terminal(tmp_path, "play", "27", "--seed", "2", NO_COLOR="1")
    terminal.type("", "5", "2", "", "[bold]Zoë", "[bold]Zoë")
    assert "Two players are called" in terminal.text
    terminal.type("Q")
    assert "Draw for order: [bold]Zoë drew" in terminal.text
    games = 0
    while "Another game?" not in terminal.prompt:
        if "Enter" in terminal.prompt:
            games += 1
            assert len(lines_of(tmp_path / "27-results.jsonl")) == games
            terminal.type("")
        elif "round 6" in terminal.lines[0]:
            terminal.type("hint")
            advice = re.search(r"Discard the (\w+)", terminal.text)
            terminal.type(advice[1] if advice else "d")
        else:
            terminal.type("DRAW")

    results = lines_of(tmp_path / "27-results.jsonl")
    (winner,) = results[-1]["winners"]
    assert [result["final"] for result in results] == [False] * (games - 1) + [True]
    assert results[-1]["totals"][results[-1]["players"].index(winner)] == 27
    assert all(f"Game {number} " in terminal.text for number in range(1, games + 1))
    assert f"Games won: {winner} (" in terminal.text
    assert f"The final winner is {winner}." in terminal.text
    terminal.press("d")
    assert terminal.status == 0
    assert not re.search(r"\x1b\[[0-9;]*\b(3[0-8]|4[0-8]|9[0-7])\b[0-9;]*m", terminal.output)


def test_a_hand_is_hidden_until_its_owner_has_the_keyboard(tmp_path):
    table = ["--names", "Left,Right", "--players", "2", "--seed", "7", "--no-rules", "--ascii", *MATCH]
    terminal, game = Terminal(tmp_path, "play", "poker", *table), new_game("poker", 7, players=2)
    for move in ("stand", "stand", "bet 2", "fold"):
        assert f"Pass the keyboard to {['Left', 'Right'][game.seat]}" in terminal.prompt
        assert not cards_named(terminal.text)
        terminal.type("")
        assert cards_named(terminal.text) == cards_named(game.text())
        terminal.type(move)
        game.play(move)
    assert "as everyone else folded" in terminal.text
    assert not cards_named(terminal.text)
    assert terminal.output.index("\x1b[?1049h") < terminal.output.index("Pass the keyboard"), "no scrollback"
    terminal.type("q")
    assert terminal.status == 0


@pytest.mark.parametrize("how", ["ctrl-c", "ctrl-d", "SIGTERM", "SIGKILL"])
def test_leaving_in_the_middle_of_a_hand_keeps_the_finished_ones(tmp_path, how):
    terminal = Terminal(tmp_path, "play", "poker", "--opponents", "advisor", "--no-rules", "--record", "r.jsonl")
    terminal.type("f", *["f", "y", ""] * 2, "s")
    if how.startswith("SIG"):
        terminal.child.kill(getattr(signal, how))
        terminal.wait()
    else:
        terminal.press(how[-1])
    if how != "SIGKILL":
        assert terminal.status == {"ctrl-c": 130, "ctrl-d": 0, "SIGTERM": 143}[how]
        assert "\x1b[?1049l" in terminal.latest
        assert "in 2 hands" in terminal.latest
    assert [hand["deal"] for hand in lines_of(tmp_path / "r.jsonl")] == [1, 2]
    assert command("replay", "r.jsonl").status == 0


def test_help_and_hints_fit_a_full_table_of_wide_names(tmp_path):
    name = "山田太郎" * 10
    table = ["--names", name, "--players", "6", "--opponents", "bluffer", "-o", "stacks=100000000", "--seed", "1"]
    terminal = Terminal(tmp_path, "play", "poker", *table)
    terminal.type("", "hint", "HELP")
    assert "b min, b half, b pot" in terminal.text
    terminal.type("", "", "h")
    assert "best discards" in terminal.text
    assert "山田太郎山田…" in terminal.text
    terminal.type("12345", "c", "12345", "f", "y")
    assert "won the pot" in terminal.text or "for more" in terminal.prompt
    terminal.type("quit")
    assert terminal.status == 0


def test_news_that_does_not_fit_is_paged(tmp_path):
    terminal = Terminal(tmp_path, "play", "set", "--opponents", "random", "--seed", "1", "--record", "r.jsonl")
    terminal.type("", *["deal"] * 6, "stop", "")
    told = 0
    while "for more" in terminal.prompt:
        told += terminal.text.count("random missed")
        terminal.type("")
    assert told > 10
    terminal.type("q")


def test_a_tournament_is_the_default_and_shows_its_level(tmp_path):
    terminal = Terminal(
        tmp_path, "play", "draw", "--level", "easy", "-o", "level_hands=2", "--seed", 1, "--record", "r"
    )
    assert "Enter gives the tournament" in terminal.prompt
    assert "--simulations 1000 the Monte Carlo advisor" in terminal.words
    assert "Station calls too much. Rock folds too much." in terminal.words
    terminal.type("")
    assert "The stakes rise every 2 hands" in terminal.words
    terminal.type("")
    assert re.search(r"level 1 rises in 2 hands\n.*blinds 1/2", terminal.text)
    while "hand 3" not in terminal.lines[0]:
        if "Enter" in terminal.prompt:
            terminal.type("")
        else:
            terminal.type("f" if "f fold" in terminal.text else "s" if "s stand" in terminal.text else "c")
    assert "The stakes rise." in terminal.words
    terminal.type("q")
    assert "add --resume" in terminal.latest

    terminal = Terminal(tmp_path, "play", "draw", "--record", "r", "--resume", "--no-rules")
    assert re.search(r"hand [34] .*\n.*level 2 rises.*\n.*blinds 2/4", terminal.text)
    assert "Maniac" in terminal.text
    terminal.type("q")
    assert lines_of(tmp_path / "r")[0]["options"]["episode"] == "tournament"


def test_dear_slips_are_confirmed_and_the_pointless_bet_is_explained_once(tmp_path):
    table = ["--opponents", "caller", "--players", 2, "--seed", 1, "--no-rules", "--record", "r", *MATCH]
    terminal = Terminal(tmp_path, "play", "poker", *table)
    terminal.type("f")
    assert "Staying in costs nothing." in terminal.text
    terminal.type("", "s", "a")
    assert "all that you have left: 99 chips" in terminal.text
    terminal.type("n", "c", "s", "b 5")
    assert "money given away" in terminal.words
    terminal.type("n", "b 6")
    assert "showdown" in terminal.lines[0]
    assert [move for seat, move in lines_of(tmp_path / "r")[0]["moves"] if seat == 0] == [
        "stand",
        "check",
        "stand",
        "bet 6",
    ]
    terminal.type("q")

    terminal = Terminal(tmp_path, "play", "poker", *table)
    terminal.type("s", "c", "s", "b 5", "s", "s", "c", "s", "b 5")
    assert "caller called 5." in terminal.words
    terminal.type("q")
    assert lines_of(tmp_path / "r")[1]["options"]["final_call"] == "required"


def test_the_line_can_be_edited_and_the_screen_follows_the_window_and_the_shell(tmp_path):
    shell = Terminal(
        tmp_path,
        "--norc",
        "-c",
        "set -m; $0 -m card_envs play set --seed 3 --no-rules; read; fg",
        sys.executable,
        program=["bash"],
    )
    shell.type("y", "eal\x1b[D\x1b[D\x1b[Dd")
    assert "dealt three more cards" in shell.text
    board = shell.text

    shell.resize(19, 46)
    assert len(re.findall(r"╭ (\d+) ", shell.text)) == 12
    assert "deck 15" in shell.lines[0]
    shell.resize(6, 30)
    assert "The window is too small" in shell.words
    shell.resize(24, 80)
    assert shell.text == board

    shell.child.send("qu\x1a")
    shell.wait(r"\x1b\[\?1049l")
    shell.screen.reset()
    shell.type("")
    assert "\x1b[?1049h" in shell.latest
    assert shell.text.rstrip() == f"{board.rstrip()} qu"
    shell.type("it")
    assert shell.status == 0


def test_moves_appear_one_by_one_and_a_large_window_has_the_history(tmp_path):
    table = ["--opponents", "caller", "--seed", 1, "--no-rules", "--pace", 0.06, *MATCH]
    terminal = Terminal(tmp_path, "play", "poker", *table, size=(30, 120))
    terminal.type("s", "b 4")
    frames = [frame.count("called 4.") for frame in terminal.latest.split("\x1b[2J")[1:]]
    assert len(frames) > 3
    assert frames[0] == 0 < frames[1]
    assert re.search(r"You +95 +0 +bet 4 ", terminal.text)
    history = [line[83:] for line in terminal.lines]
    assert history[0] == "This hand"
    assert history[history.index("You bet 4.") + 1] == "caller 1 called 4."
    terminal.resize(19, 46)
    assert "pot 20" in terminal.lines[0]
    assert terminal.text.count("╭") == 5
    terminal.type("q")


def test_agents_are_watched_to_the_end(tmp_path):
    terminal = Terminal(
        tmp_path, "play", "27", "--watch", "--opponents", "expert", "--seed", 1, "--no-rules", "--pace", 0.001
    )
    assert "Ctrl-C" in terminal.output
    assert "made 27 and won the match" in terminal.words
    terminal.type("")
    assert re.search(r"Games won: expert . \(\d\), expert . \(\d\)", terminal.text)
    terminal.type("n")
    assert terminal.status == 0


def test_replay_steps_jumps_and_gives_hints_and_chances(tmp_path):
    typed = ["s", "c", "s", "c", "f", "f"]
    command("play", "poker", "--opponents", "caller", "--seed", 1, "--record", "r.jsonl", typed=typed)
    terminal = Terminal(tmp_path, "replay", "r.jsonl", "--seat", "0", "--ascii")
    start = terminal.text
    assert cards_named(start) == cards_named(new_game("poker", 1).text(0))
    terminal.type("")
    assert "move 1 of 16" in terminal.prompt
    terminal.type("b")
    assert terminal.text == start
    terminal.type(*[""] * 16)
    assert "showdown" in terminal.lines[0]
    assert "Chances" not in terminal.output, "they would tell of the others' cards"
    terminal.type("")
    assert "hand 2" in terminal.lines[0]
    terminal.type("n", "n")
    assert terminal.status == 0
    assert "3 deals played by the rules" in terminal.latest

    terminal = Terminal(tmp_path, "replay", "r.jsonl")
    terminal.type("g 99")
    assert "hand 3" in terminal.lines[0]
    terminal.type("g 1", *[""] * 4, "h")
    assert "of showdowns" in terminal.text
    assert re.search(r"Chances of caller .: check 100%", terminal.text)
    terminal.type("q")


def test_replay_tells_the_chances_of_an_agent_that_has_only_a_strategy(tmp_path):
    command("play", "kuhn", "--opponents", "solver", "--seed", 1, "--record", "r.jsonl", typed=["bet", "call"] * 2)
    terminal = Terminal(tmp_path, "replay", "r.jsonl", "--ascii")
    terminal.type("")
    assert re.search(r"Chances of solver.*: \w+ \d+%", terminal.output)
    terminal.type("q")


def test_a_review_is_offered_and_steps_to_the_mistakes(tmp_path):
    table = ["--opponents", "caller", "--players", 2, "--no-rules", "--seed", 92]  # it deals three of a kind
    table += ["-o", "episode=hand", "-o", "ante=40", "-o", "min_bet=2"]
    terminal = Terminal(tmp_path, "play", "poker", *table)
    terminal.type("s", "c", "s", "f", "y", "")
    assert "r to review" in terminal.prompt
    terminal.type("r")
    (number,) = re.findall(r"(?m)^(\d) +hand 1 .* fold +check", terminal.text)
    terminal.type(number)
    assert "last betting round" in terminal.lines[0]
    assert f"Mistake {number}: fold. Better: check, by " in terminal.text
    terminal.type("b", "q")
    assert "Review" in terminal.prompt, "q leads back to the list"
    terminal.type("s")
    assert "antes per 100 hands" in terminal.text
    terminal.type("", "q")
    assert "Another game?" in terminal.prompt
    terminal.type("n")
    assert terminal.status == 0


def test_the_expert_is_seen_to_think_and_is_resumed(tmp_path):
    table = ["--players", 2, "-o", "stacks=8", "--no-rules", "--pace", 0, "--seed", 1, "--record", "r", *MATCH]
    terminal = Terminal(tmp_path, "play", "draw", "--level", "expert", *table)
    terminal.type("r 4")
    assert "solver is thinking" in terminal.output
    terminal.type("q")
    assert "solver" in command("play", "draw", "--level", "expert", "--record", "r", "--resume", "--no-rules").out
