"""What the coach's tests share: making records, and reviewing them."""

import json

from card_envs import make_agent, new_game
from card_envs._play.coach import verdict
from card_envs.game import ends_deal, steps_of
from card_envs.records.lines import RECORD, Appender
from card_envs.records.writing import Recorder
from tests.commands import command

SHORT = {"stacks": 12}  # quick to solve


def played(start, choose, agents=None, setup=None, deals=1):
    """A recorder with that many deals, in which `choose(game)` makes every move."""
    seating = {"names": list("ABCDEF"[: start.players])} | ({"agents": agents} if agents else {})
    recorder, game = Recorder(seating), start
    recorder.next_setup = setup or {}
    recorder.dealt(game)
    while len(recorder.unsaved) < deals and not game.done:
        for step in steps_of(game, choose(game)):
            recorder.moved(*step)
            game = step.after
            if ends_deal(step.before, game):
                break
    return recorder


def record(name, moves, setup=None, then=None, seed=0, path="r", agents=None, deals=1, **options):
    """Add deals of `moves`, finished by the agent `then`."""
    start, moves = new_game(name, seed, setup=setup, **options), list(moves)
    agent = then and make_agent(then, start, 0)

    def choose(game):
        return moves.pop(0) if moves else agent(game.observation(), game.action_mask())

    played(start, choose, agents, setup, deals).save(Appender(path, RECORD))


def reviewed(*arguments, path="r"):
    result = command("review", path, "--json", *arguments)
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out)


def judged(game, move, **settings):
    return verdict(game, game.read(move), **settings)


def worth(advice):
    return {option["move"]: option["value"] for option in advice["options"]}
