"""A readable playthrough of each game, so that no change to rules, deals, observations or text goes unnoticed.

After a change that is meant, write them again and read the diff:

    python -m tests.contract.test_goldens
"""

from pathlib import Path

import numpy as np
import pytest

import card_envs
from card_envs._util.files import write_atomically
from card_envs.games import GAMES
from tests.playing import fields

FOLDER = Path(__file__).parent / "goldens"
STRAY_EVERY = 7  # moves; the baseline alone would never make a mistake
MATCH = {"seed": 3, "players": 3, "episode": "match", "max_hands": 3}
# The seeds bring showdowns, wrong claims and a tie-break.
OPTIONS = {"poker": MATCH, "draw": MATCH, "set": {"seed": 5}, "27": {"seed": 17, "players": 3}}


def observed(game):
    """The fields that aren't all zero, each as index=value."""
    for name, values in fields(game).items():
        if entries := [f"{index}={values[index]:.3g}" for index in np.flatnonzero(values)]:
            yield f"  {name}: {' '.join(entries)}"


def playthrough(entry):
    game = card_envs.new_game(entry.env_id, **OPTIONS.get(entry.name, {"seed": 0}))
    baseline = card_envs.make_agent(game.ruleset.baseline, game, seed=0)
    lines, moves = [f"{entry.env_id}, seed {game.seed}, {game.ruleset.options}"], 0
    while not game.done:
        moves += 1
        legal = np.flatnonzero(game.action_mask()).tolist()
        action = baseline(game.observation(), game.action_mask()) if moves % STRAY_EVERY else legal[moves % len(legal)]
        lines += ["", game.text(), "Observation:", *observed(game), f"Legal: {' '.join(map(str, legal))}"]
        lines.append(f">>> seat {game.seat} plays {action}: {game.move_text(action)}")
        game.play(action)
    return "\n".join([*lines, "", game.text(0), f"Returns: {[round(paid, 6) for paid in game.returns]}", ""])


@pytest.mark.parametrize("entry", GAMES, ids=lambda entry: entry.name)
def test_the_playthrough_is_unchanged(entry):
    golden = (FOLDER / f"{entry.name}.txt").read_text()
    assert playthrough(entry) == golden, "if this change is meant, run: python -m tests.contract.test_goldens"


if __name__ == "__main__":
    for entry in GAMES:
        write_atomically(FOLDER / f"{entry.name}.txt", playthrough(entry).encode())
