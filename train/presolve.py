"""`python -m train.presolve`: the first solves that ship, with larger trees than a player would wait for.

Run it again whenever the solver's classes change. It takes about six minutes on one core.
"""

import sys
from dataclasses import replace
from math import inf
from typing import Any

from card_envs import new_game
from card_envs.agents._solver import resolver_of
from card_envs.games.poker.abstraction import SOLUTIONS, Abstraction
from card_envs.games.poker.abstraction.menus import FIRST_ROUND, NARROW, Sizes, Solve
from card_envs.games.poker.cards import HAND_SIZE
from card_envs.solving import solution
from card_envs.solving.abstraction import Budget
from card_envs.solving.tree import Position

FIRST: Sizes = [0.5, 1, 2, inf], [0.5, 1, inf], [0.4, 1, inf], [inf]
LAST: Sizes = [0.25, 0.5, 1, 2, inf], [0.6, 1.5, inf], [inf]
FINE_LAST: Sizes = [0.33, 0.66, 1, 1.5, 3, inf], [0.4, 0.8, 1.6, inf], [inf]
ONE_DRAW = Solve(FIRST, LAST, HAND_SIZE, Budget(0.0005, 250_000_000))
TABLES: list[tuple[str, dict[str, Any], Solve]] = [
    ("draw", {}, Solve(FIRST, FINE_LAST, HAND_SIZE - 1, Budget(0.0005, 1_000_000_000))),
    ("draw", {"stacks": 400}, ONE_DRAW._replace(budget=Budget(0.0005, 500_000_000))),
    ("draw", {"limit": "fixed"}, ONE_DRAW._replace(budget=Budget(0.0001, 350_000_000))),
    ("poker", {"final_call": "required"}, Solve(FIRST_ROUND, NARROW, 4, Budget(0.001, 500_000_000, further_streets=1))),
]


class Thorough(Abstraction):
    solve: Solve

    def solve_at(self, position: Position) -> Solve:
        return self.solve

    def shipped(self, opening: Position) -> None:
        return None


def main() -> None:
    solutions = {}
    for game, options, solve in TABLES:
        deal = new_game(game, 0, players=2, **options)
        abstraction = Thorough(deal.ruleset)
        abstraction.solve, opening = solve, abstraction.opening(deal)
        solved = replace(resolver_of(deal.ruleset), abstraction=abstraction).standing(opening, 0).solution
        solutions[str(abstraction.key(opening))] = solved
        gap = (solved.values[:, 0] * solved.ranges).sum() / 2
        print(f"{game} {options}: exploitability {gap:.4f} within its tree", file=sys.stderr)
    solution.save(SOLUTIONS, solutions)


if __name__ == "__main__":
    main()
