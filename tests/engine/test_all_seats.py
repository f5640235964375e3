"""`AllSeats`."""

import gymnasium as gym
import numpy as np
import pytest

from card_envs import AllSeats, new_game
from tests.constants import DRAW, IDS, POINTS, POKER
from tests.playing import pick


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        *((env_id, {"max_games": 2} if env_id == POINTS else {}) for env_id in IDS),
        (DRAW, {"players": 3, "stacks": 5, "episode": "match", "max_hands": 4}),
    ],
)
def test_each_row_is_a_game_played_move_by_move(env_id, options):
    seeds, generator = [5, 6, 7], np.random.default_rng(0)
    table = AllSeats(env_id, len(seeds), **options)
    turns, games = table.reset(seeds), [new_game(env_id, seed, **options) for seed in seeds]
    endings = 0
    while endings < 6:
        actions = pick(turns.masks, generator)
        after = table.step(actions)
        for row, game in enumerate(games):
            assert turns.seats[row] == game.seat
            assert (turns.observations[row] == game.observation()).all()  # so the step left these arrays alone
            assert (turns.masks[row] == game.action_mask()).all()
            earlier = game.returns
            game.play(actions[row])
            assert after.rewards[row] == pytest.approx(np.subtract(game.returns, earlier))
            assert (after.terminated[row], after.truncated[row]) == (game.done and not game.truncated, game.truncated)
            if game.done:
                endings += 1
                games[row] = new_game(env_id, table.table.game(row).seed, **options)
                assert games[row].seed != game.seed
        turns = after


def test_bad_input_changes_no_game():
    table = AllSeats(POKER, 2, on_illegal="raise")
    with pytest.raises(gym.error.ResetNeeded):
        table.step([0, 0])
    table.reset(0)
    before = table.table._backend.slots.tobytes()
    for actions in ([0, -1], [0, 39], [0, 1.5], [0], [0, 38]):
        with pytest.raises(ValueError, match="action"):
            table.step(actions)
    with pytest.raises(ValueError, match="button"):
        table.reset(1, {"button": 9})
    assert table.table._backend.slots.tobytes() == before


def test_without_copy_a_step_overwrites_its_arrays():
    table = AllSeats(POKER, 2, copy=False)
    assert table.reset(seed=0).observations is table.step([0, 0]).observations
