"""Advice for people: what a review needs to know of a game, and how often an agent makes each move."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from card_envs._util.probabilities import played_chances
from card_envs.engine.jit import Array

SELDOM = 0.005  # rounds to 0%


class Coach:
    """A game's `Show` names its own subclass as `coach`.

    Its methods take a `Game`. A play is what a person does in one turn, as a list of the engine's moves.
    """

    reference: ClassVar[str] = ""
    """The spec of the agent that plays out each choice. By default, the best that there is."""
    deals: ClassVar[int] = 1024
    """On how many a loss is measured."""

    def __init__(self, agent: Any) -> None:
        self.agent = agent

    @staticmethod
    def is_mid_play(game: Any) -> bool:
        return False

    def words(self, game: Any, play: Sequence[int]) -> str:
        return game.move_text(play[0])

    def situation(self, game: Any) -> str:
        """A few words that recall the decision."""
        return ""

    def choices(self, game: Any) -> list[list[int]]:
        """The plays that are worth comparing: by default, the agent's."""
        game, play = game.clone(), list[int]()
        while not play or self.is_mid_play(game):
            play.append(self.agent(game.observation(), game.action_mask()))
            game.play(play[-1])
        return [play]

    def possible_deals(self, game: Any, number: int, seed: int) -> Array:
        """States that the player to move can't tell from the real one, each as often as it is likely."""
        seeds = np.random.default_rng(seed).integers(2**63, size=number).tolist()
        memory = b"".join(game.resample(game.seat, each).state.tobytes() for each in seeds)
        return np.frombuffer(bytearray(memory), game.state.dtype)

    def least_mistake(self, game: Any) -> float:
        """A smaller loss is no mistake, however surely it is measured."""
        return 0

    @staticmethod
    def style_in_words(summary: dict[str, Any]) -> str:
        """A sentence from what the game's `Statistics` tell of the player."""
        return ""


def frequencies(game: Any, agent: Any) -> str:
    """How often the agent makes each move here, as in "call 70%, fold 30%"."""
    chances = played_chances(agent, game.observation(), game.action_mask())
    likely = [action for action in np.argsort(-chances, kind="stable").tolist() if chances[action] > SELDOM]
    named = [f"{game.move_text(action)} {chances[action]:.0%}" for action in likely]
    return ", ".join(named[:7] + ["..."] * (len(named) > 7))
