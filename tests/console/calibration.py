"""How good the poker hints and reviews are, on hands that `trained` plays in every seat.

python -m tests.console.calibration draw [--decisions N] [--hands N] [-o KEY=VALUE]
"""

import itertools
import re
import time
from typing import Annotated

import numpy as np
import typer

from card_envs import make_agent, new_game
from card_envs.cli import arguments, running
from card_envs.engine.bits import count, has
from card_envs.game import steps_of
from card_envs.games.poker.ranges.belief import chance_of_best_hand
from card_envs.games.poker.state import is_drawing
from card_envs.records.review import review
from card_envs.records.writing import Recorder
from tests.constants import FOLD

ENOUGH, TOLERANCE = 2500, 0.03


def holds_trips(text):
    return bool(re.search(r"Your hand: .*\(three ", text))


def played_hands(name, spec, folds_trips=False, **options):
    """For each hand, the agent and its steps."""
    agent = make_agent(spec, new_game(name, 0, **options), 0)
    for seed in itertools.count():
        game, steps = new_game(name, seed, **options), []
        while not game.done:
            move = agent(game.observation(), game.action_mask())
            if folds_trips and game.seat == 0 and game.action_mask()[FOLD] and holds_trips(game.text(0)):
                move = FOLD
            steps += steps_of(game, move)
            game = steps[-1].after
        yield agent, steps


def promised_and_real(name, spec, decisions, **options):
    """At each betting decision: the hint's chance, and how the real cards end if everyone calls."""
    caller, pairs = make_agent("caller", new_game(name, 0, **options), 0), []
    for agent, steps in played_hands(name, spec, **options):
        for game in (step.before for step in steps if not is_drawing(step.before.state)):
            end = game.clone()
            while not end.done:
                end.play(caller(end.observation(), end.action_mask()))
            winners = int(end.state.pot_winners[0])
            pairs.append((chance_of_best_hand(game, agent, len(pairs)), has(winners, game.seat) / count(winners)))
        if len(pairs) >= decisions:
            return np.array(pairs).T


def reviewed(name, spec, number, folds_trips=False, **options):
    recorder = Recorder({"names": [spec] * new_game(name, 0, **options).players})
    for _, steps in itertools.islice(played_hands(name, spec, folds_trips, **options), number):
        recorder.dealt(steps[0].before)
        for step in steps:
            recorder.moved(*step)
    return review([deal._replace(line=line) for line, deal in enumerate(recorder.unsaved, start=1)], 0)


def main(
    game: arguments.GameName,
    decisions: Annotated[int, typer.Option(help="For the hints.")] = 40_000,
    hands: Annotated[int, typer.Option(help="For the review.")] = 300,
    option: arguments.RuleOptions = None,
):
    options, misses = arguments.parse_options(game, option), 0
    if decisions:
        promised, real = promised_and_real(game, "trained", decisions, **options)
        print("tenth  decisions  hint  real")
        for tenth in range(10):
            if (rows := np.minimum(promised * 10, 9).astype(int) == tenth).any():
                said, came = promised[rows].mean(), real[rows].mean()
                misses += rows.sum() >= ENOUGH and abs(said - came) > TOLERANCE
                print(f"{tenth:5}  {rows.sum():9,}  {100 * said:4.1f}  {100 * came:4.1f}")
        print(f"Tenths of {ENOUGH:,} decisions or more that are off by over {100 * TOLERANCE:g} points: {misses}")
    if hands:
        started = time.process_time()
        found = reviewed(game, "trained", hands, **options).statistics
        print(
            f"The review of {hands:,} hands marks {found['mistakes']:,} of {found['decisions']:,} decisions, "
            f"at {found['cost'] / hands:.2f} chips a hand, in {time.process_time() - started:.0f} s"
        )
        print("The first mistakes in 100 hands, if it folds every three of a kind:")
        for mistake in reviewed(game, "trained", 100, folds_trips=True, **options).mistakes[:3]:
            print(f"  {mistake.situation}: {mistake.played}; {mistake.best} wins {mistake.loss:.1f} more")
    return int(misses > 0)


if __name__ == "__main__":
    app = running.new_app()
    app.command()(main)
    running.run(app, "python -m tests.console.calibration")
