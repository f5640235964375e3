"""Play every game under random options, checking the invariants at every step: `python -m tests.soak`.

With NUMBA_BOUNDSCHECK=1 in the environment, the compiled code checks every index too.
"""

import argparse
import itertools
import random
import time
from collections import Counter

import gymnasium as gym
import numpy as np

import card_envs
from card_envs.games import GAMES
from tests import invariants
from tests.playing import Player, Twin, recall

STEPS_PER_ROUND = 120
STEPS_WITH_HISTORY = 20


def check(table, observations, masks, chooser):
    rules, options = invariants.of(table.ruleset.env_id), table.ruleset.options
    rules.conserved(table._backend.slots["game"], options)
    invariants.check_nothing_leaks(table, chooser.randrange(table.ruleset.players))
    assert observations.min() >= 0 and observations.max() <= 1, "an observation left its space"
    assert masks.any(axis=1).all(), "a game has no legal action"
    assert table._backend.slots["steps"].max() <= rules.longest(options), "a game doesn't end"


def make_player(env, chooser):
    return Player(env, chooser.getrandbits(32), any_bot(env.ruleset, chooser), chooser.choice([0.1, 0.5, 1]))


def any_bot(ruleset, chooser):
    """Any bot but the baseline is given the least effort, which keeps a search quick."""
    quick = [f"{name}:1" if name in ruleset.bots_with_effort else name for name in ruleset.bots]
    return chooser.choice(["random", ruleset.baseline, *quick])


def play_every_seat(env_id, options, size, chooser):
    """Returns the number of episodes that ended."""
    batch = card_envs.AllSeats(env_id, size, on_illegal="raise", **options)
    player, turns, ended = make_player(batch, chooser), batch.reset(chooser.getrandbits(64)), 0
    for step in range(STEPS_PER_ROUND):
        if step == 5:  # nothing of an unfinished episode may linger
            turns = batch.reset()
        turns = batch.step(player(turns.observations, turns.masks))
        check(batch.table, turns.observations, turns.masks, chooser)
        ended += int((turns.terminated | turns.truncated).sum())
    return ended


def play_against_bots(env_id, options, size, chooser):
    """Here an ended game lies still for a step, so final states are checked too."""
    ruleset = card_envs.new_game(env_id, **options).ruleset
    opponents = [any_bot(ruleset, chooser) for _ in range(ruleset.players - 1)]
    envs = gym.make_vec(env_id, size, opponents=opponents, on_illegal="raise", **options)
    player, (observations, info) = make_player(envs, chooser), envs.reset(seed=chooser.getrandbits(64))
    totals, ended = np.zeros(size), 0
    for _ in range(STEPS_PER_ROUND):
        observations, rewards, terminated, truncated, info = envs.step(player(observations, info["action_mask"]))
        check(envs.table, observations, info["action_mask"], chooser)
        over = terminated | truncated
        totals += rewards
        assert np.allclose(totals[over], envs.table.state("returns")[over, 0]), "a reward went missing"
        totals[over] = 0
        ended += int(over.sum())
    return ended


def follow_one_game(env_id, options, chooser):
    """A single environment's journal must tell what a game that makes the same moves remembers."""
    env = gym.make(env_id, **options).unwrapped
    env.table.watch(twin := Twin())
    player, (observation, info) = make_player(env, chooser), env.reset(seed=chooser.getrandbits(64))
    for _ in range(STEPS_WITH_HISTORY):
        observation, _, terminated, truncated, info = env.step(player(observation[None], info["action_mask"][None])[0])
        seat = chooser.randrange(env.ruleset.players)
        imagined = env.game.resample(seat, chooser.getrandbits(64))
        assert recall(imagined, seat) == recall(twin.game, seat), "a history is wrong, or leaks"
        if terminated or truncated:
            observation, info = env.reset()


def soak(steps, seed, size, report=lambda line: None):
    """Returns the number of episodes that ended, for each game."""
    rounds, episodes = -(-steps // (size * STEPS_PER_ROUND)), Counter()
    plans = itertools.cycle(itertools.product([play_every_seat, play_against_bots], GAMES))
    for number, (play, entry) in zip(range(rounds), plans, strict=False):
        chooser = random.Random(f"{seed} {number}")
        options = invariants.of(entry.env_id).options(chooser)
        try:
            episodes[entry.env_id] += play(entry.env_id, options, size, chooser)
            follow_one_game(entry.env_id, options, chooser)
        except Exception as error:
            error.add_note(f"in round {number} of seed {seed}: {play.__name__}, {entry.env_id}, {options}")
            raise
        if (number + 1) % 80 == 0 or number + 1 == rounds:
            report(f"{(number + 1) * size * STEPS_PER_ROUND:,} steps, {episodes.total():,} episodes")
    return episodes


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000_000, help="rounded up to whole rounds of one batch")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batch", type=int, default=1024, help="games that share one choice of options")
    arguments = parser.parse_args()
    if not __debug__:
        parser.error("the checks are assertions, so run without -O")
    if arguments.steps < 1 or arguments.batch < 1:
        parser.error("--steps and --batch must be at least 1")
    started = time.monotonic()
    episodes = soak(arguments.steps, arguments.seed, arguments.batch, lambda line: print(line, flush=True))
    for env_id, count in episodes.items():
        print(f"{env_id}: {count:,} episodes")
    print(f"Every check held, in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
