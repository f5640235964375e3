"""The narrower masks that a policy may have."""

import numpy as np
import pytest

import card_envs
from tests.constants import CALL, FOLD, POKER
from tests.playing import fields, spots
from tests.poker.spots import ACES, VARIED_TABLES, deal


def narrowed(name, game):
    return np.flatnonzero(game.ruleset.restrictions[name](game.observation()[None], game.action_mask()[None])).tolist()


def test_what_the_narrower_masks_allow():
    first_draw = deal(POKER, ACES)
    assert fields(first_draw)["advised_discard"].tolist() == [0, 0, 1, 1, 1]
    assert narrowed("sensible", first_draw) == narrowed("sound", first_draw) == [0, 0b10000, 0b11000, 0b11100]
    last_draw = deal(POKER, ACES, moves=["stand, stand, check, check"])
    assert narrowed("sound", last_draw) == [0b11100]
    assert narrowed("sensible", deal(POKER, ACES, moves=["stand, stand, all-in, call"])) == [0b11100]
    optional = deal(POKER, ACES, moves=["stand, stand, check, check, stand, stand"])
    assert narrowed("sensible", optional) == optional.legal_actions()[1:] and narrowed("sound", optional) == [CALL]
    assert FOLD in narrowed("sound", deal(POKER, moves=["stand, stand, bet 5"]))


@pytest.mark.parametrize(("env_id", "options"), VARIED_TABLES)
def test_a_narrower_mask_keeps_some_legal_action(env_id, options):
    observations, masks = spots(env_id, steps=30, games_at_once=256, **options)
    for restrict in card_envs.new_game(env_id).ruleset.restrictions.values():
        before = masks.copy()
        narrow = restrict(observations, masks)
        assert narrow.any(axis=1).all() and (narrow <= masks).all() and np.array_equal(masks, before)
