"""Whatever is typed or passed in gives a result, or a ValueError of one printable line."""

import contextlib
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import card_envs
from card_envs import games
from card_envs.cli import arguments
from card_envs.games.poker import advise, evaluate_hand
from tests.constants import NAMES
from tests.playing import played_short_of_the_end

EVERY_GAME = pytest.mark.parametrize("name", NAMES)

# Random text seldom gets past a parser's first check, so it is mixed with real words and near misses.
WORDS = [
    *"fold check call bet raise to all-in all in discard stand pat claim deal stop draw pick".split(),  # noqa: SIM905
    *"As kh 10d T♣ 2♠\ufe0f A K 10 1 1ec 2fs 3st 1ecr 0 4 27 -1 1.5 1e3 ² ٣ Ａｓ İ ß nan inf true none".split(),  # noqa: SIM905
    *("9" * 30, "9" * 4400, ",", ";", "[", "]", "(", "'", "=", "\0", "\n", "\x1b[2J", "\u2028", "\udc80"),
]
TEXT = st.builds(
    str.join, st.sampled_from([" ", " ", "", ","]), st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6)
)
ODD_VALUES = [10**400, 2**63, np.int8(3), np.float32(2), np.True_, np.array(2), np.array([1, 2]), np.eye(2), b"As", {1}]
SCALARS = st.one_of(
    st.integers(-1, 7),
    st.sampled_from(["random", "auto", "match", "required", None, True, False]),
    st.sampled_from(ODD_VALUES),
    st.integers() | st.floats() | TEXT,
)
VALUES = SCALARS | st.lists(SCALARS, max_size=4) | st.dictionaries(st.text(max_size=2), SCALARS, max_size=1)


@contextlib.contextmanager
def result_or_clear_error():
    try:
        yield
    except ValueError as error:
        assert type(error) is ValueError and str(error).isprintable() and 0 < len(str(error)) < 400
        # The message must be ours: Python's and NumPy's own don't say which input was wrong.
        assert not any(sign in str(error) for sign in ("invalid literal", "truth value", "Exceeds", "null byte"))


def play_a_little(game):
    for _ in range(6):
        if not game.done:
            game.play(np.flatnonzero(game.action_mask())[-1])
        assert np.isfinite(game.observation()).all() and game.text()


@given(hand=VALUES, dead=VALUES)
def test_cards(hand, dead):
    with result_or_clear_error():
        assert 1 <= evaluate_hand(hand).strength <= 7462
    with result_or_clear_error():
        assert len(advise("Ah Qs Jd 7h 5c", dead=dead)) == 32


@settings(max_examples=50)
@given(value=VALUES, seed=VALUES)
def test_the_other_arguments_of_advise(value, seed):
    for named in ({"value": value}, {"seed": seed}):
        with result_or_clear_error():
            assert len(advise("Ah Qs Jd 7h 5c", 1, **named)) == 32


@EVERY_GAME
@given(moves=st.lists(TEXT | SCALARS, max_size=6), turns=st.integers(0, 5))
def test_moves(name, moves, turns):
    def choose(game):
        return game.action_mask().argmax() if name != "draw" else game.action_mask()[:34].nonzero()[0][-1]

    game = played_short_of_the_end(card_envs.new_game(name, 0), turns, choose)
    for move in moves:
        before = pickle.dumps(game)
        with result_or_clear_error():
            game.play(move)
            before = pickle.dumps(game)
        assert pickle.dumps(game) == before
    play_a_little(game)


@EVERY_GAME
@given(data=st.data())
def test_options_and_setups(name, data):
    ruleset = games.load(name)
    for keys, as_arguments in [(ruleset.defaults, dict), (ruleset.setup_keys, lambda setup: {"setup": setup})]:
        given_values = data.draw(st.dictionaries(st.sampled_from([*keys, "\n"]), VALUES, min_size=1, max_size=2))
        game = None
        with result_or_clear_error():
            game = card_envs.new_game(name, 0, **as_arguments(given_values))
        if game:
            assert json.loads(json.dumps(game.ruleset.options, allow_nan=False)) == game.ruleset.options
            play_a_little(game)


@EVERY_GAME
@settings(max_examples=50)
@given(data=st.data())
def test_options_on_the_command_line(name, data):
    key = data.draw(st.sampled_from(list(games.load(name).defaults)))
    for pair in (data.draw(TEXT), f"{key}={data.draw(TEXT)}"):
        with result_or_clear_error():
            games.load(name, **arguments.parse_options(name, [pair]))


# A spec may import a module or open a path. So each starts with a bot's name or with one that nothing has.
SPECS = st.builds(
    "{}{}".format,
    st.sampled_from(
        ["advisor:1", "advisor:0", "advisor:-", "random ", "no_such_agent_", "no_such_agent_:", "no_such_agent_/"]
    ),
    TEXT | st.sampled_from([".safetensors", ".zip", ":make", ".a:make", "x" * 300]),
)


@settings(max_examples=200)
@given(spec=SPECS | st.sampled_from(["", " ", ":", "advisor:", None, 3, [], b"random"]))
def test_agent_specs(spec):
    game = card_envs.new_game("poker", 0)
    with result_or_clear_error():
        assert callable(card_envs.make_agent(spec, game))
