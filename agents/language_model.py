"""A language model as an agent, for any game. The model is any function from a prompt to a reply."""

import random
from collections.abc import Callable
from typing import Any

import card_envs
from card_envs import Game
from card_envs.wrappers import read_reply

INSTRUCTIONS = "You are playing a card game. Think if you like, then write one legal move alone on the last line."


class LanguageModelAgent:
    """Explains a bad reply and asks again. After `tries`, the table's `on_illegal` decides what happens."""

    def __init__(self, model: Callable[[str], str], tries: int = 3, rules: bool = False) -> None:
        self.model, self.tries, self.rules = model, max(tries, 1), rules

    def choose(self, game: Game) -> str:
        prompt = f"{INSTRUCTIONS}\n\n{game.prompt(rules=self.rules)}"
        for _ in range(self.tries):
            reply, move = self.model(prompt), ""
            try:
                game.read(move := read_reply(reply))
                break
            except ValueError as error:
                prompt += f"\n\nYou answered {(move or str(reply))[-100:]!r}, but {error}. Answer again."
        return move


def make(env: Any, seed: int) -> LanguageModelAgent:
    generator = random.Random(seed)

    def model(prompt: str) -> str:
        """A stand-in that repeats one of the offered moves. Call your own model here."""
        offered = prompt.partition("Your legal moves:\n")[2].partition("\n\n")[0].splitlines()
        return f"I can't tell, so I'll guess.\n{generator.choice(offered)}"

    return LanguageModelAgent(model)


if __name__ == "__main__":
    result = card_envs.evaluate("CardEnvs/FiveCardDraw-v0", "agents.language_model:make", episodes=200, seed=0)
    print(f"{result}\nIllegal moves: {result.illegal}")
