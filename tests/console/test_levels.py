"""The opponents of `--level`."""

import pytest

from card_envs import evaluate, new_game
from card_envs._ui.console import levels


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
