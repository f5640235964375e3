"""A review never marks a hint's advice, and neither depends on hidden cards. `make soak` runs the same at length."""

import random

import pytest

from card_envs._play import judge
from card_envs.games import GAMES
from tests import invariants
from tests.coach import soak

DECISIONS = 6


@pytest.mark.parametrize("env_id", [entry.env_id for entry in GAMES])
def test_hints_and_reviews_agree(env_id):
    chooser, checked = random.Random(env_id), 0
    while checked < DECISIONS:
        options = invariants.of(env_id).options(chooser)
        quick = {"stacks": chooser.randint(4, 14), "ante": 1, "min_bet": 2, "blinds": chooser.choice([None, [1, 2]])}
        checked += soak.check_deal(env_id, options | (quick if "stacks" in options else {}), chooser)


def test_the_check_notices_a_judge_that_peeks(monkeypatch):
    honest = judge.Study.__init__

    def peeking(study, game, seed=0, habits=()):
        honest(study, game, seed + int(game.state.hands[1]), habits)

    monkeypatch.setattr(judge.Study, "__init__", peeking)
    with pytest.raises(AssertionError, match="leaked"):
        soak.check_deal("poker", {"players": 4}, random.Random(0))
