"""What people type, as each game's presentation reads it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from card_envs import new_game
from tests.console.shared import show_of
from tests.constants import CALL, NAMES, POKER
from tests.playing import played_short_of_the_end
from tests.poker.spots import deal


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
    game = deal(POKER, "As Kd 9c 7h 2d", moves=before)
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
def test_a_poker_key_that_does_not_fit_is_refused(before, typed):
    game = deal(POKER, "As Kd 9c 7h 2d", moves=before)
    with pytest.raises(ValueError, match=r"\w"):
        game.read(show_of(game).translate(game, typed))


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
    def choose(game):
        return CALL if name in ("poker", "draw") and game.action_mask()[CALL] else game.action_mask().argmax()

    game = played_short_of_the_end(new_game(name, 1), moves, choose)
    try:
        game.play(show_of(game).translate(game, typed))
    except ValueError as error:
        assert type(error) is ValueError
        assert re.fullmatch(r"[^\n]{5,300}", str(error))


@pytest.mark.parametrize(
    ("options", "keys", "actions", "prompt"),
    [
        ({"stacks": [100, 5]}, "raise to 4, all-in", "raise to 4, all-in", "raise 4, all-in"),
        ({"stacks": [100, 4]}, "all-in", "all-in", "all-in"),
        ({"stacks": [100, 10]}, "raise to 4-9, all-in", "raise to 4 or 6, all-in", "from 4 to 9), all-in"),
        ({"stacks": [100, 5], "limit": "pot"}, "raise to 4-5", "raise to 4 or 6", "from 4 to 5)"),
        ({"stacks": 100}, "raise to 4-100, all-in", "raise to 4, 6 or 10, all-in", "from 4 to 100), all-in"),
    ],
)
def test_raises_that_come_to_the_same_are_offered_once(options, keys, actions, prompt):
    game = new_game("draw", 0, players=2, setup={"button": 0}, **options)
    for offered, expected in (show_of(game).keys(game), keys), (show_of(game).action_keys(game), actions):
        assert ", ".join(meaning for _, meaning in offered) == f"call 1, {expected}, fold"
    assert game.prompt().replace("\n  ", ", ").endswith(prompt) and game.prompt().count("raise") <= 1
