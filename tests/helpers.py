"""What tests of several kinds share."""

import sys
import textwrap
from unittest.mock import patch

import numpy as np
import pytest

from card_envs import cli, games
from card_envs.all_seats import AllSeats
from card_envs.cli import running
from tests.engine.policies import random_policy

IDS = [entry.env_id for entry in games.GAMES]
POKER, DRAW, SET, POINTS = (games.find(name).env_id for name in ("poker", "draw", "set", "27"))
FOLD, CALL, SMALLEST_RAISE = 32, 33, 34


def pick(masks, generator):
    """A random legal action for each mask."""
    return (masks * (1 + generator.random(np.shape(masks)))).argmax(axis=-1)


def spots(env_id=POKER, steps=12, games_at_once=32, **options):
    """Observations and masks from random play."""
    table, generator = AllSeats(env_id, games_at_once, **options), np.random.default_rng(0)
    turns = [table.reset(seed=0)]
    for _ in range(steps - 1):
        turns.append(table.step(pick(turns[-1].masks, generator)))
    return np.concatenate([turn.observations for turn in turns]), np.concatenate([turn.masks for turn in turns])


def write_policy(path):
    """A poker policy with random weights, which samples its moves."""
    random_policy().save(path)


def write_module(folder, name, source):
    """Tests run in one process, so each needs a `name` of its own."""
    (folder / f"{name}.py").write_text(textwrap.dedent(source))


def install_game(folder, *more_entry_points):
    """Make `folder` look like a site-packages in which the example game is installed."""
    (metadata := folder / "ten-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: ten\nVersion: 1.0")
    lines = "[card_envs.games]", "ten = docs.examples.ten.ruleset:Ten", *more_entry_points
    (metadata / "entry_points.txt").write_text("\n".join(lines))


def command(capsys, *arguments, app=None):
    """Run `card-envs`, or another of our commands, in this process. Returns its status, output and errors."""
    with (
        patch.object(sys, "argv", ["command", *map(str, arguments)]),
        patch("warnings.formatwarning"),
        patch("card_envs.engine._cache.on_miss", []),
        patch.object(running, "_say_compiling"),
        pytest.raises(SystemExit) as stopped,
    ):
        running.run(app, "command") if app else cli.main()
    return stopped.value.code, *capsys.readouterr()


def refusal(capsys, *arguments, app=None):
    """The one line with which a command fails."""
    status, output, errors = command(capsys, *arguments, app=app)
    assert (status != 0, output, errors.count("\n")) == (True, "", 1), errors
    return errors
