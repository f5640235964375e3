"""A seed gives the cards and the observations that it gave in the released versions, from which the digests come."""

import hashlib
import random

import pytest

import card_envs
from card_envs.games.poker.cards import NAMES

TABLES = [
    ("poker", {"players": 6}, None, "ed697487b23a"),
    ("poker", {"players": 6}, {"deck": " ".join(NAMES[::-1])}, "8247d127116c"),
    ("poker", {"players": 5, "episode": "match", "max_hands": 4, "stacks": 9}, {"deck": "2c 9h As"}, "7633446f6958"),
    ("draw", {"players": 3, "episode": "match", "max_hands": 9, "stacks": [3, 30, 8]}, None, "9402e6f534c4"),
]


@pytest.mark.parametrize(("name", "options", "setup", "digest"), TABLES)
def test_through_scripted_decks_reshuffles_resamples_and_bankruptcies(name, options, setup, digest):
    seen = hashlib.sha256()
    for seed in range(12):
        game, chooser = card_envs.new_game(name, seed, setup=setup, **options), random.Random(seed)
        while not game.done:
            if chooser.random() < 0.1:
                game = game.resample(game.seat, seed)
            game.play(chooser.choice(game.legal_actions()))
            for seat in range(game.players):
                seen.update(game.observation(seat).tobytes())
    assert seen.hexdigest()[:12] == digest
