"""Hints and a review, on hands as a person plays them: stacks drift, and half of all bets have an odd size."""

import random
import time

import card_envs
from card_envs._play.coach import hint
from card_envs._play.review import review
from card_envs.agents._solver import forget_solutions
from card_envs.game import Game, steps_of
from card_envs.records.deal import Deal
from card_envs.records.writing import Recorder

HANDS, PLAYERS = 100, 4


def hands() -> list[Deal]:
    """Of `trained` in every seat. A new match begins whenever a player is out."""
    recorder, chooser = Recorder({"names": ["trained"] * PLAYERS}), random.Random(0)
    while len(recorder.unsaved) < HANDS:
        game = card_envs.new_game("draw", chooser.getrandbits(32), players=PLAYERS, episode="match")
        agent = card_envs.make_agent("trained", game, game.seed)
        recorder.dealt(game)
        while len(recorder.unsaved) < HANDS and not any(map(game.is_out, range(PLAYERS))):
            (step,) = steps_of(game, _resized(game, agent(game.observation(), game.action_mask()), chooser))
            recorder.moved(*step)
            game = step.after
    return [deal._replace(line=line) for line, deal in enumerate(recorder.unsaved, start=1)]


def _resized(game: Game, action: int, chooser: random.Random) -> str:
    verb, _, size = (move := game.move_text(action)).partition(" ")
    if verb in ("bet", "raise") and chooser.random() < 0.5:
        try:
            game.read(odd := f"{verb} {int(size) + chooser.randint(1, max(int(size) // 3, 1))}")
        except ValueError:
            return move
        return odd
    return move


def solve_seconds() -> float:
    """The second of two, so that no compiling is counted."""
    for _ in range(2):
        forget_solutions()
        start = time.process_time()
        card_envs.solve("draw", stacks=[93, 107]).for_hand("As Ks Qs Js Ts")
    return time.process_time() - start


def hint_seconds(deals: list[Deal]) -> list[float]:
    """At every decision of seat 0."""
    hint(deals[0].start)
    forget_solutions()
    seconds = []
    for game in (step.before for deal in deals for step in deal.steps() if step.before.seat == 0):
        start = time.process_time()
        hint(game)
        seconds.append(time.process_time() - start)
    return seconds


def review_seconds(deals: list[Deal]) -> float:
    """With no solution left from the hints."""
    forget_solutions()
    start = time.process_time()
    review(deals, 0)
    return time.process_time() - start
