"""Any agent as something that answers for whole ranges."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from card_envs import checks
from card_envs.agents._kinds import strategy_of
from card_envs.agents._solver import Solver, resolver_of
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game, imagined
from card_envs.solving.analysis import Equilibrium
from card_envs.solving.asking import Asker, ByProbabilities, HandByHand, Turns
from card_envs.solving.tree import CHANCE, MOST_MOVES, NONE

MOST_OTHER_MOVES = MOST_MOVES - 8  # in a turn, outside the action space; the least likely of any more are left out


def can_be_asked(agent: Any) -> bool:
    return hasattr(agent, "probabilities") or hasattr(agent, "strategy")


def asker_for(agent: Any, ruleset: Ruleset) -> Asker:
    resolver = resolver_of(ruleset)
    if type(agent) is Solver:
        return Equilibrium(resolver)
    if not can_be_asked(agent):
        raise ValueError(f"the agent {checks.brief(agent)} has neither `probabilities` nor `strategy` to ask for")
    if isinstance(made_for := getattr(agent, "ruleset", None), Ruleset) and made_for.layout is ruleset.layout:
        for name, value in ruleset.changes_to(made_for.options):
            raise ValueError(f"this agent was made for {name}={value}: make it for this table, or give its spec")
    return (ByProbabilities if hasattr(agent, "probabilities") else ByStrategy)(resolver.abstraction, agent)


def moves_of(agent: Any, game: Game) -> dict[int, float]:
    """An agent's `strategy`, by the engine's moves. `game` is resampled already."""
    chances, unseen = defaultdict[int, float](float), game.clone()
    try:
        for move, chance in strategy_of(agent, game).items():
            if chance:
                chances[_read(unseen, move)] += chance
    except ValueError as error:
        line = ", ".join(words for _, words in unseen.history())
        raise ValueError(f"{error}, after {line!r}" if line else f"{error}, at the start of the hand") from error
    return chances


def _read(game: Game, move: Any) -> int:
    try:
        return game.read(move)[0]
    except ValueError as error:
        raise ValueError(f"the agent's strategy names the illegal move {checks.brief(move)} ({error})") from None


class ByStrategy(HandByHand):
    """The slow way: a game is made up for each hand, history and all."""

    def ask(self, turns: Turns, picks: Array, hands: Array) -> tuple[Array, Array]:
        ruleset, actions = self.abstraction.ruleset, self.abstraction.ruleset.action_count
        states, *_ = self.abstraction.holding(turns.states.take(picks), np.arange(len(picks)), hands)
        chances = np.zeros((len(picks), actions + MOST_OTHER_MOVES), np.float32)
        columns = np.full((len(turns.states), chances.shape[1]), NONE, np.int32)
        for turn in range(len(columns)):
            rows, line = np.flatnonzero(picks == turn), self.abstraction.told(turns.position(turn))
            line = [(seat, words) for seat, words in line if seat != CHANCE]
            answers = [moves_of(self.agent, imagined(ruleset, states[row], line, int(row))) for row in rows]
            made = sum(map(Counter, answers), Counter())
            others = [move for move, _ in made.most_common() if move >= actions][:MOST_OTHER_MOVES]
            places = {move: move for move in made if move < actions} | dict(
                zip(others, range(actions, 2**31), strict=False)
            )
            for move, place in places.items():
                columns[turn, place], chances[rows, place] = move, [answer.get(move, 0) for answer in answers]
        return chances, columns
