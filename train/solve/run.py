"""A solve in a folder: its checkpoint, its policy, and its curve of exploitability against time."""

import sys
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from card_envs import checks, exploitability, games
from card_envs._util.files import write_atomically
from card_envs._util.tensor_files import read_tensor_file, write_tensor_file
from card_envs._util.words import counted
from card_envs.agents._trained import trained_policy
from card_envs.policy import Policy
from train import curve
from train.folder import CHECKPOINT, CURVE, POLICY, check_unchanged, resuming, unless_held
from train.solve import migration
from train.solve.policies import networks_of
from train.solve.settings import MAX_ITERATIONS, MAX_MINUTES, Settings
from train.solve.solver import Solver
from train.solve.stakes import heads_up
from train.solve.turns import View

FORMAT = 2
HEADER_KEY = "card_envs.solver"
MINUTES_BETWEEN_SAVES = 5
CURVE_NODES, CURVE_EPISODES = 300_000, 10_000  # a small search, so that a point takes seconds


class Run:
    title, total = "Solving", 1.0

    def __init__(self, folder: Path, solver: Solver) -> None:
        self.folder, self.settings, self.solver = folder, solver.settings, solver
        self.minutes = self._saved_at = 0.0
        self.points: list[list[float]] = []  # minutes, exploitability, and its interval

    @classmethod
    def started(cls, folder: Path, settings: Settings) -> "Run":
        view, start = View(settings.game), settings.start
        if start is None:
            return cls(folder, Solver(view, settings))
        ruleset = games.load(settings.game, **heads_up(settings))
        policy = trained_policy(start, ruleset) if start.partition(":")[0] == "trained" else Policy.load(start)
        return cls(folder, Solver(view, replace(settings, hidden=policy.shape[1:-1]), networks_of(view, policy)))

    @classmethod
    def resumed(cls, folder: Path, asked: dict[str, Any]) -> "Run":
        with resuming(folder / CHECKPOINT):
            header, saved = read_tensor_file(folder / CHECKPOINT, HEADER_KEY, FORMAT)
            if not all(np.isfinite(tensor).all() for tensor in saved.values()):
                raise ValueError("it holds NaN or infinite numbers")
            is_old = header["format"] == 1
            settings = migration.settings_of(header, asked) if is_old else Settings(**header["settings"]).changed({})
            changed = settings.changed({"minutes": None} | asked if "iterations" in asked else asked)
            check_unchanged(settings, changed, "iterations", "minutes", "trust", "self_play")
            view = View(settings.game)
            networks = migration.networks(view, folder, header, saved) if is_old else None
            run = cls(folder, Solver(view, changed, networks))
            run.solver.iterations = checks.whole("its iterations", header["iterations"], 0, MAX_ITERATIONS)
            run.minutes = run._saved_at = checks.number("its minutes", header["minutes"], 0, MAX_MINUTES)
            run.points = np.array(header["curve"], float).reshape(-1, 4).tolist()
            if is_old:
                migration.announce(folder)
            else:
                run.solver.restore(checks.whole("its solves", header["solves"], 0, MAX_ITERATIONS), saved)
        return run

    @property
    def done(self) -> float:
        limit = self.settings.minutes
        return self.minutes / limit if limit else self.solver.iterations / self.settings.iterations

    @property
    def done_in_words(self) -> str:
        return counted(self.solver.iterations, "iteration")

    def learn(self) -> bool:
        start = time.perf_counter()
        self.solver.iterate(self.done)
        if self.solver.iterations > 1:  # the first may have compiled
            self.minutes += (time.perf_counter() - start) / 60
        return self.minutes - self._saved_at > MINUTES_BETWEEN_SAVES

    def save(self, has_learned: bool) -> None:
        """The work is safe before the slow measurement begins."""
        policy, game, self._saved_at = self.solver.policy(), self.settings.game, self.minutes
        self._write_checkpoint()
        with unless_held(self.folder / POLICY):
            policy.save(self.folder / POLICY, half=True)
        if has_learned or not self.solver.solves or self.minutes not in [point[0] for point in self.points]:
            options = heads_up(self.settings)
            result = exploitability(game, policy, nodes=CURVE_NODES, episodes=CURVE_EPISODES, seed=0, **options)
            self.points = sorted([*self.points, [self.minutes, result.mean, *result.ci95]])
            self._write_checkpoint()
            done = f"{self.minutes:6.1f} min {self.solver.iterations:>8,} iterations"
            print(f"{done}: heads-up it loses {result}", file=sys.stderr)
        title = f"{games.find(game).env_id}, heads-up"
        picture = curve.draw(self.points, title, "minutes", "exploitability, chips a hand")
        with unless_held(self.folder / CURVE):
            write_atomically(self.folder / CURVE, picture)

    def _write_checkpoint(self) -> None:
        done = {"iterations": self.solver.iterations, "solves": self.solver.solves, "minutes": self.minutes}
        header = {"format": FORMAT, "settings": asdict(self.settings), **done, "curve": self.points}
        with unless_held(self.folder / CHECKPOINT):
            write_tensor_file(self.folder / CHECKPOINT, HEADER_KEY, header, self.solver.tensors())
