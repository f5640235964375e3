"""`card-envs play`, piped."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from card_envs import evaluate, games, make_agent, new_game
from card_envs._ui import story
from card_envs._ui.console import levels
from card_envs._ui.display.look import Look
from card_envs._ui.display.presentation import HintRequest, Presentation
from card_envs._util.limits import MAX_TEXT
from card_envs.games.poker import advise
from card_envs.games.set.show import SetCoach
from tests.console.terminal import lines_of, piped, show_of

NAMES = [entry.name for entry in games.GAMES]


def play(game, *arguments, typed=(), **settings):
    opponents = [] if {"--opponents", "--simulations"} & set(arguments) else ["--opponents", "random"]
    return piped("play", game, "--no-rules", "--seed", 1, *opponents, *arguments, typed=typed, **settings)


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
    assert piped("play", game, "--opponents", "random").out.split("\n")[0].count("rules") == 1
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


def test_names_that_shorten_alike_can_be_told_apart():
    assert Look().names(["x" * 20 + "a", "x" * 20 + "b", "y"]) == ["x" * 11 + "… 1", "x" * 11 + "… 2", "y"]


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
    assert piped("play", *arguments.split(), "--seed", 1, "--record", "r", typed=typed).status == 0
    assert lines_of(tmp_path / "r")[0]["names"] == names


def test_missing_names_are_asked_for_and_enter_seats_the_computer(tmp_path):
    piped("play", "27", "--record", "r", typed=["3", "One", "", "Two", *["d"] * 12])
    assert lines_of(tmp_path / "r")[0]["names"] == ["One", "trained", "Two"]
    assert "Name of player 2 > Two" in piped("play", "draw", "--opponents", "human,caller", typed=["One", "Two"]).out


def test_people_take_turns_with_the_same_set_deck():
    result = piped("play", "set", "--names", "A,B", typed=["y", *["d"] * 6, "s", "y", *["d"] * 6, "s"])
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
        ("poker --level expert", "level must be"),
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


def test_agents_are_given_only_what_their_seat_can_see(tmp_path, monkeypatch):
    source = """
games = []
class Searcher:
    def choose(self, game):
        games.append(game)
        return "fold"
def make(env, seed):
    return Searcher()
"""
    (tmp_path / "console_searcher.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert play("poker", "--opponents", "console_searcher:make", typed=["s"]).status == 0
    real, handed = new_game("poker", 1), __import__("console_searcher").games[0]
    assert handed.text(real.seat) == real.text(real.seat)
    assert handed.text(0) != real.text(0)
    assert handed.seed == 0


POKER = {"players": 2, "setup": {"button": 1, "deck": "As Kd 9c 7h 2d"}}


@pytest.mark.parametrize(
    ("before", "typed", "move"),
    [
        *[([], typed, "discard 7h 2d") for typed in ("45", "4 5", "5,4", "D 45", "d4 5", "7h 2d", "DISCARD 7♥ 2♦")],
        ([], "2d", "discard 2d"),
        ([], "S", "stand"),
        ([], "f", "fold"),
        *[(["stand"] * 2, typed, "bet 7") for typed in ("b7", "b 7", "R 7", "Bet 7", "raise to 7")],
        *[(["stand"] * 2, typed, "check") for typed in ("c", "k", "Check")],
        *[(["stand"] * 2, typed, "all-in") for typed in ("a", "All In", "allin", "b 99")],
        (["stand"] * 2, "b half", "bet 2"),
        (["stand", "stand", "bet 4"], "r pot", "raise 14"),
        (["stand", "stand", "bet 4"], "r min", "raise 8"),
        (["stand", "stand", "bet 4"], "call 4", "call"),
    ],
)
def test_poker_keys(before, typed, move):
    game = new_game("poker", 0, **POKER)
    for earlier in before:
        game.play(earlier)
    assert game.read(show_of(game).translate(game, typed)) == game.read(move)


@pytest.mark.parametrize(
    ("before", "typed"),
    [
        ([], "6"),
        ([], "1 1"),
        ([], "c"),
        ([], "b 5"),
        ([], "d"),
        *[(["stand"] * 2, key) for key in ("45", "s", "d 1", "b")],
    ],
)
def test_a_poker_key_of_another_phase_is_refused(before, typed):
    game = new_game("poker", 0, **POKER)
    for earlier in before:
        game.play(earlier)
    with pytest.raises(ValueError, match=r"\w"):
        game.read(show_of(game).translate(game, typed))


def test_the_hint_leaves_out_cards_that_were_thrown():
    game = new_game("poker", 0, players=2, setup={"button": 1, "deck": "As Ks Qs Js 9s 3c 4c 5c 6c 8h 2d"})
    for move in ("discard 9s", "stand", "check", "check"):
        game.play(move)
    best = show_of(game).hint(game, HintRequest(str))[2].plain.split()
    chances = advise("As Ks Qs Js 2d", dead="9s")[0].chances
    assert best[:5] == ["5", "A♠", "K♠", "Q♠", "J♠"]
    assert best[-4] == f"{100 * chances['flush']:.1f}" == "15.2"  # 7 of 46


def test_simulations_reach_the_hint():
    assert "from 30 deals each" in play("poker", "--simulations", "30", typed=["h"]).out
    assert "(exact)" in play("poker", typed=["h"]).out


def test_a_miss_in_set_names_the_attribute_and_hints_come_a_card_at_a_time():
    game = new_game("set", 0, setup={"deck": "1ec 1es 1ft 1et"})
    show, after = show_of(game), game.clone()
    after.play(show.translate(game, "123"))
    (news,) = show.narrate(game, 0, after)
    assert news.sentence.plain == "A missed with 1 2 3. The fill fails: empty, empty, full."
    hints = [show.hint(game, HintRequest(str, earlier))[0].plain for earlier in range(3)]
    assert "Start with 1;" in hints[0]
    assert "Start with 1 and 2;" in hints[1]
    assert hints[2] == "1 2 4 is a SET."


def test_people_have_no_limit_on_steps_in_set():
    result = piped("play", "set", "--seed", 1, typed=["y", *["1 2 3"] * 60])
    assert result.out.count("You missed") == 60


TYPED = st.one_of(
    st.text(max_size=20),
    st.lists(st.sampled_from([*"0123456789bcdkqrs,-²٣ ", "As", "1ec", "pot", "claim ", "discard ", "\x00"])).map(
        "".join
    ),
)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=150)
@given(typed=TYPED, moves=st.integers(0, 5))
def test_whatever_is_typed_is_a_move_or_a_clear_error(name, typed, moves):
    game = new_game(name, 1)
    for _ in range(moves):
        game.play(33 if name in ("poker", "draw") and game.action_mask()[33] else game.action_mask().argmax())
    try:
        game.play(show_of(game).translate(game, typed))
    except ValueError as error:
        assert type(error) is ValueError
        assert re.fullmatch(r"[^\n]{5,300}", str(error))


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
    assert moves == ["fold", "stand", "check", "stand", "bet 5", "stand", "all-in"][: len(moves)]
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


@pytest.mark.parametrize(
    ("limit", "keys", "typed", "move", "rule"),
    [
        ("none", [("r N", "raise to 4-100"), ("a", "all-in")], "r pot", "raise 6", "at most all you have"),
        ("pot", [("r N", "raise to 4-6")], "r pot", "raise 6", "at most the pot"),
        ("fixed", [("r", "raise to 4")], "r", "raise 4", "2 in the first round and 4 in the last"),
        ("fixed", [("r", "raise to 4")], "b pot", "raise 4", "4 bets a round"),
    ],
)
def test_the_keys_and_the_rules_follow_the_limit(limit, keys, typed, move, rule):
    game = new_game("draw", 0, players=2, limit=limit)
    show = show_of(game)
    assert show.keys(game) == [("c", "call 1"), *keys, ("f", "fold")]
    assert game.read(show.translate(game, typed)) == game.read(move)
    assert rule in " ".join(show.rules())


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
    result = piped("play", "set", "--seed", 3, typed=typed)
    assert "You found 9 SETs." in result.out
    assert "Another game?" in result.out


@pytest.mark.parametrize("name", ["poker", "draw", "27"])
def test_the_levels_are_in_order(name):
    game = new_game(name, 0)

    def won_from(level):
        specs = levels.specs(level, game.ruleset, game.players - 1)
        opponents = [levels.make_opponent(spec, game, 0) for spec in specs]
        return evaluate(game.env_id, "trained", opponents=opponents, episodes=8000, seed=0)

    easy, normal = won_from("easy"), won_from("normal")
    assert easy.ci95[0] > 0
    assert easy.mean > normal.mean
