"""The opponents of `--level`."""

import pytest

from card_envs import evaluate, new_game
from card_envs._play import levels
from card_envs._story import presentation_of


@pytest.mark.parametrize("name", ["poker", "draw", "27"])
def test_the_levels_are_in_order(name):
    game = new_game(name, 0)

    def won_from(level):
        specs = levels.specs(level, game.ruleset, game.players - 1)
        opponents = [levels.make_opponent(spec, game, 0) for spec in specs]
        return evaluate(game.env_id, "trained", opponents=opponents, episodes=8000, seed=0)

    easy, normal, hard = map(won_from, ["easy", "normal", "hard"])
    assert easy.ci95[0] > 0
    assert easy.mean > normal.mean > hard.mean


def test_a_style_may_have_any_name(monkeypatch):
    game = new_game("27", 0)
    show = presentation_of(game.env_id)
    monkeypatch.setattr(show, "styles", [show.styles[0]._replace(name="Mr. Loose")])
    assert levels.specs("easy", game.ruleset, 1) == ["easy Mr. Loose"]
    assert levels.make_opponent("easy Mr. Loose", game, 0).style.name == "Mr. Loose"
