"""A solve in a folder: the loop, its checkpoints, and its curve of exploitability against time."""

import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from card_envs import checks, exploitability, games
from card_envs._util.files import write_atomically
from card_envs._util.tensor_files import read_tensor_file, write_tensor_file
from card_envs._util.words import counted
from card_envs.cli import output
from train import curve
from train.folder import CHECKPOINT, CURVE, POLICY, check_unchanged, resuming, unless_held
from train.interrupts import deferred_interrupt, sigterm_as_interrupt
from train.solve.network import Weights
from train.solve.settings import MAX_ITERATIONS, MAX_MINUTES, Settings
from train.solve.solver import Solver
from train.solve.stakes import heads_up
from train.solve.teaching import taught

FORMAT = 1
HEADER_KEY = "card_envs.solver"
MINUTES_BETWEEN_SAVES = 5
CURVE_NODES, CURVE_EPISODES = 300_000, 100_000  # a small search, so that a point takes seconds


class Run:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings, self.solver = folder, settings, Solver(settings)
        self.minutes = 0.0
        self.is_taught = False  # the policy in the folder
        self.points: list[list[float]] = []  # minutes, exploitability, and its interval

    @classmethod
    def resumed(cls, folder: Path, asked: dict[str, Any]) -> "Run":
        with resuming(folder / CHECKPOINT):
            header, saved = read_tensor_file(folder / CHECKPOINT, HEADER_KEY, FORMAT)
            settings = Settings(**header["settings"]).changed({})
            changed = settings.changed({"minutes": None} | asked if "iterations" in asked else asked)
            check_unchanged(settings, changed, "iterations", "minutes", "temperatures")
            run = cls(folder, changed)
            run.solver.iterations = checks.whole("its iterations", header["iterations"], 0, MAX_ITERATIONS)
            run.minutes = checks.number("its minutes", header["minutes"], 0, MAX_MINUTES)
            run.is_taught = checks.flag("its taught", header.get("taught", False))
            run.points = np.array(header["curve"], float).reshape(-1, 4).tolist()
            for name, array in run.solver.tensors().items():
                if saved[name].shape != array.shape or not np.isfinite(saved[name]).all():
                    raise ValueError("its tensors don't fit its settings")
                array[...] = saved[name]
        return run

    @property
    def progress(self) -> float:
        limit = self.settings.minutes
        return self.minutes / limit if limit else self.solver.iterations / self.settings.iterations

    def solve(self) -> None:
        saved_at = self.minutes
        with deferred_interrupt() as interrupted, output.progress_bar("Solving", 1) as report:
            while self.progress < 1 and not interrupted.is_set():
                if self.minutes - saved_at > MINUTES_BETWEEN_SAVES:
                    self._save()
                    saved_at = self.minutes
                start = time.perf_counter()
                self.solver.iterate(self.progress)
                if self.solver.iterations > 1:  # the first may have compiled
                    self.minutes += (time.perf_counter() - start) / 60
                report(self.progress)
            self._write_checkpoint()
        if self.progress >= 1 and not self.settings.teaching_steps:
            self._save()
        elif self.progress < 1 or interrupted.is_set() or not self._teach():
            self._save()
            done = counted(self.solver.iterations, "iteration")
            print(f"Stopped after {done}. Continue with --resume.", file=sys.stderr)
            raise KeyboardInterrupt

    def _teach(self) -> bool:
        """Returns whether it finished. Its time shows on the curve, but a resumed run starts from before it."""
        start = time.perf_counter()
        try:
            with sigterm_as_interrupt(), output.progress_bar("Teaching", self.settings.teaching_steps) as report:
                networks = taught(self.solver, report)
        except KeyboardInterrupt:
            return False
        self._save(networks, (time.perf_counter() - start) / 60)
        return True

    def _save(self, networks: list[Weights] | None = None, extra_minutes: float = 0) -> None:
        """The work is safe before the slow measurement begins. Only a taught policy replaces a taught one."""
        self._write_checkpoint()
        if self.is_taught and not networks:
            return
        policy, game, minutes = self.solver.policy(networks), self.settings.game, self.minutes + extra_minutes
        with unless_held(self.folder / POLICY):
            policy.save(self.folder / POLICY, half=True)
            self.is_taught = bool(networks)
        if networks:
            self._write_checkpoint()
        options = heads_up(self.settings)
        result = exploitability(game, policy, nodes=CURVE_NODES, episodes=CURVE_EPISODES, seed=0, **options)
        self.points = [*(point for point in self.points if point[0] < minutes), [minutes, result.mean, *result.ci95]]
        self._write_checkpoint()
        done = f"{minutes:6.1f} min {self.solver.iterations:>8,} iterations"
        print(f"{done}: heads-up it loses {result}", file=sys.stderr)
        title = f"{games.find(game).env_id}, heads-up"
        picture = curve.draw(self.points, title, "minutes", "exploitability, chips a hand")
        with unless_held(self.folder / CURVE):
            write_atomically(self.folder / CURVE, picture)

    def _write_checkpoint(self) -> None:
        done = {
            "iterations": self.solver.iterations,
            "minutes": self.minutes,
            "curve": self.points,
            "taught": self.is_taught,
        }
        header = {"format": FORMAT, "settings": asdict(self.settings), **done}
        with unless_held(self.folder / CHECKPOINT):
            write_tensor_file(self.folder / CHECKPOINT, HEADER_KEY, header, self.solver.tensors())
