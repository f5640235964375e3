"""How often the coach marks its own reference, and how well a hint's share of showdowns comes true.

python -m tests.coach.calibration draw [--agent SPEC] [--hands N] [--decisions N] [-o KEY=VALUE]
"""

import itertools
import random
import re
from typing import Annotated

import numpy as np
import typer

from card_envs import make_agent, new_game
from card_envs._play.coach import hint
from card_envs._play.review import review
from card_envs.agents import Seated
from card_envs.cli import arguments, running
from card_envs.engine.bits import count, has
from card_envs.games.poker.state import is_drawing
from tests.coach.shared import played

BINS = 5


def hands(name, spec, **options):
    """With that agent in every seat."""
    agent, chooser = Seated(make_agent(spec, new_game(name, 0, **options), 0)), random.Random(0)
    for seed in itertools.count():
        recorder = played(new_game(name, seed, **options), lambda game: agent.move(game, chooser.getrandbits(64)))
        yield recorder.unsaved[0]._replace(line=seed + 1)


def promised(game):
    return int(re.search(r"win (\d+)% of showdowns", hint(game)["why"][0])[1]) / 100


def promised_and_real(name, spec, decisions, **options):
    """At each betting decision among three or more: the hint's share, and the real cards' if everyone calls."""
    caller, pairs = make_agent("caller", new_game(name, 0, **options), 0), []
    for deal in hands(name, spec, **options):
        for game in (step.before for step in deal.steps()):
            if count(game.state.in_hand) > 2 and not is_drawing(game.state):
                end = game.clone()
                while not end.done:
                    end.play(caller(end.observation(), end.action_mask()))
                winners = int(end.state.pot_winners[0])
                pairs.append((promised(game), has(winners, game.seat) / count(winners)))
        if len(pairs) >= decisions:
            return np.array(pairs).T


def reviewed(name, spec, number, **options):
    return review(list(itertools.islice(hands(name, spec, **options), number)), 0)


def main(
    game: arguments.GameName,
    agent: Annotated[str, typer.Option(help="It plays every seat.")] = "solver",
    hands: Annotated[int, typer.Option(help="For the review.")] = 300,
    decisions: Annotated[int, typer.Option(help="For the share of showdowns, at a table of three or more.")] = 0,
    option: arguments.RuleOptions = None,
):
    options = arguments.parse_options(game, option)
    if decisions:
        said, real = promised_and_real(game, "trained", decisions, **options)
        print("decisions  hint  real")
        for part in range(BINS):
            if (rows := np.minimum(said * BINS, BINS - 1).astype(int) == part).any():
                print(f"{rows.sum():9,}  {100 * said[rows].mean():4.1f}  {100 * real[rows].mean():4.1f}")
    if hands:
        found = reviewed(game, agent, hands, **options).statistics
        marked = (
            f"{found['mistakes']:,} of {found['decisions']:,} decisions ({found['mistakes'] / found['decisions']:.1%})"
        )
        print(f"The review of {hands:,} hands marks {marked}, at {found['rate']:.1f} {found['rate_unit']}")


if __name__ == "__main__":
    app = running.new_app()
    app.command()(main)
    running.run(app, "python -m tests.coach.calibration")
