"""One iteration after another: sample trees, value their moves, and learn. It knows nothing of files."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np

from card_envs import games
from card_envs.engine import rng
from card_envs.engine.jit import Array
from card_envs.games.poker.cards import DISCARD_SIZES
from card_envs.games.poker.encoding import FEATURES
from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.choices import MOVES
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.state import SETTLED, is_draw
from card_envs.policy import Layer, Policy
from train.schedules import annealed
from train.solve import sampling
from train.solve.learner import ILLEGAL, Decisions, Learner
from train.solve.network import Gradient, Weights
from train.solve.settings import Settings
from train.solve.stakes import first_states
from train.solve.strategy import Packed
from train.solve.tree import NONE, back_up, hero_turns

SHARES = 2  # of each iteration. They run side by side, and the result is the same on one core.
NODES_PER_TREE = 3000  # room for six times the usual number
LEAST_REACH, ALWAYS_LEARNED = 0.003, 0.13
# The prior's logits. Of moves that are equally good it prefers the ordinary one, and so it seldom overbets.
BETTING_PRIOR = (0, 0, -1, -1, -1, -2, -2.5)
DISGUISE_PRIOR = -2


class Sampler:
    """One share of each iteration."""

    def __init__(self, settings: Settings, learners: list[Learner], networks: Packed, roots: Array) -> None:
        self.settings, self.learners, self.networks, self.roots = settings, learners, networks, roots
        self.nodes = np.zeros(settings.trees * NODES_PER_TREE * math.ceil(settings.breadth), sampling.NODE)
        self.phases = np.zeros(len(self.nodes), np.int8)
        self.work = np.zeros(1, sampling.WORK)
        self.work["menus"] = sampling.menus(chances.load()[0].advised)
        self.work["exploration"], self.work["breadth"] = settings.exploration, settings.breadth
        self.masks = (1 - self.work["menus"][0]) * ILLEGAL

    def gradients(self, generator: np.random.Generator, progress: float) -> dict[int, Gradient]:
        nodes = self.sample(generator, progress)
        # Seldom reached turns and small pots count for less: some are left out, and the others stand for them.
        rows = hero_turns(nodes)
        states = nodes["state"]
        forced = states["ante"] * states["players"] + states["small_blind"] + states["big_blind"]
        growth, phases = nodes["pot"][rows] / forced[rows].clip(1).astype(np.float32), states["phase"][rows]
        importance = (nodes["reach"][rows] + LEAST_REACH + self.settings.off_path) ** 0.6 * growth**0.3
        kept = generator.random(len(rows)) * ALWAYS_LEARNED < importance
        gradients = {}
        for phase in np.unique(phases[kept]).tolist():
            part = kept & (phases == phase)
            decisions = self._decisions(rows[part], importance[part].clip(ALWAYS_LEARNED))
            gradients[phase] = self.learners[phase].gradient(decisions, progress)
        return gradients

    def sample(self, generator: np.random.Generator, progress: float) -> Array:
        """New trees, with their values. The roots come first."""
        self.work["tremble"] = annealed(self.settings.tremble, progress)
        nodes = self._grow(generator)
        back_up(nodes, chances.load()[0].before_count.reshape(-1, CLASSES, CLASSES), np.empty((2, CLASSES), np.float32))
        return nodes

    def _grow(self, generator: np.random.Generator) -> Array:
        roots = self.nodes[: self.settings.trees]
        roots["state"] = generator.choice(self.roots, len(roots))
        roots["hero"] = generator.integers(roots["state"]["players"])
        roots["seed"] = generator.integers(rng.MAX_SEED, size=len(roots), dtype=np.uint64)
        roots["ranges"], roots["reach"], roots["parent"], roots["turns"] = chances.load()[0].dealt, 1, NONE, 0
        self.work["streams"], self.work["size"] = generator.integers(rng.MAX_SEED, dtype=np.uint64), len(roots)
        sampling.grow(self.nodes, self.phases, self.networks, tables.load(), chances.load(), self.work)
        return self.nodes[: self.work["size"].item()]

    def _decisions(self, rows: Array, importance: Array) -> Decisions:
        nodes, settings = self.nodes, self.settings
        held = sampling.hero_ranges(nodes, rows)[:, None]
        unheld = 5 * settings.off_path * (chances.load()[0].dealt + 1 / CLASSES)
        weights = (held + unheld) ** 0.75 * importance[:, None, None]  # rare classes count too
        pots, tried = nodes["pot"][rows, None, None], nodes["tried"][rows, :, None] > 0
        values, risks = nodes["values"][rows] / pots, nodes["risks"][rows, :, None] / pots
        overbets = np.log((risks / risks[:, :1] / 2).clip(1))  # 0 up to a bet of the pot
        strong = np.square(np.square(held.cumsum(axis=2) - held / 2))  # near 1 only at the top of the range
        values += overbets * (settings.bluff_bonus * (1 - strong) - settings.overbet_tax * strong)
        features, masks = nodes["features"][rows, :FEATURES], self.masks.take(nodes["menu"][rows], axis=0)
        return Decisions(features, masks, tried, values, risks, weights)


class Solver:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.iterations = settings, 0
        generator = np.random.default_rng(settings.seed)
        disguises = np.arange(MOVES)[:, None] != chances.load()[0].advised
        draws, bets = disguises * DISGUISE_PRIOR, np.outer(BETTING_PRIOR, np.ones(CLASSES))
        by_phase = [
            replace(settings, revival=[1]) if phase in settings.revived_phases else settings for phase in range(SETTLED)
        ]
        self.learners = [
            Learner(own, FEATURES, draws if is_draw(phase) else bets, generator) for phase, own in enumerate(by_phase)
        ]
        roots = first_states(settings, generator)
        self.networks = Packed.empty(SETTLED, [FEATURES, *settings.hidden, MOVES * CLASSES])
        self.samplers = [Sampler(settings, self.learners, self.networks, roots) for _ in range(SHARES)]
        self.pool = ThreadPoolExecutor(SHARES)

    def pack(self, networks: list[Weights] | None = None) -> None:
        """Let the samplers play by these, or by the learners' networks as they are now."""
        for phase, network in enumerate(networks or [learner.current for learner in self.learners]):
            self.networks.write(phase, network)

    def iterate(self, progress: float) -> None:
        """`progress` is how far the schedules have run, from 0 to 1."""
        self.pack()
        generators = np.random.default_rng([self.settings.seed, self.iterations]).spawn(SHARES)
        shares = list(self.pool.map(Sampler.gradients, self.samplers, generators, [progress] * SHARES))

        def learn(phase: int) -> None:
            if gradients := [share[phase] for share in shares if phase in share]:
                self.learners[phase].step(gradients, progress)

        list(self.pool.map(learn, range(SETTLED)))
        self.iterations += 1

    def tensors(self) -> dict[str, Array]:
        return {
            f"phases.{phase}.{name}": array
            for phase, learner in enumerate(self.learners)
            for name, array in learner.tensors().items()
        }

    def solution(self) -> list[Weights]:
        """A copy of each phase's network, at its temperature."""
        pairs = zip(self.learners, self.settings.temperatures, strict=True)
        return [[*map(np.copy, own.solution[:-1]), own.solution[-1] / np.float32(heat)] for own, heat in pairs]

    def policy(self, networks: list[Weights] | None = None) -> Policy:
        """The solution as one file's layers: the hidden ones sliced by phase, the last by phase and class."""
        stacked = [np.stack(layer) for layer in zip(*networks or self.solution(), strict=True)]
        layers = [Layer(layer[:, :-1].swapaxes(1, 2), layer[:, -1]) for layer in stacked]
        moves = [*DISCARD_SIZES, *range(MOVES)]  # of the actions
        by_move = (part.reshape(SETTLED, MOVES, CLASSES, *part.shape[2:]) for part in layers[-1])
        layers[-1] = Layer(*(np.concatenate(part[:, moves].swapaxes(1, 2)) for part in by_move))
        ruleset = games.load(self.settings.game)
        settings = asdict(self.settings)
        return Policy.of(ruleset, layers, "relu", True, restriction="sound", settings=settings, encoder="ranges")
