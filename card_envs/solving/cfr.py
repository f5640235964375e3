"""Discounted counterfactual regret minimisation (Brown and Sandholm 2019) for two seats, with alternating updates."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from card_envs.engine.jit import Array, Record, kernel, rule
from card_envs.engine.lanes import LANES, if_above, load, splat, store, zeros
from card_envs.solving import passes
from card_envs.solving.model import Model
from card_envs.solving.passes import BEST, JOB, LEARN, LEAST_WEIGHT, Memory, weight_in
from card_envs.solving.tree import END, NONE, ROOT_SLOT

ALPHA, NEGATIVE_DISCOUNT, GAMMA = 1.75, 0.25, 4
FIRST_CHECK, CHECK_GROWTH = 40, 1.3
CHECK_COST = 1500  # in nodes times iterations, so that checks don't take most of a small solve's time
# This share of the rival's range has to enter a gadget. Otherwise any answer that deters a blunder would do for it.
# More makes the answers exploit that range, at a price: 3% doubles the exploitability of a last round.
FORCED_IN = 0.002
LEAST_PLAYED = 0.05  # a gadget that hardly any hand enters is solved as well as if this share did

# The rows of a gadget's table.
PRIOR, ALTERNATIVE, REGRET_IN, REGRET_OUT, ENTERED = range(5)


class Gadget(NamedTuple):
    """Makes a re-solve safe (Burch, Johanson and Bowling 2014): each of the rival's classes may stay out."""

    rival: int
    alternatives: Array
    """The counterfactual values that its classes get by staying out."""


@rule
def enter(gadget: Array, job: Record, held: Array) -> None:
    for at in range(0, len(held), LANES):
        going, staying = weight_in(gadget[REGRET_IN], at, job.floor), weight_in(gadget[REGRET_OUT], at, job.floor)
        share = splat(FORCED_IN) + splat(1 - FORCED_IN) * going / (going + staying)
        store(held, at, load(gadget[PRIOR], at) * share)
        store(gadget[ENTERED], at, load(gadget[ENTERED], at) + splat(job.weight) * share)


@rule
def regret_entering(gadget: Array, job: Record, values: Array) -> None:
    for at in range(0, len(values), LANES):
        going, staying = weight_in(gadget[REGRET_IN], at, job.floor), weight_in(gadget[REGRET_OUT], at, job.floor)
        gain = (load(values, at) - load(gadget[ALTERNATIVE], at)) / (going + staying)
        for row, added in ((REGRET_IN, gain * staying), (REGRET_OUT, splat(0.0) - gain * going)):
            regret = load(gadget[row], at) + added
            store(gadget[row], at, regret * if_above(regret, splat(0.0), splat(job.positive), splat(job.negative)))


@rule
def is_one_run(memory: Memory) -> bool:
    """It always is. Once the compiler knows, the loops over runs and the unwanted outputs go, which saves a fifth."""
    widths = memory.weights.shape[1], memory.sums.shape[1], memory.ranges.shape[1], memory.scales.shape[1]
    others = memory.results.shape[1], memory.forward.shape[2], memory.backward.shape[2], memory.meetings.shape[3]
    outputs = len(memory.values) or len(memory.reaches) or len(memory.chances) or len(memory.boosts)
    one_run = LANES, LANES, LANES, LANES
    return widths == one_run and others == one_run and not outputs


@kernel
def _iterate(memory: Memory, seats: Array, gadget: Array, rival: int, first: int, end: int, jobs: Array) -> None:
    if not is_one_run(memory):
        return
    job = jobs[0]
    job.mode, job.victim, job.floor, job.negative = LEARN, NONE, LEAST_WEIGHT, NEGATIVE_DISCOUNT
    for step in range(first + 1, end + 1):
        job.positive, job.weight = 1 - 1 / (step**ALPHA + 1), (step / 100) ** GAMMA
        for turn in range(2):
            job.hero, job.rivals = seats[turn], 1 << seats[1 - turn]
            if seats[1 - turn] == rival:
                enter(gadget, job, memory.ranges[rival])
            passes.traverse(memory, job)
            if job.hero == rival:
                regret_entering(gadget, job, memory.results[ROOT_SLOT])


class Cfr:
    """`ranges` has the two seats' at the root. The model has one run of lanes."""

    def __init__(self, nodes: Array, model: Model, ranges: Mapping[int, Array], gadget: Gadget | None = None) -> None:
        assert model.width == LANES
        self.nodes, self.model, self.ranges, self.iterations = nodes, model, dict(ranges), 0
        self.regrets, self.sums = zeros((2, len(nodes), model.width))
        self.seats = np.array(
            sorted(ranges, key=lambda seat: seat != nodes["seat"][0])
        )  # so their numbers don't matter
        self._memory = passes.memory_for(nodes, model, self.regrets, ranges, sums=self.sums)
        self._rival, self._gadget, self._weights = END, zeros((ENTERED + 1, model.width)), 0.0
        if gadget:
            self._rival, self._gadget[PRIOR], self._gadget[ALTERNATIVE] = gadget.rival, ranges[gadget.rival], gadget[1]
        end = nodes[np.argmax(nodes["seat"] == END)]
        self._dead_money = float(end["win"][self.seats[0]] + end["lose"][self.seats[1]])

    def bar(self, rows: Array, barred: Array) -> None:
        """Keep some classes from making the moves that lead to these nodes."""
        self.regrets[rows] = np.where(barred, -np.inf, 1e-9)

    def iterate(self, count: int) -> None:
        first, self.iterations = self.iterations, self.iterations + count
        _iterate(self._memory, self.seats, self._gadget, self._rival, first, self.iterations, np.zeros(1, JOB))
        self._weights += ((np.arange(first + 1, self.iterations + 1) / 100) ** GAMMA).sum()

    def solve(self, accuracy: float, most: int, progress: Callable[[float], None] = lambda done: None) -> float:
        """Iterate until the exploitability, which is returned, is within `accuracy`, or `most` iterations are done."""
        while True:
            due = max(int(self.iterations * CHECK_GROWTH), FIRST_CHECK, self.iterations + CHECK_COST // len(self.nodes))
            self.iterate(min(due, most) - self.iterations)
            progress(self.iterations / most)
            if (gap := self.exploitability()) <= accuracy or self.iterations >= most:
                return gap

    def played_ranges(self) -> dict[int, Array]:
        """Those at the root, but of a gadget's rival only the part that enters."""
        entered = self._gadget[PRIOR] * self._gadget[ENTERED] / self._weights
        return {seat: entered if seat == self._rival else held for seat, held in self.ranges.items()}

    def exploitability(self) -> float:
        """The mean of what best responses gain from the average strategies, for each hand that is played."""
        ranges, (first, second) = self.played_ranges(), self.seats.tolist()
        prior, alternatives = self._gadget[PRIOR], self._gadget[ALTERNATIVE]
        memory = self._memory._replace(weights=self.sums)
        memory.ranges[self.seats] = ranges[first], ranges[second]
        best = {seat: passes.run(memory, seat, ranges, BEST) for seat in ranges}
        played = ranges[first] @ self.model.met(self.nodes["board"][0], ranges[second])
        gains = sum(ranges[seat] @ best[seat] for seat in ranges) - self._dead_money * played
        if self._rival in ranges:  # it could also choose better who enters
            edges = best[self._rival] - alternatives
            gains += (prior * np.where(edges > 0, 1, FORCED_IN) - ranges[self._rival]) @ edges
            played += LEAST_PLAYED * (1 - played)
        return float(gains / (2 * played))

    def strategy(self, least: float = 0) -> Array:
        """The average strategy, as chances. Those under `least` are what is left of early iterations, and go."""
        chances = self.sums[1:] + np.float32(LEAST_WEIGHT)
        firsts = np.flatnonzero(np.diff(self.nodes["parent"][1:], prepend=-1))
        sizes = np.diff(firsts, append=len(chances))
        for _ in range(2 if least else 1):
            chances /= np.add.reduceat(chances, firsts).repeat(sizes, axis=0)
            chances[chances < least] = 0
        return np.concatenate([np.ones_like(chances[:1]), chances])
