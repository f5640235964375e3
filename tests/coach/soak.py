"""Check that hints and reviews agree, in every game and under random options: `python -m tests.coach.soak`."""

import argparse
import itertools
import json
import random
import time
from collections import Counter

from card_envs import make_agent, new_game
from card_envs._play import levels
from card_envs._play.coach import hint, verdict
from card_envs._play.judge import judge_of
from card_envs._play.review import review
from card_envs.agents import Seated
from card_envs.games import GAMES
from tests import invariants
from tests.coach.shared import played
from tests.constants import DRAW, POKER

COSTS = {POKER: 2, DRAW: 2}  # these get fewer decisions, as they take most of the time
MOST_ADVISED = 8  # decisions in a deal; the baseline makes the rest


def any_move(game, chooser):
    """Legal, and now and then a bet of a size that is not on the menu."""
    verb, _, size = (move := game.move_text(chooser.choice(game.legal_actions()))).partition(" ")
    if verb in ("bet", "raise") and size.isdigit():
        try:
            game.read(odd := f"{verb} {int(size) + chooser.randint(0, int(size))}")
        except ValueError:
            return move
        return odd
    return move


def check_verdict(game, chooser, specs):
    """On any move: it is plain data, keeps to its own rule, and is the same whatever the hidden cards are."""
    coach, play, after = judge_of(game).coach, [], game.clone()
    while not play or coach.is_mid_play(after):
        play += after.read(move := any_move(after, chooser))
        after.play(move)
    found = verdict(game, play, specs=specs)
    assert found == verdict(game.resample(game.seat, chooser.getrandbits(64)), play, specs=specs), "a card leaked"
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    options = {option["move"]: option for option in found["options"]}
    assert options[found["played"]]["chance"] == found["chance"]
    assert 0.9 < sum(option["chance"] for option in options.values()) < 1.001
    if found["mistake"]:
        assert found["chance"] < 0.1 and found["loss"] >= coach.least_mistake(game)
        assert found["loss"] > 3 * found["standard_error"]
        assert options[found["best"]]["chance"] >= min(0.1, max(option["chance"] for option in options.values()))


def check_deal(env_id, options, chooser):
    """Seat 0 follows the hints, and is then reviewed. Returns the number of its decisions."""
    start = new_game(env_id, chooser.getrandbits(32), **options)
    ruleset, against = start.ruleset, chooser.choice(["reference", "seated"][: min(start.players, 2)])
    specs = ["human", *chooser.choices([*levels.styles(ruleset), *ruleset.bots, "random"], k=start.players - 1)]
    agents = [Seated(levels.make_opponent(spec, start, chooser.getrandbits(32))) for spec in specs[1:]]
    baseline, advised = make_agent(ruleset.baseline, start, 0), set()

    def choose(game):
        if game.seat:
            return any_move(game, chooser) if chooser.random() < 0.15 else agents[game.seat - 1].move(game, 0)
        if len(advised) >= MOST_ADVISED or judge_of(game).coach.is_mid_play(game):
            return baseline(game.observation(), game.action_mask())
        advice = hint(game, specs)
        assert advice == hint(game.resample(0, chooser.getrandbits(64)), specs), "a card leaked into a hint"
        check_verdict(game, chooser, specs if against == "seated" else ())
        if against == "reference" or advice["table"]:
            advised.add(len(game.history()) + 1)
        return ((against == "seated" and advice["table"]) or advice)["options"][0]["play"]

    deals = list(played(start, choose, specs).unsaved)
    if advised:
        seed = chooser.getrandbits(32) if against == "reference" else 0
        marked = [each for each in review(deals, 0, seed, against=against).mistakes if each.move in advised]
        assert not marked, f"a review against the {against} marks the hint's own advice: {marked}"
    return len(advised)


def soak(decisions, seed, report=lambda line: None):
    """Returns the number of decisions that were checked, for each game."""
    counts = Counter()
    for number in itertools.count():
        if counts.total() >= decisions:
            return counts
        chooser = random.Random(f"{seed} {number}")
        env_id = min((entry.env_id for entry in GAMES), key=lambda env_id: counts[env_id] * COSTS.get(env_id, 1))
        options = invariants.of(env_id).options(chooser)
        try:
            counts[env_id] += check_deal(env_id, options, chooser)
        except Exception as error:
            error.add_note(f"in deal {number} of seed {seed}: {env_id}, {options}")
            raise
        if (number + 1) % 100 == 0:
            report(f"{number + 1:,} deals, {counts.total():,} decisions")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.coach.soak", description=__doc__)
    parser.add_argument("--decisions", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not __debug__:
        parser.error("the checks are assertions, so run without -O")
    started = time.monotonic()
    for env_id, count in soak(arguments.decisions, arguments.seed, lambda line: print(line, flush=True)).items():
        print(f"{env_id}: {count:,} decisions")
    print(f"Every check held, in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
