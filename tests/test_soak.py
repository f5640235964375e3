"""A short soak, with and without bounds checking, and proof that its count of cards and chips can fail."""

import pytest

import card_envs
from card_envs.games import GAMES
from tests import invariants, soak
from tests.programs import run

OUT_OF_BOUNDS = """
import card_envs
game = card_envs.new_game("CardEnvs/Poker-v0")
game.state.seat = 6
try:
    game.play(0)
except IndexError:
    print("bounds are checked")
"""


@pytest.mark.slow
def test_a_short_soak_with_bounds_checking():
    program = f"from tests import soak; soak.main(); {OUT_OF_BOUNDS}"
    numba = {"NUMBA_BOUNDSCHECK": 1, "NUMBA_OPT": 1}  # nearly all of its time goes to compiling
    output = run("-c", program, "--steps", 120_000, "--batch", 32, "--seed", 1, **numba)
    assert "Every check held" in output and "bounds are checked" in output


def test_a_short_soak():
    episodes = soak.soak(250_000, seed=0, size=64)
    assert all(episodes[entry.env_id] > 100 for entry in GAMES)


@pytest.mark.parametrize(
    ("game", "field"),
    [("poker", "stacks"), ("poker", "hands"), ("draw", "deck_top"), ("set", "deck_top"), ("27", "pool")],
)
def test_the_checks_notice_a_chip_or_card_out_of_place(game, field):
    batch = card_envs.AllSeats(game, 4)
    batch.reset(0)
    batch.table._backend.slots["game"][field][2] += 1
    with pytest.raises(AssertionError):
        invariants.of(game).conserved(batch.table._backend.slots["game"], batch.ruleset.options)
