"""`--level`: opponents that play as `trained` does, but for a bad habit each, or as well as we can."""

import itertools
from typing import Any

import numpy as np

from card_envs._display.presentation import Style
from card_envs._story import presentation_of
from card_envs._util.probabilities import played_chances
from card_envs.agents import SOLVER, BuiltInAgent, best_spec, is_built_in, make_agent
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game

LAPSES = {"easy": 1.0, "normal": 0.35}  # the part of a style's own rate
LEVELS = [*LAPSES, "hard", "expert"]


class Flawed(BuiltInAgent):
    def __init__(self, ruleset: Ruleset, style: Style, part: float, seed: int) -> None:
        super().__init__(ruleset)
        self.sound, self.style, self.rate = make_agent(best_spec(ruleset), self, seed), style, part * style.rate
        self.generator = np.random.default_rng(seed)

    def _chances(self, observations: Array, masks: Array) -> Array:
        sound = played_chances(self.sound, observations, masks).astype(np.float64)
        return sound + self.rate * (self.style.habit(observations, masks, sound) - sound)

    def act(self, observations: Array, masks: Array) -> Array:
        chances = self._chances(observations, masks)
        return self.generator.multinomial(1, chances / chances.sum(axis=1, keepdims=True)).argmax(axis=1)


def styles(ruleset: Ruleset) -> dict[str, Style]:
    """By their specs, such as "easy Rock", which only a match knows."""
    return {f"{level} {style.name}": style for level in LAPSES for style in presentation_of(ruleset.env_id).styles}


def split(spec: str) -> tuple[str, str]:
    """The level and the style's name in such a spec."""
    level, _, name = spec.partition(" ")
    return level, name


def specs(level: str, ruleset: Ruleset, count: int) -> list[str]:
    choices = [spec for spec in styles(ruleset) if split(spec)[0] == level] or [_flawless(level, ruleset)]
    return list(itertools.islice(itertools.cycle(choices), count))


def _flawless(level: str, ruleset: Ruleset) -> str:
    strongest = [spec for spec in (SOLVER, "expert") if level == "expert" and is_built_in(spec, ruleset)]
    return strongest[0] if strongest else best_spec(ruleset)


def make_opponent(spec: str, game: Game, seed: int) -> Any:
    if style := styles(game.ruleset).get(spec):
        return Flawed(game.ruleset, style, LAPSES[split(spec)[0]], seed)
    return make_agent(spec, game, seed)
