"""The screens and pictures, and the render modes."""

import contextlib
import copy
import io
import pickle
import re

import gymnasium as gym
import numpy as np
import pytest

from card_envs import _story as story
from card_envs import games, new_game
from card_envs._display.look import Look
from card_envs._display.screen import Scene, Screen, paragraphs
from card_envs._rendering import picture
from card_envs.game import steps_of
from card_envs.games.poker.show.facts import pots_so_far
from tests.console.shared import cards_named, show_of
from tests.constants import IDS

TABLES = [
    ("poker", {"players": 6, "stacks": "random", "episode": "match"}),
    ("draw", {"players": 4, "episode": "match"}),
    ("draw", {"players": 2}),
    ("set", {}),
    ("set", {"attributes": 4}),
    ("27", {"players": 4}),
]


def random_steps(game, count):
    generator = np.random.default_rng(0)
    for _ in range(count):
        if not game.done:
            (step,) = steps_of(game, generator.choice(game.action_mask().nonzero()[0]))
            game = step.after
            yield step


def printed(scene):
    screen = Screen()
    screen.look.width = 200
    with contextlib.redirect_stdout(io.StringIO()) as output:
        screen.show(scene)
    return output.getvalue()


def told(game, moves):
    """The story of some moves, and the last scene."""
    tale = story.Story(show_of(game))
    tale.dealt(game)
    for move in moves:
        (step,) = steps_of(game, move)
        tale.moved(*step)
        game = step.after
    scene = tale.ending(None) if tale.finished else tale.scene(game, None)
    return printed(scene), tale, game


@pytest.mark.parametrize(("name", "options"), TABLES)
def test_no_screen_or_picture_depends_on_hidden_cards(name, options):
    show = show_of(start := new_game(name, 1, **options))
    for number, (_, _, game) in enumerate(random_steps(start, 40)):
        viewer = number % game.players
        other = game.resample(viewer, number)
        assert show.table(game, viewer) == show.table(other, viewer)
        assert show.table(game, None) == show.table(other, None)
        if number % 8 == 0 or game.done:
            assert np.array_equal(picture(game, viewer), picture(other, viewer))


@pytest.mark.parametrize(("name", "options"), TABLES[:3])
def test_the_news_of_poker_names_no_card(name, options):
    game = new_game(name, 2, **options)
    show = show_of(game, encoding="ascii")
    for step in random_steps(game, 60):
        assert not any(cards_named(news.sentence.plain) for news in show.narrate(*step))


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize(("name", "options"), TABLES)
def test_every_table_leaves_room_at_80_by_24(name, options, encoding):
    game = new_game(name, 3, **options)
    show = show_of(game, [letter * 30 for letter in "山BCDEF"], encoding)
    positions = [game, *(step.after for step in random_steps(game, 40))]
    while name == "set" and game.action_mask()[-2]:
        (step,) = steps_of(game, "deal")
        positions.append(game := step.after)
    for position in positions:
        lines = show.table(position, position.seat)
        assert len(lines) <= 17
        assert max(line.cell_len for line in lines) <= 80
        assert encoding != "ascii" or all(line.plain.isascii() for line in lines)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("deals", [0, 1, 3])
def test_set_cards_differ_in_their_drawing_alone(deals, encoding):
    faces = {}
    for card in (number + fill + shape for number in "123" for fill in "efs" for shape in "cst"):
        game = new_game("set", 0, setup={"deck": card})
        for _ in range(deals):
            game.play("deal")
        lines = [line.plain for line in show_of(game, encoding=encoding).table(game, 0)]
        bottom = next(row for row, line in enumerate(lines) if card in line)
        faces[card] = tuple(line[: lines[bottom].index(card) + 5] for line in lines[2:bottom])
    assert len(set(faces.values())) == 27


def test_a_showdown_in_a_match_names_the_hands_and_who_won_each_pot():
    deck = "As Ah Ad 2c 3c  Ks Kh 9d 5c 4c  Kd Kc 9h 5d 4d  Qs Jh 8d 6c 2d"
    game = new_game("draw", 0, stacks=[10, 50, 50, 50], episode="match", setup={"button": 0, "deck": deck})
    betting = ["all-in", "call", "call", "call"]
    assert pots_so_far(told(game, betting)[2].state) == [40, 120]
    assert "main pot 40; side pot 120" in told(game, betting)[0]
    text, _, after = told(game, [*betting, *["stand"] * 4])
    assert "First bets: D raised to 50, all-in. A called 10, all-in. B called 49, all-in. C called 48, all-in." in text
    assert "A won the main pot of 40: three aces.\nB and C split the side pot of 120: pair of kings." in text
    assert re.search(r"D +0 +-50 +Q♠ +J♥ +8♦ +6♣ +2♦ +queen high", text)
    assert "D ran out of chips." in text
    assert not after.done


@pytest.mark.parametrize(("name", "options"), [*TABLES[1:], ("poker", {"episode": "tournament"})])
def test_a_table_of_up_to_four_seats_or_an_early_board_fits_46_by_19(name, options):
    game = new_game(name, 3, **options)
    show = story.presentation_of(name)(game.ruleset, ["trained 1"] * game.players, Look(width=46, height=19))
    for _, _, position in random_steps(game, 4 if name == "set" else 40):
        lines = show.table(position, position.seat)
        assert len(lines) <= 15
        assert max(len(line.plain.rstrip()) for line in lines) <= 46


def test_a_line_breaks_between_sentences(capsys):
    screen = Screen()
    screen.look.width = 30
    screen.show(Scene(story=[news._replace(topic="Draw") for news in paragraphs(["North drew 2.", "South drew 1."])]))
    assert capsys.readouterr().out == "Draw: North drew 2.\nSouth drew 1.\n"


def test_a_win_by_folds_shows_no_cards():
    text, _, _ = told(new_game("draw", 0, players=2, setup={"button": 0}), ["raise 9", "fold"])
    assert "A raised to 9. B folded. A took back 7, uncalled." in text
    assert "A won the pot of 4, as everyone else folded." in text
    assert not re.search("[♠♥♦♣]", text)


def test_27_points_tells_who_plays_the_tie_break():
    rounds = ["A A K", "2 2 K", "3 3 K", "4 4 Q", "7 7 Q", "10 10 Q"]
    game = new_game("27", 0, players=3, setup={"order": [2, 0, 1], "deck": " ".join(rounds)})
    text, tale, after = told(game, ["draw"] * 18)
    assert "Round 6: C drew 10. A drew 10. B drew Q." in text
    assert "A and C made 27, so they play a tie-break." in text
    scene = tale.scene(after, None)
    assert printed(scene).startswith("Tie-break: C, then A.\n")
    assert scene.table()[-1].plain.strip() == "Out: B"
    assert not np.array_equal(picture(after, 1), picture(after, 0)), "who is out is shown the game that they lost"


@pytest.mark.parametrize("env_id", IDS)
def test_render_modes(env_id, capsys):
    plain, ansi, pixels, human = envs = [
        gym.make(env_id, render_mode=mode) for mode in (None, "ansi", "rgb_array", "human")
    ]
    for env in envs:
        _, info = env.reset(seed=5)
    first = pixels.render()
    assert (first.shape, first.dtype) == ((480, 768, 3), np.uint8)
    assert ansi.render() == ansi.unwrapped.game.text(0)
    assert "──" in capsys.readouterr().out
    assert human.render() is None

    envs += [pickle.loads(pickle.dumps(human)), copy.deepcopy(human), pickle.loads(pickle.dumps(pixels))]
    for _ in range(3):
        results = [env.step(info["action_mask"].argmax()) for env in envs]
        assert all(np.array_equal(result[0], results[0][0]) and result[1:4] == results[0][1:4] for result in results)
        info = results[0][4]
        if results[0][2]:
            break
    assert "You " in capsys.readouterr().out
    assert not np.array_equal(pixels.render(), first)
    assert plain.unwrapped.render() is None


def test_a_game_without_a_presentation_is_rendered_plainly(monkeypatch, capsys):
    monkeypatch.setattr(games.Entry, "part", lambda entry, name: None)
    gym.make(IDS[0], render_mode="human").reset(seed=0)
    assert "Your hand:" in capsys.readouterr().out
    assert len(np.unique(picture(new_game(IDS[0], 0), 0))) > 10


def test_names_that_shorten_alike_can_be_told_apart():
    assert Look().names(["x" * 20 + "a", "x" * 20 + "b", "y"]) == ["x" * 11 + "… 1", "x" * 11 + "… 2", "y"]


def test_a_miss_in_set_names_the_attribute():
    game = new_game("set", 0, setup={"deck": "1ec 1es 1ft 1et"})
    show, after = show_of(game), game.clone()
    after.play(show.translate(game, "123"))
    (news,) = show.narrate(game, 0, after)
    assert news.sentence.plain == "A missed with 1 2 3. The fill fails: empty, empty, full."


@pytest.fixture
def painted(monkeypatch):
    """The words in the pictures drawn so far."""
    words = []
    monkeypatch.setattr("card_envs._display.canvas.Canvas.text", lambda self, at, text, *_, **__: words.append(text))
    return words


def test_a_picture_of_poker_tells_the_last_moves(painted):
    game = new_game("draw", 0, players=2, setup={"button": 0})
    for move in ("raise 6", "call", "stand"):
        game.play(move)
    picture(game, 0)
    assert {"raise 6", "call", "stood pat"} <= set(painted) and "drew 0" not in painted


def test_a_batch_draws_what_a_single_environment_does():
    batch, single = gym.make_vec(IDS[1], 2, render_mode="rgb_array"), gym.make(IDS[1], render_mode="rgb_array")
    batch.reset(seed=0, options={"button": 2}), single.reset(seed=0, options={"button": 2})
    assert np.array_equal(batch.render()[0], single.render())


def test_the_last_frame_of_a_game_of_27_points_shows_its_ending(painted):
    env = gym.make("CardEnvs/Points27-v0", render_mode="rgb_array")
    env.reset(seed=0, options={"order": [1, 0], "deck": "K K Q Q J J 10 10 9 9 8 8"})
    for _ in range(6):
        env.step(0)
    env.render()
    assert painted.count("63") == 2 and "27 points, game 1, over" in painted
    painted.clear(), env.step(0), env.render()
    assert "27 points, game 2, round 2 of 6" in painted
