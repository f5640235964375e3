"""What the contract covers: every registered id with its defaults, and with the options that change its course.

To add a game to this repository:

1. Put it in a folder under card_envs/games/, with an `__all__` in its __init__.py and a row in `OWN_GAMES`.
2. Add its options below, its invariants to tests/invariants.py, and a record to tests/fixtures.
3. Write docs/<folder>.md. Its tables of the observation and the arguments are checked against the code.
4. Unless its baseline is an equilibrium, add a trained policy to the newest folder of card_envs/pretrained, or to a new
   one if that has been released. tests/test_pretrained.py holds each folder's digest.
5. Run `python -m tests.contract.test_goldens`, read the diff, and run `pytest tests/contract`.
"""

import pytest

import card_envs
from card_envs.games import GAMES
from tests.playing import Player

MAIN_OPTIONS = {
    "poker": [
        {"players": 2, "final_call": "required", "advice": False},
        {"players": 6, "stacks": "random", "episode": "match", "max_hands": 4},
        {"players": 3, "limit": "pot", "episode": "tournament", "level_hands": 2, "max_hands": 5},
    ],
    "draw": [
        {"players": 2},
        {"limit": "fixed", "blinds": [5, 10], "min_bet": "auto"},
        {"players": 3, "stacks": [3, 20, 50], "ante": 1, "episode": "match", "max_hands": 6},
    ],
    "set": [{"attributes": 4}, {"max_steps": 20}, {"max_steps": None, "auto_stop": False}],
    "27": [{"players": 3, "max_games": 2}, {"players": 4, "nearness": 0.5}],
}

every_case = pytest.mark.parametrize(
    ("env_id", "options"),
    [
        pytest.param(entry.env_id, options, id="-".join([entry.name, *(f"{k}={v}" for k, v in options.items())]))
        for entry in GAMES
        for options in [{}, *MAIN_OPTIONS.get(entry.name, [])]
    ],
)


def positions(env_id, options, count):
    """Copies of games with all their seats, before every move and at the end, until there are `count`."""
    found = []
    while len(found) < count:
        game = card_envs.new_game(env_id, len(found), **options)
        player = Player(game, len(found))
        found.append(game.clone())
        while not game.done:
            game.play(player(game.observation(), game.action_mask()))
            found.append(game.clone())
    return found
