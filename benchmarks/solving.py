"""The solver's workloads."""

import time
from typing import Any

import pyspiel

import card_envs
from benchmarks.timing import Workload
from card_envs.agents._solver import Solver, forget_solutions, resolver_of
from card_envs.solving.cfr import Cfr

LEDUC_ACCURACY = 0.001
PEERS_CHECK = 10  # iterations between OpenSpiel's measurements, which aren't timed
TOURNAMENT_DECISIONS = 300
HANDS = 2000


def _new_cfr(game: str, **options: Any) -> Cfr:
    deal = card_envs.new_game(game, 0, **options)
    abstraction = resolver_of(deal.ruleset).abstraction
    opening, model = abstraction.opening(deal), abstraction.model
    return Cfr(opening.new_tree().grow(abstraction.menu(opening, None)).nodes, model, {0: model.dealt, 1: model.dealt})


def leduc() -> Workload:
    """With building the tree, and with the checks that tell when to stop."""

    def work() -> int:
        return int(_new_cfr("leduc").solve(LEDUC_ACCURACY, 10_000) <= LEDUC_ACCURACY)

    return work


def open_spiel_leduc() -> Workload:
    game = pyspiel.load_game("leduc_poker")
    solver, iterations = pyspiel.CFRPlusSolver(game), 0
    while not iterations or pyspiel.exploitability(game, solver.average_policy()) > LEDUC_ACCURACY:
        for _ in range(PEERS_CHECK):
            solver.evaluate_and_update_policy()
        iterations += PEERS_CHECK

    def work() -> int:
        again = pyspiel.CFRPlusSolver(game)
        for _ in range(iterations):
            again.evaluate_and_update_policy()
        return 1

    return work


def class_updates() -> Workload:
    """One is a class's regret for one move in one iteration, whether or not the rival's range gets there."""
    cfr = _new_cfr("draw", players=2)
    cfr.iterate(200)

    def work() -> int:
        cfr.iterate(10)
        return 10 * cfr.regrets.size

    return work


def hands_at_fixed_stakes() -> Workload:
    """Against `trained`, in deals that it has met, so that it looks its solutions up."""

    def work() -> int:
        return card_envs.evaluate("draw", "solver", opponents="trained", players=2, episodes=HANDS, seed=0).episodes

    return work


def decision_seconds(game: str, decisions: int = TOURNAMENT_DECISIONS, **options: Any) -> list[float]:
    """Of `solver` in heads-up tournaments against `trained`, from an empty cache of solutions."""
    seconds: list[float] = []

    class Timed(Solver):
        def strategy(self, game: card_envs.Game) -> dict[Any, float]:
            start = time.perf_counter()
            chances = super().strategy(game)
            seconds.append(time.perf_counter() - start)
            return chances

    card_envs.evaluate(game, "solver", players=2, stacks=4, episodes=40, seed=0, **options)  # which compiles
    forget_solutions()
    table: dict[str, Any] = {"players": 2, "episode": "tournament", **options}
    while len(seconds) < decisions:
        card_envs.evaluate(game, Timed(), opponents="trained", episodes=2, seed=len(seconds), **table)
    return seconds
