"""`python -m train.equilibrium GAME FILE`: the table that the bot `equilibrium` plays in Kuhn or Leduc poker."""

import io
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import card_envs
from card_envs import Game, games
from card_envs._util.files import write_atomically
from card_envs.cli import arguments, running
from card_envs.engine.jit import Array
from card_envs.games.one_card.rules import MOST_DEALT, SITUATIONS, pack
from card_envs.games.one_card.ruleset import OneCardPoker

app = running.new_app()

ACCURACY = 2e-5


def table_for(name: str, accuracy: float = ACCURACY) -> Array:
    """The solver's chances at every turn of every deal, averaged over the turns that differ only in suits."""
    ruleset = games.load(name)
    if not isinstance(ruleset, OneCardPoker):
        raise ValueError(f"only Kuhn and Leduc poker have a table, not {ruleset.env_id}")
    sums, seen = np.zeros((SITUATIONS, ruleset.action_count)), set()
    for deck in permutations(range(len(ruleset.card_names)), MOST_DEALT):
        for game in _turns(card_envs.new_game(name, 0, setup={"first": 0, "deck": deck})):
            if (observation := pack(game.observation())) not in seen:
                seen.add(observation)
                card = ruleset.card_names[game.state.cards[game.seat]]
                for move, chance in card_envs.solve(game, accuracy=accuracy).for_hand(card).items():
                    sums[ruleset.situation_of(observation), game.read(move)] += chance
    return (sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _turns(game: Game) -> Iterator[Game]:
    if not game.done:
        yield game
    for action in game.legal_actions():
        after = game.clone()
        after.play(action)
        yield from _turns(after)


@app.command()
def freeze(game: arguments.GameName, file: Annotated[Path, typer.Argument(help="Where to write it.")]) -> None:
    """Solve GAME with CFR, and write its strategy as a NumPy array with a row for each situation."""
    np.save(content := io.BytesIO(), table_for(game))
    write_atomically(file, content.getvalue())


if __name__ == "__main__":
    running.run(app, "python -m train.equilibrium")
