"""The chart of a poker policy."""

import numpy as np
import pytest
from PIL import ImageColor

import card_envs
from card_envs._display.solution import CALL_COLOUR, FOLD_COLOUR
from card_envs.games.poker.chart import move_chances, policy_chart
from tests.constants import CALL, DRAW, FOLD


class Threshold:
    """Folds all below a pair of sevens, and calls three times in four with the rest."""

    def __init__(self, game):
        self.strength = game.ruleset.layout.fields["strength"].start

    def probabilities(self, observations, masks):
        chances = np.zeros(masks.shape)
        chances[:, CALL] = 0.75 * (observations[:, self.strength] > 2377.5 / 7462)
        chances[:, FOLD] = 1 - chances[:, CALL]
        return chances


def test_the_chart_shows_each_classs_chances():
    game = card_envs.new_game(DRAW, 0, players=2, limit="fixed")
    chances = move_chances(Threshold(game), game)
    assert chances["66"] == {"fold": 1, "call": 0, "raise 4": 0}
    assert chances["77"] == chances["quads or better"] == {"fold": 0.25, "call": 0.75, "raise 4": 0}
    bars = np.array(policy_chart(Threshold(game), game))[55:-45]
    folds, calls = ((bars == ImageColor.getrgb(colour)).all(axis=2).sum() for colour in (FOLD_COLOUR, CALL_COLOUR))
    assert calls / (folds + calls) == pytest.approx(np.mean([row["call"] for row in chances.values()]), abs=0.02)


def test_a_deterministic_policy_is_charted_as_it_plays():
    game = card_envs.new_game(DRAW, 0)
    mixed, pure = (
        move_chances(card_envs.make_agent("trained:1", game, deterministic=flag), game) for flag in (False, True)
    )
    assert all(pure[name][max(chances, key=chances.get)] == 1 for name, chances in mixed.items()) and mixed != pure


def test_draws_are_told_apart_by_their_number_of_cards():
    game = card_envs.new_game("poker", 0)
    chances = move_chances(card_envs.make_agent("advisor", game), game)
    assert [chances[name][move] for name, move in [("99", "draw 3"), ("aces up", "draw 1"), ("A flush", "stand")]] == [
        1
    ] * 3


@pytest.mark.parametrize("spec", ["trained", "solver"])
def test_a_spec_will_do(spec):
    game = card_envs.new_game(DRAW, 0, players=2, stacks=4)
    chances = move_chances(spec, game)
    assert chances == move_chances(card_envs.make_agent(spec, game), game) and policy_chart(spec, game).width
    assert chances["AA"]["fold"] < 0.05 and sum(chances["AA"].values()) == pytest.approx(1)


def test_the_chart_says_what_it_needs():
    with pytest.raises(ValueError, match="probabilities"):
        policy_chart(lambda observations, masks: masks.argmax(axis=1), card_envs.new_game(DRAW))
    with pytest.raises(ValueError, match="poker game in progress"):
        policy_chart(card_envs.make_agent("expert", "27"), card_envs.new_game("27"))


def test_the_chart_refuses_an_agent_of_another_game():
    with pytest.raises(ValueError, match="not for poker"):
        policy_chart(card_envs.make_agent("expert", "27"), card_envs.new_game(DRAW))
