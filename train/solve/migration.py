"""Checkpoints of format 1, whose networks read the encoder "ranges" and learned by other rules."""

import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

from card_envs import checks
from card_envs._util.files import write_atomically
from card_envs.engine.jit import Array
from card_envs.games.poker import encoding
from card_envs.games.poker.ranges.classes import CLASSES
from card_envs.games.poker.state import SETTLED
from card_envs.policy import Policy
from train.folder import CHECKPOINT, POLICY
from train.solve.network import Weights
from train.solve.policies import networks_of, upgraded
from train.solve.settings import RETIRED, Settings, for_game
from train.solve.turns import CHOICES, View

KEPT = "game", "options", "seed", "iterations", "minutes", "players", "hidden"
BACKUP = "format-1"


def settings_of(header: dict[str, Any], asked: dict[str, Any]) -> Settings:
    """Those of its settings that still mean the same. The others are today's defaults, or as asked."""
    old = header["settings"]
    anew = {name: value for name, value in asked.items() if name not in RETIRED}
    kept = {name: old[name] for name in KEPT} | {"start": f"{BACKUP}/{CHECKPOINT}"}
    return for_game(old["game"], old["options"]).changed(anew | kept)


def networks(view: View, folder: Path, header: dict[str, Any], saved: dict[str, Array]) -> list[Weights]:
    """The run's policy. One that ended by imitating exact solutions is only in its own file."""
    if header.get("taught") and (folder / POLICY).is_file():
        return networks_of(view, Policy.load(folder / POLICY))
    old, found = header["settings"], []
    shapes = [(inputs + 1, units) for inputs, units in pairwise([encoding.FEATURES, *old["hidden"], CHOICES * CLASSES])]
    for phase, temperature in zip(range(SETTLED), old["temperatures"], strict=True):
        *hidden, last = layers = [saved[f"phases.{phase}.solution.{n}"].astype("f4") for n in range(len(shapes))]
        if [layer.shape for layer in layers] != shapes:
            raise ValueError("its tensors don't fit its settings")
        found.append([*hidden, last / checks.number("a temperature", temperature, 0.01, 100)])
    return upgraded(view, found)


def announce(folder: Path) -> None:
    (folder / BACKUP).mkdir(exist_ok=True)
    for name in (CHECKPOINT, POLICY):
        if (folder / name).is_file():
            write_atomically(folder / BACKUP / name, (folder / name).read_bytes())
    print(
        "This checkpoint is of format 1, so it is migrated: its policy becomes the starting network, its iterations, "
        f"minutes and curve carry over, and the optimiser starts anew. Its files are kept in {folder / BACKUP}.",
        file=sys.stderr,
    )
